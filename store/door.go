package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gitmem/internal/local"
)

// Only a push publishes, so that is where privacy is checked, from the present state
// and by content. This file gathers the evidence for the judge, and answers with its verdict.

// A KeptBack is a shared file whose changes a sync leaves on this machine.
type KeptBack struct {
	Path  string
	Cause string
	// Passable means that [Tx.Pass] frees it. Otherwise the file must be mended.
	Passable bool
}

// KeptBack lists the shared files that a sync would leave on this machine. It
// takes no lock and uses no network.
func (s *Store) KeptBack(ctx context.Context) ([]KeptBack, error) {
	o, err := s.outlook(ctx)
	return o.KeptBack, err
}

// refusePlainPush returns why git must not push tip. git has chosen its
// commits by then, so they cannot be rewritten.
func (s *Store) refusePlainPush(ctx context.Context, tip string) error {
	head, err := s.Head()
	if err != nil {
		return err
	}
	v, err := s.judge(ctx, head, tip)
	// A later commit may have marked, or taken back, what these hold.
	if err == nil && v.clear() && len(v.commits) > 0 && tip != head.Shared {
		v, err = s.judge(ctx, head, head.Shared)
	}
	if err != nil || v.clear() {
		return err
	}
	cause := "a commit's message names or repeats private text"
	if kept := v.keptBack(); len(kept) > 0 {
		cause = kept[0].Path + " must stay here: " + kept[0].Cause
	} else if len(v.strays) > 0 {
		cause = "the shared archive holds text of a lesson that is not shared now"
	} else if len(v.dropped) > 0 {
		var paths []string
		for at := range v.dropped {
			paths = append(paths, at.path)
		}
		cause = "the commits hold a version of " + slices.Min(paths) + " that is not shared now"
	}
	return fmt.Errorf("nothing was pushed, because %s; `%s` pushes all the rest", cause, s.SyncCommand(ctx))
}

// judge returns the verdict on the unpushed commits up to tip. It changes nothing.
func (s *Store) judge(ctx context.Context, head Revision, tip string) (*verdict, error) {
	e, err := s.gather(ctx, s.situation(head, tip))
	if err != nil {
		return nil, err
	}
	return judge(e)
}

// A situation names all that a verdict depends on, apart from the project's pushed branches.
// It is small and takes no process to find, so its JSON can be the key of a cache.
type situation struct {
	Head        Revision
	Tip, Pushed string
	Passed      map[string]string
	Missing     []string
	Held        map[string][]byte // nil for a file that cannot be read
	Others      []otherStore
	Unread      string // why one of those cannot be read
}

func (s *Store) situation(head Revision, tip string) situation {
	pending := s.Pending()
	now := situation{
		Head: head, Tip: tip, Pushed: s.shared.pushedTip(), Passed: s.passes(),
		Missing: pending.Missing, Held: map[string][]byte{},
	}
	for _, held := range pending.Held {
		now.Held[held.Path], _ = s.ReadFile(held.Path)
	}
	if tip == now.Pushed && len(now.Held) == 0 {
		return now
	}
	if err := s.eachOther(func(other *Store) error {
		state, err := other.asOther()
		if err == nil {
			now.Others = append(now.Others, state)
		}
		return err
	}); err != nil {
		now.Unread = err.Error()
	}
	return now
}

// gather reads from git what a situation names.
func (s *Store) gather(ctx context.Context, now situation) (e evidence, err error) {
	e = evidence{situation: now, read: s.Blob, unpushedBranch: s.unpushedBranch}
	if e.commits, err = s.shared.logSince(ctx, now.Tip, now.Pushed); err != nil || e.isEmpty() {
		return e, err
	}
	base, err := s.shared.pushedBase(ctx, now.Tip)
	if err != nil {
		return e, err
	}
	if e.published, err = s.shared.blobs(base); err != nil {
		return e, err
	}
	if e.present, err = s.shared.blobs(now.Tip); err != nil {
		return e, err
	}
	// A plain push may send an older commit, or another branch.
	sinceTip, err := s.shared.diff(now.Tip, now.Head.Shared)
	if err != nil {
		return e, err
	}
	for _, c := range sinceTip {
		if c.New == "" && c.Old != e.published[c.Path] {
			delete(e.present, c.Path)
		}
	}
	if e.private, err = s.private.blobs(now.Head.Private); err != nil {
		return e, err
	}
	if e.privateCommits, err = s.private.logSince(ctx, now.Head.Private, ""); err != nil {
		return e, err
	}
	for _, other := range now.Others {
		if err := s.gatherOther(ctx, other, &e); err != nil {
			e.Unread = err.Error()
		}
	}
	return e, ctx.Err()
}

// passes maps each file that a person has passed to the version that they saw.
func (s *Store) passes() map[string]string {
	return local.Load[map[string]string](s.local, local.Passed)
}

// Pass records that a person wants the present text of a shared file published,
// with the other sides of its conflict, even where it repeats private text.
func (tx *Tx) Pass(path string) error {
	conflicts, err := tx.store.conflictsOf(tx.head, path)
	tx.passed = append(tx.passed, path)
	for _, f := range conflicts {
		tx.passed = append(tx.passed, f.Path)
	}
	return err
}

// savePasses also forgets those of files that are private again, or published.
func (tx *Tx) savePasses(to Revision) error {
	s := tx.store
	old, passed := s.passes(), map[string]string{}
	for path, blob := range old {
		if s.shared.pushedBlob(path) != blob && !tx.edits[path].private {
			passed[path] = blob
		}
	}
	for _, path := range tx.passed {
		if blob, _ := s.shared.blobAt(to.Shared, path); blob != "" {
			passed[path] = blob
		}
	}
	if maps.Equal(old, passed) {
		return nil
	}
	return s.local.Save(local.Passed, passed)
}
