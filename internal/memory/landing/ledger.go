package landing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/project"
)

// A Ledger holds how far each work has been followed along the trunk, so that the
// next look reads only new commits. It is a cache, kept as JSON; the zero Ledger is empty.
type Ledger struct {
	At     string            `json:"at"`     // a commit of the trunk
	Tracks map[string]*track `json:"tracks"` // by written Work
	// Later holds, for a written Work, what its branch was last seen to have become.
	Later map[string]later `json:"later"`
}

type later struct {
	Tip  string `json:"tip"`
	Work string `json:"work,omitempty"` // empty if the name now stands for other work
}

// A Verdict is the fate of one work.
type Verdict struct {
	Here    Fate // in the checkout
	OnTrunk Fate // where the checkout left the trunk
	// Landed is the work as it landed, if that was too unlike the one asked about to be
	// recognised without the branch. Other clones can tell only if they are given it.
	Landed string
}

// Judge gives the fate of each written Work at head, and brings the ledger up to date.
func (l *Ledger) Judge(ctx context.Context, p *project.Project, head string, works []string) (map[string]Verdict, error) {
	branches, err := p.Branches(ctx)
	if err != nil {
		return nil, err
	}
	fork, err := branches.Fork(ctx, head)
	if err != nil {
		return nil, err
	}
	fork = cmp.Or(fork, head)
	files := &files{project: p}
	defer files.close()
	l.rewind(ctx, p, fork)
	followed := slices.Concat(works, l.laterWorks(ctx, files, branches, works))
	if err := l.advance(ctx, files, followed, fork); err != nil {
		return nil, err
	}
	here := map[string]*track{}
	for text, t := range l.Tracks {
		here[text] = t.clone()
	}
	if fork != head {
		steps, err := p.Steps(ctx, head, fork, time.Time{})
		if err != nil {
			return nil, err
		}
		follow(ctx, files, slices.Collect(maps.Values(here)), steps)
	}
	verdicts := map[string]Verdict{}
	for _, text := range works {
		laterText := cmp.Or(l.Later[text].Work, text)
		v := Verdict{Here: either(here[text], here[laterText]), OnTrunk: either(l.Tracks[text], l.Tracks[laterText])}
		if l.Tracks[text].LandedIn == "" && v.OnTrunk.LandedIn != "" {
			v.Landed = laterText
		}
		verdicts[text] = v
	}
	return verdicts, cmp.Or(files.err, ctx.Err())
}

// either joins the fates of two states of one branch. A revert may show in only one.
func either(a, b *track) Fate {
	if a.LandedIn == "" || a.Present() && b.RevertedIn != "" {
		return b.Fate
	}
	return a.Fate
}

// rewind forgets what was learned from commits that fork lacks, as after a switch to
// an older branch.
func (l *Ledger) rewind(ctx context.Context, p *project.Project, fork string) {
	if l.At == "" || l.At == fork {
		return
	}
	lacking, err := p.Beyond(ctx, l.At, fork) // an error means that At is gone
	maps.DeleteFunc(l.Tracks, func(_ string, t *track) bool {
		return err != nil || t == nil || slices.Contains(lacking, t.LandedIn) || slices.Contains(lacking, t.RevertedIn)
	})
}

// advance takes the tracks of these works to fork, and drops all others.
func (l *Ledger) advance(ctx context.Context, files *files, works []string, fork string) error {
	tracks := map[string]*track{}
	var known, fresh []*track
	since := time.Now()
	for _, text := range works {
		if tracks[text] != nil {
			continue
		}
		t, work := l.Tracks[text], Parse(text)
		if t == nil {
			t = &track{}
			fresh = append(fresh, t)
			if work.Since.Before(since) {
				since = work.Since
			}
		} else {
			known = append(known, t)
		}
		t.work = work
		tracks[text] = t
	}
	if len(known) > 0 && l.At != fork {
		steps, err := files.project.Steps(ctx, fork, l.At, time.Time{})
		if err != nil {
			return err
		}
		follow(ctx, files, known, steps)
	}
	if len(fresh) > 0 {
		// A day's leeway is for commits made by a clock that is behind.
		steps, err := files.project.Steps(ctx, fork, "", since.AddDate(0, 0, -1))
		if err != nil {
			return err
		}
		follow(ctx, files, fresh, steps)
	}
	l.At, l.Tracks = fork, tracks
	return nil
}

// laterWorks returns what has become of the branches of works that have not
// landed. A branch usually goes on after a lesson, and may rewrite the sampled lines.
func (l *Ledger) laterWorks(ctx context.Context, files *files, branches *project.Branches, works []string) (texts []string) {
	now := map[string]later{}
	for _, text := range works {
		seen, w := l.Later[text], Parse(text)
		landed := func(text string) bool { return l.Tracks[text] != nil && l.Tracks[text].LandedIn != "" }
		if !landed(text) && !landed(seen.Work) {
			tip := branches.Tip(w.Branch)
			if was := cmp.Or(w.Tip, w.Base); tip != "" && tip != seen.Tip && (was == "" || !strings.HasPrefix(tip, was)) {
				seen = later{tip, continuation(ctx, files, branches, w, tip)}
			}
		}
		if seen.Tip != "" {
			now[text] = seen
		}
		if seen.Work != "" {
			texts = append(texts, seen.Work)
		}
	}
	l.Later = now
	return texts
}

// continuation returns the work at tip, or "" if that is not w carried on: a
// branch's name may be used again. A tip that git has pruned gives "" too.
func continuation(ctx context.Context, files *files, branches *project.Branches, w Work, tip string) string {
	base, err := branches.Fork(ctx, tip)
	if base == tip { // it has been merged, which hides where it began
		base = w.Base
	}
	if err != nil || base == "" {
		return ""
	}
	edits, err := files.project.Edits(ctx, base, tip)
	related := len(w.Sample) == 0 || slices.ContainsFunc(edits, func(e project.Edit) bool {
		file := short(e.Path, fileWidth)
		return slices.ContainsFunc(w.Sample, func(s FileSample) bool { return s.File == file })
	})
	if err != nil || !related {
		return ""
	}
	now, err := committed(ctx, files, w.Branch, base, tip)
	if err != nil || now.Empty() {
		return ""
	}
	return now.String()
}
