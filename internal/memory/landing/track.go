package landing

import (
	"cmp"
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
	// Renamed holds the present name of each of them that has got another, as a hash.
	Renamed map[string]string `json:"renamed,omitempty"`
	// Visible means that the work was seen in Blobs as they are now.
	Visible bool `json:"visible,omitempty"`

	work Work
}

func (t track) clone() *track {
	t.Blobs, t.Before, t.Renamed = maps.Clone(t.Blobs), maps.Clone(t.Before), maps.Clone(t.Renamed)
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
		// The same lines may have come and gone before the work began.
		begun := slices.DeleteFunc(slices.Clone(tracks), func(t *track) bool {
			base, found := position[t.work.Base]
			return found && i <= base || !found && step.Time.Before(t.work.Since)
		})
		followRenames(ctx, files, begun, step, edits)
		for _, t := range begun {
			if ctx.Err() == nil {
				t.take(ctx, files, step, edits)
			}
		}
	}
}

// nameOf returns the hash of a sampled file's present name.
func (t *track) nameOf(s FileSample) string { return cmp.Or(t.Renamed[s.File], s.File) }

func (t *track) take(ctx context.Context, files *files, step project.Step, edits map[string]project.Edit) {
	touched := map[string]project.Edit{} // by sampled file
	for _, s := range t.work.Sample {
		if e, found := edits[t.nameOf(s)]; found || step.AllFiles {
			touched[s.File] = e
		}
	}
	relevant := len(touched) > 0 || len(t.work.Sample) == 0 || step.NoFiles
	// Reading blobs is the cost, so landed work is looked at only where it may be reverted.
	mayRevert := t.Present() && relevant && (saysRevert(step) || t.goesBack(step, touched))
	wasThere := mayRevert && !step.NoFiles && t.isThere(ctx, files)
	t.note(touched)
	isThere := func() bool { return len(touched) > 0 && t.isThere(ctx, files) }
	switch commit := step.Commits[0]; {
	case t.LandedIn == "":
		if t.work.isBroughtBy(step) || relevant && t.work.isNamedIn(step) || isThere() {
			t.LandedIn = commit
		}
	case t.RevertedIn != "":
		if relevant && reverts(step, t.RevertedIn) || isThere() {
			t.Fate = Fate{LandedIn: commit}
		}
	case mayRevert && (wasThere || reverts(step, t.LandedIn)) && !isThere():
		t.RevertedIn = commit
	}
}

func (t *track) note(touched map[string]project.Edit) {
	for file, e := range touched {
		if t.Blobs == nil {
			t.Blobs, t.Before = map[string]string{}, map[string][2]string{}
		}
		t.Blobs[file], t.Visible = e.New, false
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
func (t *track) goesBack(step project.Step, touched map[string]project.Edit) bool {
	creates := slices.ContainsFunc(step.Edits, func(e project.Edit) bool { return e.Old == "" })
	for file, e := range touched {
		before, known := t.Before[file]
		if !known || !slices.Contains(before[:], e.New) || e.New == "" && creates {
			return false
		}
	}
	return len(touched) > 0 && !step.Summary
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

// isBroughtBy reports whether a step has the work's tip or its noted landing. Where
// history is cut off, that landing is taken to lie before the cut.
func (w Work) isBroughtBy(step project.Step) bool {
	return w.Landed != "" && step.First || slices.ContainsFunc(step.Commits, func(commit string) bool {
		return commit[:commitWidth] == w.Tip || commit[:commitWidth] == w.Landed
	})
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
		named := IsFrom(w.Branch, words[i]) || IsFrom(w.Branch, withoutOwner)
		if named && slices.Contains([]string{"branch", "from", "in"}, words[i-1]) {
			return true
		}
	}
	return false
}
