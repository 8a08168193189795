package landing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

// Progress holds how far each work has been followed along the trunk, so that the
// next look reads only new commits. It is a cache, kept as JSON, and may be zero.
// Its maps are by written [Work].
type Progress struct {
	At     string            `json:"at"` // a commit of the trunk
	Tracks map[string]*track `json:"tracks"`
	Later  map[string]later  `json:"later"`
	// Shallow is what the clone was, since one that gets its history may know better.
	Shallow bool `json:"shallow,omitempty"`
}

// later is what a work's branch was last seen to have become. A branch usually goes
// on after a lesson, and may rewrite the sampled lines, so both works are followed.
type later struct {
	Tip  string `json:"tip"`
	Work string `json:"work,omitempty"` // empty if the name now stands for other work
}

// A Verdict is the fate of one work.
type Verdict struct {
	Here    Fate // in the checkout
	OnTrunk Fate // where the checkout left the trunk
	// Branch is the name that its branch has now or had last, or "" if this clone
	// does not know. It is not looked for once the work is on the trunk.
	Branch string
	// Own means that its branch is checked out, whatever has become of the sampled lines.
	Own bool
	// Update is what the Work should be written as from now on, or "". It tells other
	// clones what only one with the branch, or with all of history, can know.
	Update string
}

// Judge gives the fate of each written Work at head, and brings the progress up to
// date. It uses no network.
func (p *Progress) Judge(
	ctx context.Context, checkout *project.Project, head string, works []string,
) (map[string]Verdict, error) {
	ctx = git.Offline(ctx)
	r, err := open(ctx, checkout)
	if err != nil {
		return nil, err
	}
	defer r.objects.Close()
	trunk, err := r.branches.fork(ctx, head)
	if err != nil {
		return nil, err
	}
	fork := cmp.Or(trunk, head)
	p.rewind(ctx, r, fork)
	if err := p.advance(ctx, r, slices.Concat(works, p.laterWorks(ctx, r, works)), fork); err != nil {
		return nil, err
	}
	here := map[string]*track{}
	for text, t := range p.Tracks {
		here[text] = t.clone()
	}
	if fork != head {
		steps, err := r.steps(ctx, head, fork, time.Time{})
		if err != nil {
			return nil, err
		}
		r.follow(ctx, slices.Collect(maps.Values(here)), steps)
	}
	verdicts := map[string]Verdict{}
	for _, text := range works {
		verdicts[text] = p.verdict(ctx, r, text, here, trunk != "")
	}
	return verdicts, ctx.Err()
}

// verdict joins what the tracks say of a work, and of what its branch has become.
func (p *Progress) verdict(
	ctx context.Context, r *repository, text string, here map[string]*track, hasTrunk bool,
) Verdict {
	laterText := cmp.Or(p.Later[text].Work, text)
	v := Verdict{Here: either(here[text], here[laterText]), OnTrunk: either(p.Tracks[text], p.Tracks[laterText])}
	t := p.Tracks[text]
	if t.LandedIn == "" && v.OnTrunk.LandedIn != "" && hasTrunk {
		t = p.Tracks[laterText] // it changed beyond recognition before it landed
	}
	w := t.work
	if !v.OnTrunk.Present() {
		branch := r.branches.of(w)
		isSame := branch.Local // and not another branch of that name
		if isSame && w.Tip != "" && laterText == text {
			reflog := r.Reflog(branch.Name)
			isSame = reflog == nil || wasAt(reflog, w.Tip)
		}
		v.Branch, v.Own = branch.Name, isSame && branch.CheckedOut
		if isSame && v.OnTrunk.LandedIn == "" && branch.Name != w.Branch && r.IsPushedBranch(branch.Name) {
			w.Branch = branch.Name
		}
	}
	if hasTrunk && !p.Shallow && !r.partial {
		w.Landed = t.landingToNote(r)
	}
	if w.String() != parseWork(text).String() {
		v.Update = w.String()
	}
	return v
}

// either joins the fates of two states of one branch. A revert may show in only one.
func either(a, b *track) Fate {
	if a.LandedIn == "" || a.Present() && b.RevertedIn != "" {
		return b.Fate
	}
	return a.Fate
}

