package landing

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

// BenchmarkSquashes replays the merged pull requests of the repository in
// GITMEM_REPLAY as squashes, for a clone that never had their branches. It counts
// how the work at each one's first and last commit is recognised.
func BenchmarkSquashes(b *testing.B) {
	if os.Getenv("GITMEM_REPLAY") == "" {
		b.Skip("GITMEM_REPLAY names no repository")
	}
	ctx := b.Context()
	p, err := project.Find(os.Getenv("GITMEM_REPLAY"))
	if err != nil {
		b.Fatal(err)
	}
	steps, err := p.Steps(ctx, p.Head(ctx), "", time.Time{})
	if err != nil {
		b.Fatal(err)
	}
	git := func(args ...string) []string {
		out, _ := git.Runner{Dir: p.Root}.Text(ctx, args...)
		return strings.Fields(out)
	}
	type trial struct {
		name   string
		work   Work
		merged int
	}
	var trials []trial
	files := &files{project: p}
	defer files.close()
	for i, step := range steps {
		merge := step.Commits[0]
		steps[i].Commits, steps[i].Merge = step.Commits[:1], false
		if !step.Merge || !strings.HasPrefix(step.Subject, "Merge pull") {
			continue
		}
		own := git("rev-list", "--first-parent", "--no-merges", merge+"^2", "^"+merge+"^1")
		if len(own) == 0 {
			continue
		}
		for name, tip := range map[string]string{"first": own[len(own)-1], "last": own[0]} {
			for _, base := range git("merge-base", tip, merge+"^1") {
				work, err := committed(ctx, files, "branch", base, tip)
				if err != nil {
					b.Fatal(err)
				}
				trials = append(trials, trial{name, work, i})
			}
		}
	}
	var tracks []*track
	for b.Loop() {
		tracks = nil
		for _, t := range trials {
			tracks = append(tracks, &track{work: t.work})
		}
		follow(ctx, files, tracks, steps)
	}
	counts := map[string]float64{}
	for i, t := range trials {
		switch at := slices.IndexFunc(steps, func(s project.Step) bool { return s.Commits[0] == tracks[i].LandedIn }); {
		case at == t.merged:
			counts[t.name+"-exact"]++
		case at >= 0 && at < t.merged:
			counts[t.name+"-early"]++
		default:
			counts[t.name+"-missed"]++
		}
	}
	for name, count := range counts {
		b.ReportMetric(count, name)
	}
}
