package landing

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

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
	r, err := open(ctx, p)
	if err != nil {
		b.Fatal(err)
	}
	defer r.objects.Close()
	steps, err := r.steps(ctx, p.Head(), "", time.Time{})
	if err != nil {
		b.Fatal(err)
	}
	r.partial = false // a clone that only lacks large files counts as a full one
	git := func(args ...string) []string {
		out, _ := p.Git().Text(ctx, args...)
		return strings.Fields(out)
	}
	type trial struct {
		name   string
		work   Work
		merged int
	}
	var trials []trial
	for i, step := range steps {
		if step.isSummary() {
			continue
		}
		merge := step.Hash
		steps[i].commits = step.commits[:1]
		if len(step.Parents) < 2 || !strings.HasPrefix(step.Message, "Merge pull") {
			continue
		}
		own := git("rev-list", "--first-parent", "--no-merges", merge+"^2", "^"+merge+"^1")
		if len(own) == 0 {
			continue
		}
		for name, tip := range map[string]string{"first": own[len(own)-1], "last": own[0]} {
			for _, base := range git("merge-base", tip, merge+"^1") {
				work, err := r.committedWork(ctx, "branch", base, tip)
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
		r.follow(ctx, tracks, steps)
	}
	counts := map[string]float64{}
	for i, t := range trials {
		switch at := slices.IndexFunc(steps, func(s step) bool { return s.Hash == tracks[i].LandedIn }); {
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
