package landing

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/project"
)

// A Fate is what has become of a work in one line of history.
type Fate struct {
	LandedIn   string `json:"landed_in,omitempty"`
	RevertedIn string `json:"reverted_in,omitempty"`
}

// Present reports whether the work has landed and not been reverted. Code that
// was changed or rewritten after it landed still counts.
func (f Fate) Present() bool { return f.LandedIn != "" && f.RevertedIn == "" }

// A track follows one work along a line of history.
type track struct {
	Fate
	// Blobs holds the sampled files that have changed since the work's base.
	Blobs map[string]string `json:"blobs,omitempty"`
	// Before holds each of them as it was before its first change, and before its
	// last one up to the landing.
	Before map[string][2]string `json:"before,omitempty"`

	work Work
}

func (t track) clone() *track {
	t.Blobs, t.Before = maps.Clone(t.Blobs), maps.Clone(t.Before)
	return &t
}

// follow takes tracks along steps, all together, so that a blob is read once.
func follow(ctx context.Context, files *files, tracks []*track, steps []project.Step) {
	position := map[string]int{}
	for i, step := range steps {
		position[step.Commits[0][:commitWidth]] = i
	}
	for i, step := range steps {
		edits := map[string]project.Edit{} // by the file's hash
		for _, e := range step.Edits {
			edits[short(e.Path, fileWidth)] = e
		}
		for _, t := range tracks {
			// The same lines may have come and gone before the work began.
			base, found := position[t.work.Base]
			if begun := found && i > base || !found && !step.Time.Before(t.work.Since); begun && ctx.Err() == nil {
				t.take(ctx, files, step, edits)
			}
		}
	}
}

func (t *track) take(ctx context.Context, files *files, step project.Step, edits map[string]project.Edit) {
	var touched []project.Edit
	for _, s := range t.work.Sample {
		if e, found := edits[s.File]; found {
			touched = append(touched, e)
		}
	}
	relevant := len(touched) > 0 || len(t.work.Sample) == 0
	// Reading blobs is the cost, so landed work is looked at only where it may be reverted.
	mayRevert := t.Present() && relevant && (saysRevert(step) || t.goesBack(step, touched))
	wasThere := mayRevert && t.isThere(ctx, files)
	t.note(touched)
	switch commit := step.Commits[0]; {
	case t.LandedIn == "":
		if t.work.isTipOf(step) || relevant && t.work.isNamedIn(step) || len(touched) > 0 && t.isThere(ctx, files) {
			t.LandedIn = commit
		}
	case t.RevertedIn != "":
		if relevant && reverts(step, t.RevertedIn) || len(touched) > 0 && t.isThere(ctx, files) {
			t.Fate = Fate{LandedIn: commit}
		}
	case mayRevert && (wasThere || reverts(step, t.LandedIn)) && !t.isThere(ctx, files):
		t.RevertedIn = commit
	}
}

func (t *track) note(touched []project.Edit) {
	for _, e := range touched {
		if t.Blobs == nil {
			t.Blobs, t.Before = map[string]string{}, map[string][2]string{}
		}
		file := short(e.Path, fileWidth)
		t.Blobs[file] = e.New
		if before, known := t.Before[file]; !known {
			t.Before[file] = [2]string{e.Old, e.Old}
		} else if t.LandedIn == "" {
			t.Before[file] = [2]string{before[0], e.Old}
		}
	}
}

// isThere reports whether at least half of the sample is as the work left it.
func (t *track) isThere(ctx context.Context, files *files) bool {
	found, total := 0, 0
	for _, s := range t.work.Sample {
		total += len(s.Lines)
		blob, changed := t.Blobs[s.File]
		if !changed {
			continue
		}
		lines, known := files.lines(ctx, "", blob)
		for _, line := range s.Lines {
			if known && (lines[line] == 0) == s.Removed {
				found++
			}
		}
	}
	return found > 0 && 2*found >= total
}

// goesBack reports whether a step puts files back as they were before the landing.
// A new file that is deleted while another appears has only moved.
func (t *track) goesBack(step project.Step, touched []project.Edit) bool {
	creates := slices.ContainsFunc(step.Edits, func(e project.Edit) bool { return e.Old == "" })
	for _, e := range touched {
		before, known := t.Before[short(e.Path, fileWidth)]
		if !known || !slices.Contains(before[:], e.New) || e.New == "" && creates {
			return false
		}
	}
	return len(touched) > 0
}

// saysRevert looks anywhere in the subject, but elsewhere only at the start of a
// line: a long message often has the word in passing.
func saysRevert(step project.Step) bool {
	subject, messages := strings.ToLower(step.Subject), strings.ToLower(step.Messages)
	return slices.ContainsFunc([]string{"revert", "this reverts", "roll back", "rollback", "back out", "backed out", "откат"}, func(word string) bool {
		return strings.Contains(subject, word) || strings.Contains(messages, "\n"+word)
	})
}

func reverts(step project.Step, commit string) bool {
	return strings.Contains(step.Messages, "This reverts commit "+commit[:7])
}

func (w Work) isTipOf(step project.Step) bool {
	return w.Tip != "" && slices.ContainsFunc(step.Commits, func(commit string) bool { return strings.HasPrefix(commit, w.Tip) })
}

// isNamedIn reports whether a step says that it merges the work's branch, as git
// and the hosts word it: "Merge branch 'x' into y", "Merge pull request #7 from me/x".
func (w Work) isNamedIn(step project.Step) bool {
	if !step.Merge {
		return false
	}
	source, _, _ := strings.Cut(step.Subject, " into ")
	words := strings.Fields(strings.ReplaceAll(source, "'", " "))
	for i := 1; i < len(words); i++ {
		_, withoutOwner, _ := strings.Cut(words[i], "/")
		if slices.Contains([]string{"branch", "from", "in"}, words[i-1]) && (words[i] == w.Branch || withoutOwner == w.Branch) {
			return true
		}
	}
	return false
}
