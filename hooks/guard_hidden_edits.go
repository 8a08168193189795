package hooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/glob"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// clockSlack allows for file times that lag the clock by a kernel tick.
const clockSlack = 5 * time.Millisecond

// catchHiddenEdits finds, at the end of a turn, the files that scripts changed
// out of the shell parser's sight, and gives their lessons late rather than never.
func (h *handler) catchHiddenEdits() error {
	turn := h.state.Turn
	if h.StopActive {
		return nil
	}
	h.state.Turn = session.Turn{Started: time.Now()}
	if !turn.RanShell {
		return nil
	}
	ctx, cancel := context.WithTimeout(h.ctx, gitPatience)
	defer cancel()
	dirty, _ := h.memory.Project.Dirty(ctx) // too slow a repository goes unchecked
	changed := slices.DeleteFunc(slices.Concat(dirty, turn.Committed), func(file string) bool {
		return !changedSince(filepath.Join(h.memory.Project.Root, file), turn.Started.Add(-clockSlack))
	})
	slices.Sort(changed)
	hidden := slices.DeleteFunc(slices.Compact(changed), func(file string) bool { return slices.Contains(turn.Edited, file) })
	if len(hidden) == 0 {
		return nil
	}
	// A session at work in the same checkout answers for its own edits.
	for _, other := range h.local.Journals(0, min(time.Since(turn.Started), time.Since(h.state.Started)), h.worksAlongside) {
		hidden = slices.DeleteFunc(hidden, func(file string) bool { return slices.Contains(other.Edited, file) })
	}
	h.state.Edited = session.Remember(h.state.Edited, hidden...)

	notes, err := recall.ForPaths(h.ctx, h.memory, rules.Edit, hidden)
	h.noteForReview(notes)
	// A forbidden file is worth a word even if its rule has been seen.
	h.notes = append(h.notes, withAction(notes, rules.Deny)...)
	h.offer(notes)
	if len(h.notes) > 0 {
		h.notify("edits.after", "files", h.list(slices.DeleteFunc(hidden, func(file string) bool { return !h.notesConcern(file) })))
	}
	return err
}

func (h *handler) worksAlongside(j session.Journal) bool {
	return j.ID != h.Session && j.Root == h.memory.Project.Root
}

// notesConcern reports whether a file is the reason for any note of this reply.
func (h *handler) notesConcern(file string) bool {
	firings := h.rules.Match(rules.Edit, file)
	return slices.ContainsFunc(h.notes, func(n recall.Note) bool {
		if n.Rule != "" {
			return slices.ContainsFunc(firings, func(f rules.Firing) bool { return f.Rule == n.Rule })
		}
		return slices.ContainsFunc(n.Lesson.Paths, func(pattern string) bool { return glob.Match(pattern, file) })
	})
}

// changedSince goes by the nearest folder for a file that has been deleted.
func changedSince(file string, t time.Time) bool {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if info, err := os.Lstat(file); err == nil {
			return !info.ModTime().Before(t)
		}
	}
	return false
}
