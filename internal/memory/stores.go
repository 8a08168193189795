package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// projectStores lists the folders of this machine's project stores. In the data
// folder, a file stands for a store that init --dir has put elsewhere, and holds its path.
func projectStores() (dirs []string) {
	parent, err := local.Stores.Path()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if elsewhere, err := fsutil.ReadTracked(dir); err == nil {
			dir = strings.TrimSuffix(string(elsewhere), "\n")
		}
		if filepath.IsAbs(dir) && fsutil.Exists(filepath.Join(dir, ".git")) {
			dirs = append(dirs, project.RealPath(dir))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(dirs)))
}

// listStore makes [projectStores] list a store, wherever it is.
func listStore(dir string) error {
	parent, err := local.Stores.Path()
	if err != nil || filepath.Dir(dir) == project.RealPath(parent) {
		return nil // a store can do without a data folder
	}
	file := filepath.Join(parent, "elsewhere-"+local.Digest(dir))
	if fsutil.Exists(file) {
		return nil
	}
	return fsutil.Replace(file, []byte(dir+"\n"), 0o600)
}

// A LeftStore is a store that no clone uses any more.
type LeftStore struct {
	Dir string
	// SameRemote means that its clone had the remote of the project in question, and so was of that project.
	SameRemote bool

	samePlace, guest bool
	used             time.Time
}

// LeftStores lists the stores of deleted clones that had p's remote or lay where p does, the likeliest to be p's first.
func LeftStores(p *project.Project) (left []LeftStore) {
	remote, _ := p.Origin()
	for _, dir := range projectStores() {
		s, err := store.Open(dir, store.Options{})
		if err != nil {
			continue
		}
		l := readLink(s)
		found := LeftStore{Dir: dir, samePlace: l.Root == p.MainRoot(), guest: l.Guest, used: s.LastChanged()}
		found.SameRemote = remote != "" && l.hadRemote(remote)
		if (found.SameRemote || found.samePlace) && !l.inUse(dir) {
			left = append(left, found)
		}
		s.Close()
	}
	slices.SortFunc(left, func(a, b LeftStore) int { return cmp.Or(b.rank()-a.rank(), b.used.Compare(a.used)) })
	return left
}

// rank weighs the remote most, then that init was run there, then the place.
func (s LeftStore) rank() (rank int) {
	for _, holds := range []bool{s.SameRemote, !s.guest, s.samePlace} {
		rank *= 2
		if holds {
			rank++
		}
	}
	return rank
}

// hadRemote reports whether the store's project was last seen with this remote.
func (l Link) hadRemote(url string) bool {
	if l.Origin != "" || len(l.Clones) > 0 {
		return sameURL(l.Origin, url)
	}
	// Earlier releases noted it only as the store's own, followed by a space and any URL for pushes.
	return !l.Pool && sameURL(l.Applied[:max(0, strings.LastIndexByte(l.Applied, ' '))], url)
}

// inUse reports whether some clone names the store. One that has been renamed or copied
// may not have used it since, so the folders beside the last known one are looked at too.
func (l Link) inUse(storeDir string) bool {
	places := []string{l.Root}
	for _, c := range l.Clones {
		places = append(places, c.GitDir)
	}
	if l.Root != "" {
		beside, _ := os.ReadDir(filepath.Dir(l.Root))
		for _, entry := range beside {
			if dir := filepath.Join(filepath.Dir(l.Root), entry.Name()); fsutil.Exists(filepath.Join(dir, ".git")) {
				places = append(places, dir)
			}
		}
	}
	return slices.ContainsFunc(places, func(dir string) bool {
		p := projectUsing(dir, storeDir)
		return p != nil && borrowedStore(p) == ""
	})
}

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

// leaveBorrowedStore readies the store of a copy, which has named the store in first until now.
func (m *Memory) leaveBorrowedStore(ctx context.Context, first string) error {
	// The memory branch that the copy holds was fetched from the first project's remote.
	_, fetched := m.Project.Fetched(m.remoteName(), DefaultBranch)
	return errors.Join(
		m.changeLink(func(l *Link) { l.CopiedFrom = first }),
		m.changeTeamState(ctx, func(state *teamState, untold *news) {
			state.Fetched, untold.CopiedFrom = fetched, first
		}))
}

// copyAround returns the copied project through whose link dir leads into a store, or nil.
func copyAround(dir, storeDir string) *project.Project {
	abs, _ := filepath.Abs(dir) // keeps the links that the shell has followed
	for at := abs; at != filepath.Dir(at); at = filepath.Dir(at) {
		if filepath.Base(at) == project.StoreLink && fsutil.SameFile(at, storeDir) {
			if p := projectUsing(filepath.Dir(at), storeDir); p != nil && borrowedStore(p) != "" {
				return p
			}
		}
	}
	return nil
}
