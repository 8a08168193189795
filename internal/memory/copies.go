package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// borrowedStore returns the store that p names only because it is a copy of another project, or "".
func borrowedStore(p *project.Project) string {
	dir := p.StoreDir()
	if dir == "" {
		return ""
	}
	s, err := store.Open(dir, store.Options{})
	if err != nil {
		return ""
	}
	defer s.Close()
	if readLink(s).serves(p, s) {
		return ""
	}
	return dir
}

// openCopy gives a copied project a store of its own. It uses no network.
func openCopy(p *project.Project, opts Options) (*Memory, error) {
	ctx, cancel := context.WithTimeout(git.Offline(context.Background()), time.Minute)
	defer cancel()
	unlock, err := lockCreation(ctx, p)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if borrowedStore(p) == "" {
		return open(p, p.StoreDir(), opts) // another process has seen to it
	}
	m, _, err := Create(ctx, p, Placement{}, opts)
	if err != nil {
		return nil, fmt.Errorf("give %s, a copy of another project, a store of its own: %w", p.Root, err)
	}
	return m, nil
}

// lockCreation keeps sessions that start together from each making a store.
func lockCreation(ctx context.Context, p *project.Project) (unlock func(), err error) {
	return local.BeforeInit(p.CommonDir).Lock(ctx, local.StoreLock)
}

// partFrom readies the store of a copy, which has named the store in first until now.
func (m *Memory) partFrom(ctx context.Context, first string) error {
	// The memory branch that the copy holds was fetched from the first project's remote.
	_, fetched := m.Project.Fetched(ctx, defaultBranch)
	return errors.Join(
		m.changeLink(func(l *link) { l.CopiedFrom = first }),
		m.changeTeamState(ctx, func(state *teamState, untold *news) {
			state.Fetched, untold.CopiedFrom = fetched, first
		}))
}

// CopiedFrom returns the store of the project that this one is a copy of, or "".
// A session that began before the copy had its own may still try to write there.
func (m *Memory) CopiedFrom() string { return m.link().CopiedFrom }

// copyAround returns the copied project through whose link dir leads into a store, or nil.
func copyAround(dir, storeDir string) *project.Project {
	abs, _ := filepath.Abs(dir) // keeps the links that the shell has followed
	for at := abs; at != filepath.Dir(at); at = filepath.Dir(at) {
		if filepath.Base(at) == project.StoreLink && fsutil.SameFile(at, storeDir) {
			if p := userAt(filepath.Dir(at), storeDir); p != nil && borrowedStore(p) != "" {
				return p
			}
		}
	}
	return nil
}
