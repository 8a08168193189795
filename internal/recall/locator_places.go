package recall

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// A place is a checkout with rules or lessons, and what a call does there.
type place struct {
	Elsewhere
	// ofSession is set for the session's own checkout. Its rules hold for every
	// command, and for the files in all the worktrees of its clone.
	ofSession bool

	roots          []string // nil until needed
	reads, changes *sieve   // likewise
	listed         map[listedFile]bool
}

// A location is where a file lies: its path in each project around it, or else its path in the store.
type location struct {
	paths   []placePath
	inStore string
}

// A placePath is a path within a place.
type placePath struct {
	place *place
	path  string // from its top, with slashes
}

func (loc location) child(base string) location {
	if loc.inStore != "" {
		return location{inStore: path.Join(loc.inStore, base)}
	}
	child := location{paths: make([]placePath, len(loc.paths))}
	for i, in := range loc.paths {
		child.paths[i] = placePath{in.place, base}
		if in.path != "." {
			child.paths[i].path = in.path + "/" + base
		}
	}
	return child
}

// locateFile is [Locator.locate], but resolves a plain file's folder only once for all the files in it.
func (l *Locator) locateFile(file string) location {
	if info, err := os.Lstat(file); err == nil && info.Mode()&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) != 0 {
		return l.locate(file)
	}
	return l.locate(filepath.Dir(file)).child(filepath.Base(file))
}

// locate finds an absolute path, which need not exist, in the store or in the projects.
func (l *Locator) locate(file string) (loc location) {
	loc, known := l.locations[file]
	if known || l.home.Library.Project == nil {
		return loc
	}
	defer func() { l.locations[file] = loc }()
	resolved := project.RealPath(file)
	if inStore, ok := l.home.Library.StorePath(resolved); ok {
		return location{inStore: inStore}
	}
	add := func(p *place, roots []string, file string) {
		if rel, ok := project.Innermost(roots, file); ok && !slices.Contains(loc.paths, placePath{p, rel}) {
			loc.paths = append(loc.paths, placePath{p, rel})
		}
	}
	// A file reached through a link goes by both names.
	for _, file := range slices.Compact([]string{file, resolved}) {
		for _, p := range l.places {
			if p.ofSession {
				add(p, l.homeRoots(), file)
			}
		}
		for _, c := range l.checkoutsAround(file) {
			add(c.place, []string{c.top}, file)
		}
	}
	return loc
}

func (l *Locator) homeRoots() []string {
	if l.home.roots == nil {
		l.home.roots = l.home.Library.Project.Roots()
	}
	return l.home.roots
}

// A checkout is a place, with its top as some path spells it.
type checkout struct {
	top   string
	place *place
}

// checkoutsAround returns the places, other than the session's own, that a path lies in.
// One that is around the session's too, as a home folder kept in git is, does not
// reach into the repositories inside it.
func (l *Locator) checkoutsAround(dir string) (around []checkout) {
	homeRoot := l.home.Library.Root()
	around, known := l.around[dir]
	if known || project.Same(homeRoot, dir) {
		return around
	}
	if parent := filepath.Dir(dir); parent != dir {
		around = l.checkoutsAround(parent)
	}
	if project.At(dir) != nil {
		around = slices.DeleteFunc(slices.Clone(around), func(c checkout) bool {
			_, holdsHome := project.Within(c.place.Library.Root(), homeRoot)
			return holdsHome
		})
		if p := l.placeAt(project.RealPath(dir)); p != nil {
			around = append(around, checkout{dir, p})
		}
	}
	l.around[dir] = around
	return around
}

// placeAt returns the place whose top is root, or nil if that checkout has no rules or lessons.
func (l *Locator) placeAt(root string) *place {
	for _, p := range l.places {
		if project.Same(p.Library.Root(), root) {
			return p
		}
	}
	var lib *memory.Library
	if p := project.At(root); p != nil {
		lib = l.home.Library.Neighbour(p)
	}
	if lib == nil {
		return nil
	}
	return l.addPlace(lib)
}

// mayAskGit reports whether a checkout is the user's own. git obeys a repository's
// configuration, and a stranger's must not run anything for a call that has only been proposed.
func (l *Locator) mayAskGit(p *project.Project) bool {
	home := l.home.Library
	// The git folders of its worktrees and submodules lie in a clone's own.
	if _, inside := project.Within(home.Project.CommonDir, p.CommonDir); inside && !l.visiting {
		return true
	}
	lib := home.Neighbour(p)
	return lib != nil && lib.Initialized()
}

func (l *Locator) addPlace(lib *memory.Library) *place {
	p := &place{Elsewhere: Elsewhere{Library: lib}, listed: map[listedFile]bool{}}
	l.places = append(l.places, p)
	return p
}
