package memory

import (
	"context"
	"errors"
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
	unlock, err := lockCreation(ctx, p)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if p.StoreDir() != "" {
		return open(p, p.StoreDir(), lib.opts)
	}
	m, _, err := Create(ctx, p, Placement{}, lib.opts)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(m.changeLink(func(l *link) { l.Guest = true }), m.Receive(ctx)); err != nil {
		m.Warn(err)
	}
	// Or the first session would take all work for unlanded, and be shown what it has replaced.
	judging, cancel := context.WithTimeout(ctx, stampingPatience)
	defer cancel()
	_, _ = m.JudgeWorks(judging) // the detached process tries again
	return m, nil
}

// IsGuest reports whether [Library.OpenAsGuest] made the store, and init has not been run since.
func (m *Memory) IsGuest() bool { return m.link().Guest }
