package hooks

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/memory"
	"gitmem/store"
)

// ownChanges tells what a session, or the person at it, has changed in the store.
type ownChanges struct {
	memory  *memory.Memory
	session string
	since   time.Time // the session's start
}

// after lists those changes since a revision. Another session's are left out.
func (o ownChanges) after(ctx context.Context, revision store.Revision) ([]store.Change, error) {
	changes, err := o.memory.Store.Diff(revision, storeHead(o.memory))
	if err != nil || len(changes) == 0 {
		return nil, nil // a purge may have removed that revision
	}
	commits, err := o.memory.Store.Log(ctx, store.LogFilter{Limit: 50})
	own := map[[2]string]bool{}
	for _, commit := range commits {
		if commit.Session == o.session || commit.Session == "" && commit.Time.After(o.since.Add(-time.Second)) {
			for _, c := range commit.Changes {
				own[[2]string{c.Path, c.New}] = true
			}
		}
	}
	return slices.DeleteFunc(changes, func(c store.Change) bool { return !own[[2]string{c.Path, c.New}] }), err
}

// storeHead is the zero revision if there is no store, or it cannot be read.
// The steps that need the store report that.
func storeHead(m *memory.Memory) (head store.Revision) {
	if m != nil {
		head, _ = m.Store.Head()
	}
	return head
}
