package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// An UndoQuery chooses what to revert. At most one field is set; with none, it is the last change made here.
type UndoQuery struct {
	// Target is a revision, or a lesson for its last change. Either is reverted whole or not at
	// all, since half of a rename would lose the lesson.
	Target string
	// Session is an agent's session. As much as can be of all that it taught is reverted.
	Session string
	// Writes are those that this client has just made for a person, who wants things as they were;
	// see [Memory.Writes]. A pushed lesson that they made private is shared again, without their text.
	Writes []string
}

// Undone says what an undo did.
type Undone struct {
	Commits []string     `json:"commits"` // those that were reverted
	Changes []FileChange `json:"changes"`
	// Kept lists the lessons that someone has changed in the same place since.
	// They are left as they are.
	Kept []string `json:"kept,omitempty"`
	// Redone is set if what was reverted was itself an undo.
	Redone bool `json:"redone,omitempty"`
}

// ErrNotOwnWrite refuses to take back a change that may hold more than the person has seen.
var ErrNotOwnWrite = errors.New("that change was not made here; see `gitmem undo`")

// Undo reverts changes in one new commit.
func (m *Memory) Undo(ctx context.Context, q UndoQuery) (u Undone, err error) {
	var before store.Revision
	_, err = m.Update(ctx, "Undo changes to", func(tx *Tx) error {
		tx.SetAction(store.ActionUndo)
		before = tx.Head()
		commits, err := m.commitsToUndo(ctx, q)
		if err != nil {
			return err
		}
		for _, commit := range commits {
			if len(commit.Parents) != 1 {
				return fmt.Errorf("%.12s is a merge or the first commit; undo the changes themselves", commit.Hash)
			}
			u.Commits, u.Redone = append(u.Commits, commit.Hash), commit.Action == store.ActionUndo
		}
		if len(commits) == 0 {
			return errors.New("there is nothing to undo; " +
				"`gitmem log` lists all changes, and `gitmem undo COMMIT` reverts any")
		}
		byPath := changesByPath(commits)
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			if len(q.Writes) > 0 && leavesShared(byPath[path]) {
				err = m.shareAgain(ctx, tx, path, commits)
			} else {
				err = m.revert(tx, path, byPath[path])
			}
			if errors.Is(err, ErrConflict) {
				u.Kept = append(u.Kept, nameOf(path))
			} else if err != nil {
				return err
			}
		}
		if q.Session == "" && len(u.Kept) > 0 {
			return ErrConflict
		}
		return nil
	})
	if err != nil && (len(u.Kept) == 0 || !errors.Is(err, ErrConflict)) {
		return u, err
	}
	after, err := m.Store.Head()
	if err != nil {
		return u, err
	}
	changes, err := m.Store.Diff(before, after)
	u.Changes = fileChanges(changes)
	return u, err
}

// commitsToUndo returns the commits that a query means, newest first.
func (m *Memory) commitsToUndo(ctx context.Context, q UndoQuery) (commits []store.Commit, err error) {
	switch {
	case q.Session != "":
		return m.commits(ctx, LogQuery{Session: q.Session})
	case len(q.Writes) > 0:
		return m.commitsOfWrites(ctx, q.Writes)
	case q.Target != "":
		commits, err = m.lastWrite(ctx, q.Target)
	default:
		commits, err = m.Store.LastOwnWrite(ctx)
	}
	if slices.ContainsFunc(commits, func(c store.Commit) bool { return c.Action == store.ActionUnshare }) {
		return nil, errors.New("undo never publishes a private lesson; `gitmem share ID` shares it again")
	}
	return commits, err
}

func (m *Memory) commitsOfWrites(ctx context.Context, writes []string) (all []store.Commit, _ error) {
	for _, write := range slices.Backward(writes) {
		if write == "" {
			return nil, ErrNotOwnWrite
		}
		commits, err := m.Store.Log(ctx, store.LogFilter{Write: write})
		if err != nil {
			return nil, err
		}
		client := cmp.Or(m.opts.Client, "cli") // as the store writes it
		isOthers := func(c store.Commit) bool { return c.Write != write || c.Client != client }
		if slices.ContainsFunc(commits, isOthers) {
			return nil, ErrNotOwnWrite
		}
		all = append(all, commits...)
	}
	return all, nil
}

// leavesShared reports whether a file's changes moved it from the shared history to the private one.
func leavesShared(changes []store.Change) bool {
	return slices.ContainsFunc(changes, func(c store.Change) bool { return !c.Private && c.New == "" }) &&
		slices.ContainsFunc(changes, func(c store.Change) bool { return c.Private && c.Old == "" })
}

// shareAgain gives a file the version that it had before these commits made it
// private. Only its log has that version, since the move took the unpushed ones along.
func (m *Memory) shareAgain(ctx context.Context, tx *Tx, path string, moves []store.Commit) error {
	log, err := m.Store.Log(ctx, store.LogFilter{Path: path})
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
	data, err := m.Store.Blob(log[earlier].Changes[0].New)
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

func (m *Memory) revert(tx *Tx, path string, changes []store.Change) error {
	current, err := tx.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, private := current, false
	for i, c := range changes {
		// A move between the histories is two changes, in either order, and
		// only together are they one edit.
		isMove := i+1 < len(changes) && c.New == "" && changes[i+1].Old == "" && c.Private != changes[i+1].Private
		if isMove && data != nil {
			changes[i], changes[i+1] = changes[i+1], c
			c = changes[i]
		}
		versions, err := m.Store.Blobs(c.Old, c.New)
		if err != nil {
			return err
		}
		before, after := versions[0], versions[1]
		if dropped, err := m.dropLosingSide(tx, c); err != nil {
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
	}
	return tx.WriteAs(path, data, private)
}

// dropLosingSide removes the conflict file that holds a change's result, if a
// merge put it there.
func (m *Memory) dropLosingSide(tx *Tx, c store.Change) (bool, error) {
	files, err := m.Store.ConflictFiles(tx.Head())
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
