package memory

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// defaultBranch is the only one that a clone can be expected to have without being told.
const defaultBranch = "gitmem"

// OpenAsGuest gives a clone in which init has not been run a store, filled from the
// memory branch that it has fetched. It uses no network, and changes nothing in the
// working tree. Like any new store, this one pushes nothing without a yes.
//
// It returns nil if there is no such branch, or the memory is meant to live elsewhere.
func (lib *Library) OpenAsGuest(ctx context.Context) (*Memory, error) {
	p := lib.Project
	if _, commit := p.Fetched(ctx, defaultBranch); commit == "" || lib.Rules().Settings.Store.URL != "" || earlierChoice(p).Repo != "" {
		return nil, nil
	}
	// Sessions that start together must not each make a store.
	if err := os.MkdirAll(lib.Local(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(lib.Local("guest.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if p.StoreDir() != "" {
		return Open(p.Root, lib.opts)
	}
	m, _, err := Create(ctx, p, Placement{}, lib.opts)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(m.changeLink(func(l *link) { l.Guest = true }), m.Writer().Receive(ctx)); err != nil {
		m.Warn(err)
	}
	return m, nil
}

// IsGuest reports whether [Library.OpenAsGuest] made the store, and init has not been run since.
func (m *Memory) IsGuest() bool { return m.link().Guest }
