// Package project reads the user's code repository. It never changes the
// project's index, HEAD, branches or hooks.
//
// Find and the methods in this file start no process, so hooks can call them.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/glob"
)

// ErrNotFound means that a folder is not inside a git repository.
var ErrNotFound = errors.New("not inside a git repository")

// A Project is one checkout of the user's code. All paths are absolute, with
// symbolic links resolved.
type Project struct {
	Root      string // top of this worktree; the git directory itself if Bare
	GitDir    string
	CommonDir string // shared by all worktrees of the clone
	Bare      bool
}

// Find returns the repository that holds dir.
func Find(dir string) (*Project, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for at := RealPath(abs); ; at = filepath.Dir(at) {
		if p := At(at); p != nil {
			return p, nil
		}
		if filepath.Base(at) != ".git" && isGitDir(at) {
			return &Project{Root: at, GitDir: at, CommonDir: at, Bare: true}, nil
		}
		if at == filepath.Dir(at) {
			return nil, fmt.Errorf("%s: %w", abs, ErrNotFound)
		}
	}
}

// At returns the checkout whose top is dir, or nil. dir has no symbolic links.
func At(dir string) *Project {
	gitDir := gitDirOf(dir)
	if gitDir == "" {
		return nil
	}
	return &Project{Root: dir, GitDir: gitDir, CommonDir: commonDirOf(gitDir)}
}

// Case tells whether the checkout's disk ignores case. It asks the disk, since
// core.ignoreCase is copied along with a checkout.
func (p *Project) Case() glob.Case { return glob.Case(fsutil.Exists(filepath.Join(p.Root, ".GIT"))) }

func gitDirOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return ""
	}
	if info.IsDir() {
		if !fsutil.Exists(filepath.Join(dotGit, "HEAD")) {
			return ""
		}
		return RealPath(dotGit)
	}
	return readPointer(dotGit, "gitdir: ")
}

func commonDirOf(gitDir string) string {
	if common := readPointer(filepath.Join(gitDir, "commondir"), ""); common != "" {
		return common
	}
	return gitDir
}

func isGitDir(dir string) bool {
	return fsutil.Exists(filepath.Join(dir, "HEAD")) && fsutil.Exists(filepath.Join(dir, "objects")) && fsutil.Exists(filepath.Join(dir, "refs"))
}

// readPointer reads a file that holds one path, relative to its own folder.
func readPointer(file, prefix string) string {
	data, _ := fsutil.ReadTracked(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return RealPath(target)
}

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

// Superproject returns the repository of which p is a submodule, or nil.
func (p *Project) Superproject() *Project {
	outer, err := Find(filepath.Dir(p.Root))
	if err != nil || !strings.HasPrefix(p.GitDir, outer.CommonDir+string(filepath.Separator)) || p.CommonDir == outer.CommonDir {
		return nil
	}
	return outer
}

// MainRoot returns the main checkout, or p.Root for a bare clone, which has none.
func (p *Project) MainRoot() string {
	if filepath.Base(p.CommonDir) == ".git" {
		return filepath.Dir(p.CommonDir)
	}
	return p.Root
}

// Roots lists the clone's checkouts, this one first.
func (p *Project) Roots() []string {
	roots := []string{p.Root}
	if main := p.MainRoot(); main != p.Root {
		roots = append(roots, main)
	}
	worktrees, _ := os.ReadDir(filepath.Join(p.CommonDir, "worktrees"))
	for _, w := range worktrees {
		dotGit := readPointer(filepath.Join(p.CommonDir, "worktrees", w.Name(), "gitdir"), "")
		if root := filepath.Dir(dotGit); dotGit != "" && root != p.Root {
			roots = append(roots, root)
		}
	}
	return roots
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
		rel, err = filepath.Rel(dir, respelled(dir, path))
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

// Branch returns the checked-out branch, or "" if it cannot be read from files.
func (p *Project) Branch() string {
	// A reftable repository keeps this placeholder in HEAD.
	if name := strings.TrimPrefix(git.HeadRef(p.GitDir), "refs/heads/"); name != ".invalid" {
		return name
	}
	return ""
}

// Names lists what the project may be called: the last part of its remote's
// URL, which is the same on every clone, and its folder's name.
func (p *Project) Names() []string {
	var names []string
	for _, url := range p.remotesInFile()["origin"]["url"] {
		names = append(names, repositoryName(url))
	}
	folder := p.MainRoot()
	if base := filepath.Base(p.CommonDir); base != ".git" && !strings.HasPrefix(base, ".") {
		folder = p.CommonDir // a bare clone's worktrees have names of their own
	}
	return append(names, repositoryName(folder))
}

func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(url), "/"), "/.git")
	return strings.TrimSuffix(url[strings.LastIndexAny(url, "/:")+1:], ".git")
}
