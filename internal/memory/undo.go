package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// Undone says what an undo did.
type Undone struct {
	Commits []string     `json:"commits"` // those that were reverted
	Changes []FileChange `json:"changes"`
	// Kept lists the lessons that someone has changed in the same place since.
	// They are left as they are.
	Kept []string `json:"kept,omitempty"`
}

// Undo reverts one write in a new commit: the given revision, the last change
// of the given lesson, or with an empty target the last change made here.
func (w *Memory) Undo(ctx context.Context, target string) (Undone, error) {
	return w.undo(ctx, undoWhole, func() ([]store.Commit, error) {
		commits, err := w.writeToUndo(ctx, target)
		if slices.ContainsFunc(commits, func(c store.Commit) bool { return c.Action == store.ActionUnshare }) {
			return nil, errors.New("undo never publishes a private lesson; `gitmem share ID` shares it again")
		}
		return commits, err
	})
}

func (w *Memory) writeToUndo(ctx context.Context, target string) ([]store.Commit, error) {
	if target == "" {
		return w.Store.LastOwnWrite(ctx)
	}
	return w.lastWrite(ctx, target)
}

// UndoSession reverts all that one agent session taught, in one new commit.
func (w *Memory) UndoSession(ctx context.Context, session string) (Undone, error) {
	return w.undo(ctx, undoWhatCanBe, func() ([]store.Commit, error) {
		return w.commits(ctx, LogQuery{Session: session})
	})
}

// Writes returns the ids of the writes made through m so far, for [Memory.TakeBack].
func (m *Memory) Writes() []string { return m.writes }

// TakeBack is [Memory.Undo] for the writes that this client has just made for a
// person, who wants things as they were. A pushed lesson that they made private is
// shared again, with none of the text that they wrote.
func (w *Memory) TakeBack(ctx context.Context, writes []string) (Undone, error) {
	return w.undo(ctx, undoAndShare, func() (all []store.Commit, _ error) {
		for _, write := range slices.Backward(writes) {
			if write == "" {
				return nil, ErrNotOwnWrite
			}
			commits, err := w.Store.Log(ctx, store.LogFilter{Write: write})
			if err != nil {
				return nil, err
			}
			isOthers := func(c store.Commit) bool { return c.Write != write || c.Client != w.opts.Client }
			if slices.ContainsFunc(commits, isOthers) {
				return nil, ErrNotOwnWrite
			}
			all = append(all, commits...)
		}
		return all, nil
	})
}

// ErrNotOwnWrite refuses to take back a change that may hold more than the person has seen.
var ErrNotOwnWrite = errors.New("that change was not made here; see `gitmem undo`")

// An undoMode says how far an undo goes.
type undoMode int

const (
	undoWhatCanBe undoMode = iota
	undoWhole              // all or nothing: half of a rename would lose the lesson
	undoAndShare           // undoWhole, and back into the shared history
)

func (w *Memory) undo(ctx context.Context, mode undoMode, find func() ([]store.Commit, error)) (u Undone, err error) {
	var before store.Revision
	err = w.Update(ctx, "Undo changes to", func(tx *store.Tx) error {
		tx.SetAction(store.ActionUndo)
		before = tx.Head()
		commits, err := find()
		if err != nil {
			return err
		}
		for _, commit := range commits {
			if len(commit.Parents) != 1 {
				return fmt.Errorf("%.12s is a merge or the first commit; undo the changes themselves", commit.Hash)
			}
			u.Commits = append(u.Commits, commit.Hash)
		}
		if len(commits) == 0 {
			return errors.New("there is nothing to undo; `gitmem log` lists all changes, and `gitmem undo COMMIT` reverts any")
		}
		byPath := changesByPath(commits)
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			var err error
			if mode == undoAndShare && leavesShared(byPath[path]) {
				err = w.shareAgain(ctx, tx, path, commits)
			} else {
				err = w.revert(tx, path, byPath[path])
			}
			if errors.Is(err, ErrConflict) {
				u.Kept = append(u.Kept, nameOf(path))
			} else if err != nil {
				return err
			}
		}
		if mode != undoWhatCanBe && len(u.Kept) > 0 {
			return ErrConflict
		}
		return nil
	})
	if err != nil && (len(u.Kept) == 0 || !errors.Is(err, ErrConflict)) {
		return u, err
	}
	after, err := w.Store.Head()
	if err != nil {
		return u, err
	}
	changes, err := w.Store.Diff(before, after)
	u.Changes = FileChanges(changes)
	return u, err
}

