package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/glob"
)

// Case tells whether the checkout's disk ignores case. It asks the disk, since
// core.ignoreCase is copied along with a checkout.
func (p *Project) Case() glob.Case { return glob.Case(fsutil.Exists(filepath.Join(p.Root, ".GIT"))) }

// RealPath resolves the symbolic links in as much of path as exists.
func RealPath(path string) string {
	rest := ""
	for at := filepath.Clean(path); ; at = filepath.Dir(at) {
		if resolved, err := filepath.EvalSymlinks(at); err == nil {
			return filepath.Join(resolved, rest)
		}
		if at == filepath.Dir(at) {
			return path
		}
		rest = filepath.Join(filepath.Base(at), rest)
	}
}

// Rel turns an absolute path inside any checkout of the clone into the slash
// path that rules and lessons use. The file need not exist.
func (p *Project) Rel(path string) (string, bool) {
	roots := p.Roots()
	if rel, ok := Innermost(roots, path); ok {
		return rel, true
	}
	return Innermost(roots, RealPath(path))
}

// Innermost returns path relative to the deepest of the roots that holds it,
// since worktrees may sit inside the main checkout.
func Innermost(roots []string, path string) (best string, found bool) {
	for _, root := range roots {
		if rel, ok := Within(root, path); ok && (!found || len(rel) < len(best)) {
			best, found = rel, true
		}
	}
	return best, found
}

// Within returns path relative to dir, with slashes, if it lies inside dir. Where
// the disk ignores case, path may spell dir in another.
func Within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	if err == nil && !filepath.IsLocal(rel) {
		if other := respelled(dir, path); other != path {
			rel, err = filepath.Rel(dir, other)
		}
	}
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}

// Same reports whether two paths without symbolic links name one folder.
func Same(a, b string) bool {
	rel, _ := Within(a, b)
	return rel == "."
}

// respelled starts path with dir if its start is another spelling of that folder.
// It looks at the disk only for names that differ in nothing but case.
func respelled(dir, path string) string {
	const separator = string(filepath.Separator)
	wanted, given := strings.Split(filepath.Clean(dir), separator), strings.Split(filepath.Clean(path), separator)
	if len(given) < len(wanted) {
		return path
	}
	for i, name := range wanted {
		if given[i] != name && !isOneName(strings.Join(wanted[:i], separator)+separator, name, given[i]) {
			return path
		}
	}
	return filepath.Join(dir, filepath.Join(given[len(wanted):]...))
}

// isOneName reports whether a folder takes two names for one entry. os.SameFile
// cannot tell: some file systems give each spelling a number of its own.
func isOneName(folder, a, b string) bool {
	if glob.IgnoreCase.Name(a) != glob.IgnoreCase.Name(b) || !fsutil.Exists(folder+a) || !fsutil.Exists(folder+b) {
		return false
	}
	entries, _ := os.ReadDir(folder)
	listed := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
	}
	return !listed(a) || !listed(b)
}
