package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/gofrs/flock"

	"gitmem/internal/lesson"
)

// Unshare makes a file private, present or removed, and takes every unpushed
// version of it out of the shared repository.
func (s *Store) Unshare(ctx context.Context, path string) error {
	// A push in flight may be carrying the very commits that are to be rewritten.
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	return s.locked(ctx, func(head Revision) error {
		head, pending, err := s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		if err := s.owePrune(); err != nil {
			return err
		}
		tx := s.begin(head, "Unshare")
		tx.pending, tx.unshared, tx.sign.action = pending, path, ActionUnshare
		head, err = tx.unshare(ctx)
		if err != nil {
			return err
		}
		if _, err := s.reduce(ctx, head); err != nil {
			return err
		}
		// The text stays on this machine, and so may the caches.
		return s.prune(ctx, func() error { return nil })
	})
}

func (tx *Tx) unshare(ctx context.Context) (Revision, error) {
	data, err := tx.Read(tx.unshared)
	if errors.Is(err, fs.ErrNotExist) {
		return tx.unshareRemoved(ctx)
	} else if err != nil {
		return tx.head, err
	}
	if marked, _ := screen(tx.unshared, data); !marked {
		data, err = lesson.Update(data, lesson.SetRaw("private", "true"))
		if err != nil {
			return tx.head, err
		}
	}
	tx.edits[tx.unshared] = edit{data, true}
	return tx.commit(ctx)
}

// unshareRemoved commits the last version of a removed file in private and
// removes it again, so that its text and id count as private from now on.
func (tx *Tx) unshareRemoved(ctx context.Context) (Revision, error) {
	s := tx.store
	commits, err := s.Log(ctx, LogFilter{Path: tx.unshared, Limit: 1})
	if err != nil || len(commits) == 0 {
		return tx.head, err
	}
	last := commits[0].Changes[0]
	data, err := s.Blob(max(last.Old, last.New))
	if err != nil {
		return tx.head, err
	}
	tx.edits[tx.unshared] = edit{data, true}
	head, err := tx.commit(ctx)
	if err != nil {
		return head, err
	}
	again := s.begin(head, tx.verb)
	again.sign = tx.sign
	again.edits[tx.unshared] = edit{}
	return again.commit(ctx)
}

// withdraw adds to a Tx what must go with the shared files that it makes
// private: their conflicts, their archived text, and the keys that name them.
func (tx *Tx) withdraw(ctx context.Context) error {
	s := tx.store
	leaving := tx.leavingShared()
	if len(leaving) == 0 {
		return nil
	}
	for _, name := range sortedKeys(leaving) {
		if pushed, _ := s.shared.blobAt(s.shared.pushedTip(), name); pushed != "" && name != tx.unshared {
			s.warn(fmt.Errorf("%s is private now, but has been pushed: the next sync removes it for everyone, and it stays in the remote's history", name))
		}
	}
	files, err := s.shared.blobs(tx.head.Shared)
	if err != nil {
		return err
	}
	for _, name := range sortedKeys(files) {
		if _, edited := tx.edits[name]; edited || tx.held(name) != nil {
			continue
		}
		if isArchive(name) || isArchiveIndex(name) {
			err = tx.stow(name, func(name string, data []byte) ([]byte, []lesson.Card) {
				return withoutCards(name, data, nil, func(id string) bool { return leaving[LessonPath(id)] })
			})
		} else if about(leaving, name) {
			var data []byte
			data, err = s.Blob(files[name])
			tx.edits[name] = edit{data, true}
		}
		if err != nil {
			return err
		}
	}
	return tx.moveLinks(ctx, files, leaving)
}

// about reports whether file is one of paths or another side of its conflict.
func about(paths map[string]bool, file string) bool {
	subject, isConflict := ConflictOf(file)
	return paths[file] || isConflict && paths[subject]
}

// leavingShared lists the shared files that this Tx makes private, or moves to
// a private folder.
func (tx *Tx) leavingShared() map[string]bool {
	leaving, arriving := map[string]bool{}, map[string]bool{}
	if tx.unshared != "" {
		leaving[tx.unshared] = true
	}
	for _, name := range tx.newlyPrivate() {
		arriving[path.Base(name)] = true
	}
	for _, name := range tx.noLongerShared() {
		if arriving[path.Base(name)] && !isArchive(name) {
			leaving[name] = true
		}
	}
	return leaving
}

func (tx *Tx) newlyPrivate() []string {
	return slices.DeleteFunc(sortedKeys(tx.edits), func(name string) bool {
		return !tx.edits[name].private || tx.edits[name].data == nil || tx.hidesShared(name)
	})
}

func (tx *Tx) noLongerShared() []string {
	return slices.DeleteFunc(sortedKeys(tx.edits), func(name string) bool {
		if e := tx.edits[name]; e.data != nil && !e.private || tx.hidesShared(name) {
			return true
		}
		blob, _ := tx.store.shared.blobAt(tx.head.Shared, name)
		return blob == ""
	})
}

// reduceEarly spares a lesson that has just become private the wait for the
// next push. If it cannot, that push does the same.
func (s *Store) reduceEarly(ctx context.Context, head Revision) (Revision, error) {
	lock := flock.New(s.Local(syncLock))
	if free, _ := lock.TryLock(); !free {
		return head, nil
	}
	defer lock.Close()
	if _, err := s.reduce(ctx, head); err != nil {
		s.warn(fmt.Errorf("unpushed versions stay in the shared repository until the next sync: %w", err))
	}
	return s.Head()
}
