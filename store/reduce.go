package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/local"
)

// A reduction is a shared history that has been rewritten as a verdict demands:
//
//	published ── commits that may go ── commits that are kept back
//	                                  ↑ pushable                   ↑ head.Shared
//
// Its files are as they were. The versions that it has lost are on a side branch
// of the private history, so that log and as-of views still show them.
type reduction struct {
	head     Revision
	pushable string
	verdict  *verdict // on the history as it was
}

// A purpose says how far a history is reduced.
type purpose int

const (
	// forWithdrawal only takes out what is dropped, and leaves nothing pushable.
	forWithdrawal purpose = iota
	// forPush also moves what is kept back to the end.
	forPush
)

// shared is the predicate of an unshare.
func (v *verdict) shared(commit Commit) (Commit, error) {
	commit.Changes = slices.DeleteFunc(slices.Clone(commit.Changes), func(c Change) bool {
		return v.dropped[step{commit.Hash, c.Path}]
	})
	if v.reworded[commit.Hash] {
		commit.message = ""
	}
	return commit, nil
}

// pushable is the predicate of a sync.
func (v *verdict) pushable(commit Commit) (Commit, error) {
	commit, err := v.shared(commit)
	commit.Changes = slices.DeleteFunc(commit.Changes, func(c Change) bool { return v.isKept(c.Path) })
	return commit, err
}

// reduce judges the unpushed shared history and rewrites it. The caller holds both locks.
func (s *Store) reduce(ctx context.Context, head Revision, why purpose) (r reduction, err error) {
	v, err := s.judge(ctx, head, head.Shared)
	if err == nil && len(v.strays) > 0 {
		if head, err = s.moveStrays(ctx, v); err == nil {
			v, err = s.judge(ctx, head, head.Shared)
		}
	}
	r = reduction{head, head.Shared, v}
	if err != nil || v.clear() {
		return r, err
	}
	if r.pushable, r.head.Shared, err = s.rewriteShared(ctx, v, why); err != nil {
		return r, err
	}
	if changes, err := s.shared.diff(head.Shared, r.head.Shared); err != nil || len(changes) > 0 {
		return r, errors.Join(errors.New("rewriting the unpushed commits would change their files"), err)
	}
	if r.head.Private, err = s.keepDropped(ctx, v); err != nil {
		return r, err
	}
	return r, s.advance(ctx, head, r.head, nil)
}

// reduceEarly spares a lesson that has just become private the wait for the
// next push. If it cannot, that push does the same.
func (s *Store) reduceEarly(ctx context.Context, head Revision) (Revision, error) {
	unlock, err := s.local.TryLock(local.SyncLock)
	if err != nil {
		return head, nil
	}
	defer unlock()
	if _, err := s.reduce(ctx, head, forWithdrawal); err != nil {
		s.warn(fmt.Errorf("unpushed versions stay in the shared repository until the next sync: %w", err))
	}
	return s.Head()
}

// moveStrays commits the move of stray cards to the private archive.
func (s *Store) moveStrays(ctx context.Context, v *verdict) (Revision, error) {
	tx := s.begin(v.Head, "Tidy", s.ownTrailers(ActionTidy))
	for _, path := range v.strays {
		if err := tx.moveCards(path, v.withoutStrays); err != nil {
			return v.Head, fmt.Errorf("take private text out of the shared archive: %w", err)
		}
	}
	return tx.commit(ctx)
}

