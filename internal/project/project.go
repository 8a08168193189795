// Package project reads the user's code repository. It never changes the
// project's index, HEAD, branches or hooks.
//
// Call [Find]. A method that takes no context starts no process, so hooks can call
// it. What is not particular to a project is asked through [Project.Git].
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
	has := func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) }
	return has("HEAD") && has("objects") && has("refs")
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

// Superproject returns the repository of which p is a submodule, or nil.
func (p *Project) Superproject() *Project {
	outer, err := Find(filepath.Dir(p.Root))
	if err != nil || p.CommonDir == outer.CommonDir {
		return nil
	}
	if !strings.HasPrefix(p.GitDir, outer.CommonDir+string(filepath.Separator)) {
		return nil // it only lies inside the other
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

// Git returns a runner for reading the repository.
func (p *Project) Git() git.Runner { return git.Runner{Dir: p.Root} }

// Shallow reports whether the clone lacks the start of its history.
func (p *Project) Shallow() bool { return fsutil.Exists(filepath.Join(p.CommonDir, "shallow")) }

// Partial reports whether the clone was made with a filter, and so lacks trees or blobs.
func (p *Project) Partial() bool {
	packs, _ := os.ReadDir(filepath.Join(p.CommonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return filepath.Ext(pack.Name()) == ".promisor" })
}