// leavesShared reports whether a file's changes moved it from the shared history to the private one.
func leavesShared(changes []store.Change) bool {
	return slices.ContainsFunc(changes, func(c store.Change) bool { return !c.Private && c.New == "" }) &&
		slices.ContainsFunc(changes, func(c store.Change) bool { return c.Private && c.Old == "" })
}

// shareAgain gives a file the version that it had before these commits made it
// private. Only its log has that version, since the move took the unpushed ones along.
func (w *Memory) shareAgain(ctx context.Context, tx *store.Tx, path string, moves []store.Commit) error {
	log, err := w.Store.Log(ctx, store.LogFilter{Path: path})
	if err != nil {
		return err
	}
	isMove := func(c store.Commit) bool {
		return slices.ContainsFunc(moves, func(move store.Commit) bool { return move.Write == c.Write })
	}
	earlier := slices.IndexFunc(log, func(c store.Commit) bool { return !isMove(c) && c.Changes[0].New != "" })
	if earlier <= 0 || !isMove(log[0]) {
		return ErrConflict // it has changed since
	}
	data, err := w.Store.Blob(log[earlier].Changes[0].New)
	if err != nil {
		return err
	}
	return tx.WriteShared(path, data)
}

// changesByPath lists each file's changes, newest first, as they were made. A
// push may since have moved a change to the private history, and left
// only the net effect of several in the shared one.
func changesByPath(commits []store.Commit) map[string][]store.Change {
	type write struct{ id, path string }
	moved := map[write]bool{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			moved[write{commit.Write, c.Path}] = moved[write{commit.Write, c.Path}] || commit.WasShared
		}
	}
	byPath := map[string][]store.Change{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if commit.WasShared || commit.Private || !moved[write{commit.Write, c.Path}] {
				c.Private = c.Private && !commit.WasShared
				byPath[c.Path] = append(byPath[c.Path], c)
			}
		}
	}
	return byPath
}

func (w *Memory) revert(tx *store.Tx, path string, changes []store.Change) error {
	current, err := tx.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, private := current, false
	for i, c := range changes {
		// A move between the histories is two changes, in either order, and
		// only together are they one edit.
		if i+1 < len(changes) && c.New == "" && changes[i+1].Old == "" && c.Private != changes[i+1].Private && data != nil {
			changes[i], changes[i+1] = changes[i+1], c
			c = changes[i]
		}
		versions, err := w.Store.Blobs(c.Old, c.New)
		if err != nil {
			return err
		}
		before, after := versions[0], versions[1]
		if dropped, err := w.dropLosingSide(tx, c); err != nil {
			return err
		} else if dropped {
			break // the lesson never took this change, nor those that led to it
		}
		switch {
		case sameVersion(data, before):
		case sameVersion(data, after):
			data = before
		case data == nil: // removed since, which leaves nothing to undo
		case before == nil && sameVersion(withoutWork(data), withoutWork(after)):
			data = nil
		case before == nil || after == nil:
			return ErrConflict
		default:
			merged, ok := store.Merge(path, after, data, before)
			if !ok {
				return ErrConflict
			}
			data = merged
		}
		// Text that was written in private must not be published by coming back.
		private = private || c.Private && before != nil
	}
	switch {
	case data == nil && current == nil:
		return nil
	case data == nil:
		return tx.Remove(path)
	case private:
		return tx.WritePrivate(path, data)
	}
	return tx.Write(path, data)
}

// dropLosingSide removes the conflict file that holds a change's result, if a
// merge put it there.
func (w *Memory) dropLosingSide(tx *store.Tx, c store.Change) (bool, error) {
	files, err := w.Store.ConflictFiles(tx.Head())
	for _, f := range files {
		if subject, _ := store.ConflictOf(f.Path); subject == c.Path && f.Blob == c.New {
			return true, tx.Remove(f.Path)
		}
	}
	return false, err
}

func sameVersion(a, b []byte) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return bytes.Equal(a, b) || lesson.Equivalent(a, b)
}
