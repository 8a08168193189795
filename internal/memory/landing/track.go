package landing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// A Fate is what has become of a work in one line of history.
type Fate struct {
	LandedIn   string `json:"landed_in,omitempty"`
	RevertedIn string `json:"reverted_in,omitempty"`
}

// Present reports whether the work has landed and not been reverted. Code that
// was changed or rewritten after it landed still counts.
func (f Fate) Present() bool { return f.LandedIn != "" && f.RevertedIn == "" }

// A track follows one work along a line of history. Its maps are by sampled file.
type track struct {
	Fate
	// Blobs holds the present version of the files that have changed since the work's base.
	Blobs map[string]string `json:"blobs,omitempty"`
	// Before holds each of them as it was before its first change, and before its
	// last one up to the landing.
	Before map[string][2]string `json:"before,omitempty"`
	// Renamed holds the hash of the present name of those that have got another.
	Renamed map[string]string `json:"renamed,omitempty"`
	// Visible saves reading Blobs again: the work was seen in them as they are now.
	Visible bool `json:"visible,omitempty"`

	work Work
}

func (t track) clone() *track {
	t.Blobs, t.Before, t.Renamed = maps.Clone(t.Blobs), maps.Clone(t.Before), maps.Clone(t.Renamed)
	return &t
}

// nameOf returns the hash of a sampled file's present name.
func (t *track) nameOf(s FileSample) string { return cmp.Or(t.Renamed[s.File], s.File) }

// follow takes tracks along steps, all together, so that a blob is read once.
func (r *repository) follow(ctx context.Context, tracks []*track, steps []step) {
	position := map[string]int{}
	for i, s := range steps {
		position[s.Hash[:commitWidth]] = i
	}
	for i, s := range steps {
		changes := map[string]git.Change{} // by the hash of the file's name
		for _, c := range s.Changes {
			changes[short(c.Path, fileWidth)] = c
		}
		// The same lines may have come and gone before the work began.
		begun := slices.DeleteFunc(slices.Clone(tracks), func(t *track) bool {
			base, found := position[t.work.Base]
			return found && i <= base || !found && s.CommitTime.Before(t.work.Since)
		})
		r.followRenames(ctx, begun, s, changes)
		for _, t := range begun {
			if ctx.Err() == nil {
				t.take(r, s, changes)
			}
		}
	}
}

// take moves a track over one step, and notes if that lands or reverts its work.
func (t *track) take(r *repository, s step, changes map[string]git.Change) {
	touched := map[string]git.Change{} // by sampled file
	for _, sample := range t.work.Sample {
		if c, found := changes[t.nameOf(sample)]; found || s.files == allFiles {
			touched[sample.File] = c
		}
	}
	// A revert of one commit among many undoes the work only if it touches the sample.
	undoes := func(commit string) bool {
		return (len(touched) > 0 || len(t.work.Sample) == 0 || s.files == noFiles) && s.reverts(commit[:7])
	}
	// Reading blobs is the cost, so landed work is looked at only where it may be reverted.
	mayRevert := t.Present() && len(touched) > 0 && (s.isRevert() || t.goesBack(s, touched))
	wasThere := mayRevert && t.isThere(r)
	t.note(touched)
	isThere := func() bool { return len(touched) > 0 && t.isThere(r) }
	switch {
	case t.LandedIn == "":
		if s.brings(t.work) || isThere() {
			t.LandedIn = s.Hash
		}
	case t.RevertedIn != "":
		if undoes(t.RevertedIn) || isThere() {
			t.Fate = Fate{LandedIn: s.Hash}
		}
	case (wasThere || undoes(t.LandedIn)) && !isThere():
		t.RevertedIn = s.Hash
	}
}

// note records what a step has made of the sampled files.
func (t *track) note(touched map[string]git.Change) {
	for file, c := range touched {
		if t.Blobs == nil {
			t.Blobs, t.Before = map[string]string{}, map[string][2]string{}
		}
		t.Blobs[file], t.Visible = c.New, false
		if before, known := t.Before[file]; !known {
			t.Before[file] = [2]string{c.Old, c.Old}
		} else if t.LandedIn == "" {
			t.Before[file] = [2]string{before[0], c.Old}
		}
	}
}

// isThere reports whether at least half of the sample is as the work left it.
func (t *track) isThere(r *repository) bool {
	found, total := 0, 0
	for _, s := range t.work.Sample {
		total += len(s.Lines)
		blob, changed := t.Blobs[s.File]
		if !changed {
			continue
		}
		lines, known := r.lines(blob)
		for _, line := range s.Lines {
			if known && (lines[line] == 0) == s.Removed {
				found++
			}
		}
	}
	return found > 0 && 2*found >= total
}

// goesBack reports whether a commit puts files back as they were before the landing.
// A new file that is deleted while another appears has only moved.
func (t *track) goesBack(s step, touched map[string]git.Change) bool {
	for file, c := range touched {
		before, known := t.Before[file]
		if !known || !slices.Contains(before[:], c.New) || c.New == "" && git.HasKind(s.Changes, git.Added) {
			return false
		}
	}
	return !s.isSummary()
}

// isRevert reports whether a step has the first word or the sentence that `git revert` writes.
func (s step) isRevert() bool {
	return strings.HasPrefix(strings.ToLower(s.Subject()), "revert") || s.reverts("")
}

// reverts reports whether a step says that it reverts a commit whose hash starts so.
func (s step) reverts(hash string) bool {
	return slices.ContainsFunc(s.commits, func(c git.Commit) bool {
		return strings.Contains(c.Message, "This reverts commit "+hash)
	})
}

// brings reports whether a step has a work's tip or its noted landing. Where
// history is cut off, that landing is taken to lie before the cut.
func (s step) brings(w Work) bool {
	return slices.ContainsFunc(s.commits, func(c git.Commit) bool {
		hash, isCut := c.Hash[:commitWidth], c.Hash == s.Hash && len(c.Parents) == 0
		return hash == w.Tip || hash == w.Landed || w.Landed != "" && isCut
	})
}
