package memory

import (
	"cmp"
	"slices"

	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/store"
)

// A project names its store in a file, which a copy of its folder has too. So the store
// lists the clones that it has seen, and serves another only while that has the same remote.

// A clone is one git directory that uses a store, as it was last seen.
type clone struct {
	GitDir string `json:"git_dir"`
	// FileID tells a moved or mounted folder from a copy; see [fsutil.FileID].
	FileID uint64 `json:"file_id"`
	// Chosen means that init --dir tied it to the store, which it keeps whatever its remote.
	Chosen bool `json:"chosen,omitempty"`
}

func cloneOf(p *project.Project) clone {
	return clone{GitDir: p.CommonDir, FileID: fsutil.FileID(p.CommonDir)}
}

// userAt returns the project in a folder if it names this store, or nil.
func userAt(dir, storeDir string) *project.Project {
	if dir == "" || !fsutil.Exists(dir) {
		return nil
	}
	if p, err := project.Find(dir); err == nil && p.StoreDir() == storeDir {
		return p
	}
	return nil
}

// other returns the clone if it is still in its place, still uses the store, and is not p.
func (c clone) other(p *project.Project, storeDir string) *project.Project {
	found := userAt(c.GitDir, storeDir)
	if found == nil || found.CommonDir == p.CommonDir || fsutil.SameFile(found.CommonDir, p.CommonDir) {
		return nil
	}
	return found
}

// place returns the position of p among the clones, or their number if it is none of them.
func (l link) place(p *project.Project, storeDir string) int {
	id := fsutil.FileID(p.CommonDir)
	// A snapshot has the numbers of its original, which is then still in its place.
	at := slices.IndexFunc(l.Clones, func(c clone) bool {
		return c.FileID == id && (c.GitDir == p.CommonDir || id != 0 && c.other(p, storeDir) == nil)
	})
	if at < 0 {
		return len(l.Clones)
	}
	return at
}

// senior returns the first clone that used the store before p and still does, or nil.
func (l link) senior(p *project.Project, storeDir string) *project.Project {
	seniors := l.Clones[:l.place(p, storeDir)]
	if len(l.Clones) == 0 {
		seniors = []clone{{GitDir: l.Root}}
	}
	for _, c := range seniors {
		if other := c.other(p, storeDir); other != nil {
			return other
		}
	}
	return nil
}

// serves reports whether a store that p names is p's own, and not that of the
// project from which p was copied. It starts no process.
func (l link) serves(p *project.Project, s *store.Store) bool {
	at := l.place(p, s.Dir())
	known := at < len(l.Clones)
	if known && (at == 0 || l.Clones[at].Chosen) {
		return true
	}
	if senior := l.senior(p, s.Dir()); senior != nil {
		// Earlier releases noted only who came last, which may be the copy. The user's yes tells.
		return haveSameRemote(senior, p) || len(l.Clones) == 0 && approves(s, p)
	}
	url, _ := p.Origin()
	return known || len(l.Clones) == 0 || sameURL(l.Origin, url)
}

// note records p as it is now. The store must serve it.
func (l *link) note(p *project.Project, s *store.Store) {
	senior, now := l.senior(p, s.Dir()), cloneOf(p)
	if senior != nil && !haveSameRemote(senior, p) && len(l.Clones) == 0 {
		senior = nil // that was the copy
	}
	if senior == nil {
		l.Root = p.MainRoot()
		l.Origin, _ = p.Origin()
	}
	if len(l.Clones) == 0 {
		// While the yes is for another remote, this may be a copy whose original has yet to come.
		if !l.Pool && !l.Apart && s.ApprovedRemote() != "" && !approves(s, p) {
			return
		}
		if senior != nil {
			l.Clones = []clone{cloneOf(senior)}
		}
	}
	l.Clones = slices.Clone(l.Clones)
	at := l.place(p, s.Dir())
	if at == len(l.Clones) {
		// A folder that was restored in its place, or whose file system has renumbered it.
		at = slices.IndexFunc(l.Clones, func(c clone) bool { return c.GitDir == now.GitDir })
	}
	if at < 0 {
		l.Clones = append(l.Clones, now)
		return
	}
	now.Chosen = l.Clones[at].Chosen
	l.Clones[at] = now
}

// approves reports whether the user has agreed to push the store to p's remote.
func approves(s *store.Store, p *project.Project) bool {
	url, pushURL := p.Origin()
	return url != "" && sameURL(s.ApprovedRemote(), cmp.Or(pushURL, url))
}

func haveSameRemote(a, b *project.Project) bool {
	aURL, aPush := a.Origin()
	bURL, bPush := b.Origin()
	return sameURL(aURL, bURL) && sameURL(cmp.Or(aPush, aURL), cmp.Or(bPush, bURL))
}

func sameURL(a, b string) bool {
	return a == b || store.Remote{URL: a}.SameRepository(store.Remote{URL: b})
}
