package memory

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// A project names its store in a file, which a copy of its folder has too. So the store
// lists the clones that it has seen, and serves another only while that has the same remote.

// A Link is what a store remembers of the project that it serves.
type Link struct {
	Root    string    `json:"root"`
	Origin  string    `json:"origin,omitempty"`  // the URL of that checkout's remote
	Created time.Time `json:"created,omitzero"`  // when init was first run
	Pool    bool      `json:"pool,omitempty"`    // other projects may share the remote
	Apart   bool      `json:"apart,omitempty"`   // the team keeps its memory out of the code's remote
	Applied string    `json:"applied,omitempty"` // the remote that the settings last asked for
	// Remote is the name of the project's remote that was chosen for the memory, if one was.
	Remote string `json:"remote,omitempty"`
	// FormerRoots are the folders that the project has been moved from.
	FormerRoots []string `json:"former_roots,omitempty"`
	// Guest means that [Library.OpenAsGuest] made the store, and init has not been run since.
	Guest bool `json:"guest,omitempty"`
	// Clones use the store, the earliest first. Earlier releases kept only Root.
	Clones []clone `json:"clones,omitempty"`
	// CopiedFrom is the store of the project that this one is a copy of. A session
	// that began before the copy had its own may still try to write there.
	CopiedFrom string `json:"copied_from,omitempty"`
}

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

// Link returns the store's record of its project. Before init it is empty.
func (lib *Library) Link() Link { return local.Load[Link](lib.local, local.Link) }

func readLink(s *store.Store) Link { return local.Load[Link](s.Local(), local.Link) }

func (m *Memory) changeLink(change func(*Link)) error {
	old := readLink(m.Store)
	changed := old
	change(&changed)
	if reflect.DeepEqual(changed, old) {
		return nil
	}
	return m.local.Save(local.Link, changed)
}

// NoteProject records where the project is now and what its remote is. That serves
// commands run inside the store, and tells the project from its copies and later clones.
func (m *Memory) NoteProject() error {
	if m.Project == nil {
		return nil
	}
	return errors.Join(listStore(m.Store.Dir()), m.changeLink(func(l *Link) {
		l.note(m.Project, m.Store)
		if l.Created.IsZero() {
			l.Created = time.Now()
		}
	}))
}

// note records p as it is now. The store must serve it.
func (l *Link) note(p *project.Project, s *store.Store) {
	earlier, now := l.earlierClone(p, s.Dir()), cloneOf(p)
	if earlier != nil && !haveSameRemote(earlier, p) && len(l.Clones) == 0 {
		earlier = nil // the root that an earlier release noted was the copy
	}
	if earlier == nil {
		if l.Root != "" && l.Root != p.MainRoot() && !slices.Contains(l.FormerRoots, l.Root) {
			l.FormerRoots = append(slices.Clone(l.FormerRoots), l.Root)
		}
		l.Root = p.MainRoot()
		l.Origin, _ = p.Origin()
	}
	if len(l.Clones) == 0 {
		// If pushes were approved for another remote, p may be a copy whose original has not opened the store yet.
		if !l.Pool && !l.Apart && s.ApprovedRemote() != "" && !approves(s, p) {
			return
		}
		if earlier != nil {
			l.Clones = []clone{cloneOf(earlier)}
		}
	}
	l.Clones = slices.Clone(l.Clones)
	at := l.position(p, s.Dir())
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

// FoldersOf lists where a project's conversations may have been held: its checkouts, and the
// folders that it has been moved from, unless another repository has taken their place.
func FoldersOf(p *project.Project) []string {
	folders := p.Roots()
	dir := p.StoreDir()
	s, err := store.Open(dir, store.Options{})
	if dir == "" || err != nil {
		return folders
	}
	defer s.Close()
	if l := readLink(s); l.serves(p, s) {
		for _, root := range append(l.FormerRoots, l.Root) {
			if root != "" && project.At(root) == nil {
				folders = append(folders, root)
			}
		}
	}
	return folders
}

// addClone makes the store serve the project. It comes before the project names the store,
// or another process could take the project for a copy.
func (m *Memory) addClone(chosen bool) error {
	p, dir := m.Project, m.Store.Dir()
	return m.changeLink(func(l *Link) {
		l.Guest = false
		if p.StoreDir() == dir && !chosen {
			return
		}
		clones := slices.Clone(l.Clones)
		if earlier := l.earlierClone(p, dir); earlier != nil && len(clones) == 0 {
			clones = []clone{cloneOf(earlier)}
		} else if !chosen {
			clones = nil // the store is new, or its clones are gone
		}
		l.Clones = clones
		at := l.position(p, dir)
		if at == len(clones) {
			l.Clones = append(clones, cloneOf(p))
		}
		l.Clones[at].Chosen = chosen
	})
}

// serves reports whether a store that p names is p's own, and not that of the
// project from which p was copied. It starts no process.
func (l Link) serves(p *project.Project, s *store.Store) bool {
	at := l.position(p, s.Dir())
	known := at < len(l.Clones)
	if known && (at == 0 || l.Clones[at].Chosen) {
		return true
	}
	if earlier := l.earlierClone(p, s.Dir()); earlier != nil {
		// Earlier releases noted only who came last, which may be the copy.
		// The original is the one whose remote the user approved.
		return haveSameRemote(earlier, p) || len(l.Clones) == 0 && approves(s, p)
	}
	url, _ := p.Origin()
	return known || len(l.Clones) == 0 || sameURL(l.Origin, url)
}

// position returns the position of p among the clones, or their number if it is none of them.
func (l Link) position(p *project.Project, storeDir string) int {
	id := fsutil.FileID(p.CommonDir)
	// A file system's snapshot has the file ids of its original. Unlike a move, it leaves that in its place.
	at := slices.IndexFunc(l.Clones, func(c clone) bool {
		return c.FileID == id && (c.GitDir == p.CommonDir || id != 0 && c.stillUsing(p, storeDir) == nil)
	})
	if at < 0 {
		return len(l.Clones)
	}
	return at
}

// earlierClone returns the first clone that used the store before p and still does, or nil.
func (l Link) earlierClone(p *project.Project, storeDir string) *project.Project {
	before := l.Clones[:l.position(p, storeDir)]
	if len(l.Clones) == 0 {
		before = []clone{{GitDir: l.Root}}
	}
	for _, c := range before {
		if other := c.stillUsing(p, storeDir); other != nil {
			return other
		}
	}
	return nil
}

// stillUsing returns the clone if it is still in its place, still uses the store, and is not p.
func (c clone) stillUsing(p *project.Project, storeDir string) *project.Project {
	found := projectUsing(c.GitDir, storeDir)
	if found == nil || found.CommonDir == p.CommonDir || fsutil.SameFile(found.CommonDir, p.CommonDir) {
		return nil
	}
	return found
}

// projectUsing returns the project in a folder if it names this store, or nil.
func projectUsing(dir, storeDir string) *project.Project {
	if dir == "" || !fsutil.Exists(dir) {
		return nil
	}
	if p, err := project.Find(dir); err == nil && p.StoreDir() == storeDir {
		return p
	}
	return nil
}

// projectOf returns the project that a store serves, or nil.
func projectOf(s *store.Store) *project.Project {
	l := readLink(s)
	if p := projectUsing(l.Root, s.Dir()); p != nil && l.serves(p, s) {
		return p
	}
	return nil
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
