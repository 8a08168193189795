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
	// Shallow is what the clone was, since one that gets its history may know better.
	Shallow bool `json:"shallow,omitempty"`
}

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

// Judge gives the fate of each written Work at head, and brings the ledger up to
// date. It uses no network.
func (l *Ledger) Judge(ctx context.Context, p *project.Project, head string, works []string) (map[string]Verdict, error) {
	ctx = project.Offline(ctx)
	branches, err := p.Branches(ctx)
	if err != nil {
		return nil, err
	}
	trunk, err := branches.Fork(ctx, head)
	if err != nil {
		return nil, err
	}
	fork := cmp.Or(trunk, head)
	files := &files{project: p, partial: p.Partial()}
	defer files.close()
	if shallow := p.Shallow(); shallow != l.Shallow {
		*l = Ledger{Later: l.Later, Shallow: shallow}
	}
	l.rewind(ctx, p, fork)
	origins := &origins{branches: branches}
	followed := slices.Concat(works, l.laterWorks(ctx, files, origins, works))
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
		t := l.Tracks[text]
		if t.LandedIn == "" && v.OnTrunk.LandedIn != "" && trunk != "" {
			t = l.Tracks[laterText] // it changed beyond recognition before it landed
		}
		w := t.work
		if !v.OnTrunk.Present() {
			branch := origins.of(w)
			v.Branch = branch.Name
			// Another branch may have the same name.
			isOrigin := branch.Local && (w.Tip == "" || laterText != text || mayHaveHad(p.Reflog(branch.Name), w.Tip))
			v.Own = isOrigin && branch.Name == branches.Current
			if isOrigin && v.OnTrunk.LandedIn == "" && branch.Name != w.Branch && p.IsPushedBranch(ctx, branch.Name) {
				w.Branch = branch.Name
			}
		}
		if trunk != "" && !l.Shallow && !files.partial {
			w.Landed = t.landingToNote(ctx, files)
		}
		if w.String() != Parse(text).String() {
			v.Update = w.String()
		}
		verdicts[text] = v
	}
	return verdicts, cmp.Or(files.err, ctx.Err())
}

func mayHaveHad(log project.Reflog, commit string) bool { return log == nil || log.Has(commit) }

// landingToNote returns what [Work.Landed] should be, for a track along the trunk.
func (t *track) landingToNote(ctx context.Context, files *files) string {
	if t.RevertedIn != "" {
		return ""
	}
	if t.work.Landed != "" || t.LandedIn == "" {
		return t.work.Landed
	}
	if t.Visible = t.Visible || len(t.Renamed) == 0 && t.isThere(ctx, files); t.Visible {
		return ""
	}
	return t.LandedIn[:commitWidth]
}

// origins finds the branches that works came from.
type origins struct {
	branches *project.Branches
	names    map[string]string // by alias; nil until needed
}

// of returns a work's branch as it is now, or was last. It is zero if the clone has never heard of it.
func (o *origins) of(w Work) project.Branch {
	if !IsAlias(w.Branch) {
		return o.branches.Follow(w.Branch, w.Tip)
	}
	if o.names == nil {
		o.names = map[string]string{}
		for _, name := range o.branches.Names() {
			o.names[Alias(name)] = name
		}
	}
	if name := o.names[w.Branch]; name != "" {
		return o.branches.Follow(name, w.Tip)
	}
	return project.Branch{}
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
func (l *Ledger) laterWorks(ctx context.Context, files *files, origins *origins, works []string) (texts []string) {
	now := map[string]later{}
	for _, text := range works {
		seen, w := l.Later[text], Parse(text)
		landed := func(text string) bool { return l.Tracks[text] != nil && l.Tracks[text].LandedIn != "" }
		if !landed(text) && !landed(seen.Work) {
			branch := origins.of(w)
			tip := branch.Tip
			if was := cmp.Or(w.Tip, w.Base); tip != "" && tip != seen.Tip && (was == "" || !strings.HasPrefix(tip, was)) {
				seen = later{tip, continuation(ctx, files, origins.branches, w, branch)}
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

// continuation returns the work at a branch's tip, or "" if that is not w carried on: a
// branch's name may be used again. A tip that git has pruned gives "" too.
func continuation(ctx context.Context, files *files, branches *project.Branches, w Work, branch project.Branch) string {
	tip := branch.Tip
	base, err := branches.Fork(ctx, tip)
	if base == tip { // it has been merged, which hides where it began
		base = w.Base
	}
	if err != nil || base == "" {
		return ""
	}
	edits, err := files.project.Edits(ctx, base, tip)
	grew := branch.Local && files.project.Reflog(branch.Name).GrewFrom(w.Tip)
	related := grew || len(w.Sample) == 0 || slices.ContainsFunc(edits, func(e project.Edit) bool {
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