func (s *Store) rewriteShared(ctx context.Context, v *verdict, why purpose) (pushable, head string, err error) {
	b, keep, own := s.newBatch(s.shared), v.shared, s.ownTrailers(ActionWrite)
	if why == forPush {
		keep = v.pushable
	}
	tip, err := b.filter(ctx, v.Tip, v.commits, keep)
	if err != nil {
		return "", "", err
	}
	if why == forPush {
		// Each finish adds a commit only after a merge that could not be repeated exactly.
		withoutKept := unchanged(v.Tip)
		for path := range v.kept {
			withoutKept.differs[path] = v.published[path]
		}
		if err := b.finish(&tip, withoutKept, own); err != nil {
			return "", "", err
		}
		pushable = tip.name
		for _, commit := range slices.Backward(v.commits) {
			kept := slices.DeleteFunc(slices.Clone(commit.Changes), func(c Change) bool {
				return !v.isKept(c.Path) || v.dropped[step{commit.Hash, c.Path}]
			})
			if err := b.extend(&tip, commit, newVersions(kept)); err != nil {
				return "", "", err
			}
		}
	}
	if err := b.finish(&tip, unchanged(v.Tip), own); err != nil {
		return "", "", err
	}
	err = b.run(ctx)
	return b.hashOf(pushable), b.hashOf(tip.name), err
}

// keepDropped repeats the changes that made the dropped versions on a side branch
// of the private history, and returns that history's new tip.
func (s *Store) keepDropped(ctx context.Context, v *verdict) (string, error) {
	if len(v.dropped) == 0 {
		return v.Head.Private, nil
	}
	return s.addSideBranch(ctx, v.Head.Private, func(b *batch, side *rewritten) error {
		for _, commit := range slices.Backward(v.commits) {
			// The earlier versions of a file that is private now count as private text, and the others do not.
			for _, commit.WasShared = range []bool{true, false} {
				if err := b.keepDropped(side, v, commit); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// keepDropped repeats on side what a commit did to the dropped versions of one kind of file.
// So that the change reads as it did, a commit before it gives side the version that it started
// from, and one after it takes off a version that is still shared. Logs leave those two out.
func (b *batch) keepDropped(side *rewritten, v *verdict, commit Commit) error {
	before, change, after := map[string]string{}, map[string]string{}, map[string]string{}
	for _, c := range commit.Changes {
		if v.wasPrivate(c.Path) == commit.WasShared || !IsContent(c.Path) {
			continue
		}
		// A change that stays ends the line of dropped ones, unless the private history carries it on.
		dropped := v.dropped[step{commit.Hash, c.Path}]
		if !dropped && (side.differs[c.Path] == "" || v.private[c.Path] != "") {
			continue
		}
		versions, err := b.store.Blobs(c.Old, c.New)
		if err != nil {
			return err
		}
		for _, data := range versions {
			if data != nil {
				b.blob(data)
			}
		}
		before[c.Path], change[c.Path] = c.Old, c.New
		if !dropped {
			after[c.Path] = ""
		}
	}
	setup := Commit{
		Time: commit.Time, Author: commit.Author, Email: commit.Email,
		Client: "gitmem", Write: "0", Action: ActionTidy, WasShared: true,
	}
	commit.Hash, commit.Parents, commit.message = "", nil, commit.trailers().message(commit.Subject)
	return errors.Join(b.extend(side, setup, before), b.extend(side, commit, change), b.extend(side, setup, after))
}

// recordAsPrivate puts files into the private history without checking them out, so that
// their names and text count as private. It returns that history's new tip.
func (s *Store) recordAsPrivate(ctx context.Context, tip, subject string, files map[string][]byte) (string, error) {
	if len(files) == 0 {
		return tip, nil
	}
	return s.addSideBranch(ctx, tip, func(b *batch, side *rewritten) error {
		for path, data := range files {
			side.differs[path] = b.blob(data)
		}
		message := s.ownTrailers(ActionTidy).message(subject)
		side.name = b.add(pendingCommit{parents: []string{side.name}, files: side.differs, message: message})
		return nil
	})
}

// addSideBranch has build make commits on the first one of the private history, and
// returns a merge of them that changes none of tip's files.
func (s *Store) addSideBranch(ctx context.Context, tip string, build func(*batch, *rewritten) error) (string, error) {
	root, err := s.private.root(ctx, tip)
	if err != nil {
		return "", err
	}
	b, side := s.newBatch(s.private), unchanged(root)
	if err := build(b, &side); err != nil || side.name == root {
		return tip, err
	}
	message := s.ownTrailers(ActionWrite).message("Keep the versions that were never pushed")
	return b.write(ctx, pendingCommit{parents: []string{tip, side.name}, message: message})
}
