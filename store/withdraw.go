package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// Unshare makes a file private, present or removed, and takes every unpushed
// version of it out of the shared repository.
func (s *Store) Unshare(ctx context.Context, path string) error {
	unlock, err := s.lockSync(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.captured(ctx, func(head Revision) error {
		owedBefore := s.local.Has(local.PruneDue)
		if err := s.owePrune(); err != nil {
			return err
		}
		head, err := s.makePrivate(ctx, head, path)
		if err != nil {
			return err
		}
		if _, err := s.reduce(ctx, head, forWithdrawal); err != nil {
			return err
		}
		if owedBefore {
			return s.pruneAll(ctx, nil)
		}
		// The text stays on this machine, and so may the caches.
		if err := s.prune(ctx, s.shared); err != nil {
			return err
		}
		return s.local.Remove(local.PruneDue)
	})
}

// makePrivate commits a file in private. A removed one is removed again, and its text
// and id count as private from now on.
func (s *Store) makePrivate(ctx context.Context, head Revision, path string) (Revision, error) {
	tx := s.begin(head, "", s.newTrailers())
	tx.unshared, tx.trailers.action = path, ActionUnshare
	data, err := tx.Read(path)
	removed := errors.Is(err, fs.ErrNotExist)
	if removed {
		var last []Commit
		if last, err = s.Log(ctx, LogFilter{Path: path, Limit: 1}); err != nil || len(last) == 0 {
			return head, err
		}
		data, err = s.Blob(cmp.Or(last[0].Changes[0].New, last[0].Changes[0].Old))
	}
	if err != nil {
		return head, err
	}
	tx.set(path, data, true)
	if head, err = tx.commit(ctx); err != nil || !removed {
		return head, err
	}
	again := s.begin(head, "", tx.trailers)
	again.edits[path] = edit{}
	return again.commit(ctx)
}

// crossings lists the files that this Tx adds to the private history, and those that it
// takes out of the shared one. With both, a lesson may have become private.
func (tx *Tx) crossings() (arriving, leaving []string) {
	for _, name := range sortedKeys(tx.edits) {
		e := tx.edits[name]
		if e.data != nil && !e.private || tx.hidesShared(name) {
			continue
		}
		if e.data != nil {
			arriving = append(arriving, name)
		}
		if blob, _ := tx.store.shared.blobAt(tx.head.Shared, name); blob != "" {
			leaving = append(leaving, name)
		}
	}
	return arriving, leaving
}

// withdraw adds to a Tx what must go with the shared files that it makes private, or moves
// to a private folder: their conflicts, their archived text, and the keys that name them.
func (tx *Tx) withdraw(ctx context.Context, arriving, leaving []string) error {
	s, withdrawn, arrives := tx.store, map[string]bool{}, map[string]bool{}
	for _, name := range arriving {
		arrives[path.Base(name)] = true
	}
	for _, name := range leaving {
		if !arrives[path.Base(name)] || isArchive(name) || name == tx.unshared {
			continue
		}
		if withdrawn[name] = true; s.shared.pushedBlob(name) != "" {
			s.warn(Effectf("%s is private now, but has been pushed: "+
				"the next sync removes it for everyone, and it stays in the remote's history", name))
		}
	}
	if tx.unshared != "" {
		withdrawn[tx.unshared] = true
	}
	if len(withdrawn) == 0 {
		return nil
	}
	files, err := s.shared.blobs(tx.head.Shared)
	for _, name := range sortedKeys(files) {
		switch _, edited := tx.edits[name]; {
		case err != nil || edited || tx.held(name) != nil:
		case holdsCards(name):
			err = tx.moveCards(name, func(name string, data []byte) ([]byte, []lesson.Card) {
				return withoutCards(name, data, nil, func(id string) bool { return withdrawn[LessonPath(id)] })
			})
		case withdrawn[subjectOf(name)]:
			var data []byte
			data, err = s.Blob(files[name])
			tx.set(name, data, true)
		}
	}
	if err != nil {
		return err
	}
	return tx.moveLinks(ctx, files, withdrawn)
}