// landingToNote returns what [Work.Landed] should be, for a track along the trunk.
func (t *track) landingToNote(r *repository) string {
	if t.RevertedIn != "" {
		return ""
	}
	if t.work.Landed != "" || t.LandedIn == "" {
		return t.work.Landed
	}
	if t.Visible = t.Visible || len(t.Renamed) == 0 && t.isThere(r); t.Visible {
		return ""
	}
	return t.LandedIn[:commitWidth]
}

// rewind forgets what was learned from commits that fork lacks, as after a switch to
// an older branch, or from a history that was cut off.
func (p *Progress) rewind(ctx context.Context, r *repository, fork string) {
	if shallow := r.Shallow(); shallow != p.Shallow {
		*p = Progress{Later: p.Later, Shallow: shallow}
	}
	if p.At == "" || p.At == fork {
		return
	}
	lacking, err := r.Git().RevList(ctx, "--end-of-options", p.At, "^"+fork) // an error means that At is gone
	maps.DeleteFunc(p.Tracks, func(_ string, t *track) bool {
		return err != nil || t == nil || slices.Contains(lacking, t.LandedIn) || slices.Contains(lacking, t.RevertedIn)
	})
}

// advance takes the tracks of these works to fork, and drops all others.
func (p *Progress) advance(ctx context.Context, r *repository, works []string, fork string) error {
	tracks := map[string]*track{}
	var known, fresh []*track
	since := time.Now()
	for _, text := range works {
		if tracks[text] != nil {
			continue
		}
		t, work := p.Tracks[text], parseWork(text)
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
	if len(known) > 0 && p.At != fork {
		steps, err := r.steps(ctx, fork, p.At, time.Time{})
		if err != nil {
			return err
		}
		r.follow(ctx, known, steps)
	}
	if len(fresh) > 0 {
		// A day's leeway is for commits made by a clock that is behind.
		steps, err := r.steps(ctx, fork, "", since.AddDate(0, 0, -1))
		if err != nil {
			return err
		}
		r.follow(ctx, fresh, steps)
	}
	p.At, p.Tracks = fork, tracks
	return nil
}

// laterWorks renews [Progress.Later] for the works that have not landed, and lists all that it holds.
func (p *Progress) laterWorks(ctx context.Context, r *repository, works []string) (texts []string) {
	landed := func(text string) bool { return p.Tracks[text] != nil && p.Tracks[text].LandedIn != "" }
	now := map[string]later{}
	for _, text := range works {
		seen, w := p.Later[text], parseWork(text)
		if !landed(text) && !landed(seen.Work) {
			branch, was := r.branches.of(w), cmp.Or(w.Tip, w.Base)
			hasMoved := was == "" || !strings.HasPrefix(branch.Tip, was)
			if branch.Tip != "" && branch.Tip != seen.Tip && hasMoved {
				seen = later{branch.Tip, r.continuation(ctx, w, branch)}
			}
		}
		if seen.Tip != "" {
			now[text] = seen
		}
		if seen.Work != "" {
			texts = append(texts, seen.Work)
		}
	}
	p.Later = now
	return texts
}

// continuation returns the work at a branch's tip, or "" if that is not w carried on: a
// branch's name may be used again. A tip that git has pruned gives "" too.
func (r *repository) continuation(ctx context.Context, w Work, branch project.Branch) string {
	base, err := r.branches.fork(ctx, branch.Tip)
	if base == branch.Tip { // it has been merged, which hides where it began
		base = w.Base
	}
	if err != nil || base == "" {
		return ""
	}
	changes, err := r.changes(ctx, base, branch.Tip)
	touchesSample := slices.ContainsFunc(changes, func(c git.Change) bool {
		file := short(c.Path, fileWidth)
		return slices.ContainsFunc(w.Sample, func(s FileSample) bool { return s.File == file })
	})
	grew := branch.Local && grewFrom(r.Reflog(branch.Name), w.Tip)
	if err != nil || len(w.Sample) > 0 && !touchesSample && !grew {
		return ""
	}
	now, err := r.committedWork(ctx, w.Branch, base, branch.Tip)
	if err != nil || now.Empty() {
		return ""
	}
	return now.String()
}
