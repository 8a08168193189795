package chats

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
)

// A folder is a working directory of some conversation. Its checkout is the
// same place with links resolved or, in a linked worktree, the main checkout.
// That is noted while the folder exists, so it outlives the worktree.
type folder struct {
	n              int64
	path, checkout string
}

// foldersIn returns the numbers of the known folders that lie in one of roots.
func (db *DB) foldersIn(roots []string) (numbers []int64, err error) {
	fields := func(f *folder) []any { return []any{&f.n, &f.path, &f.checkout} }
	all, err := collect(db, fields, `SELECT n, path, checkout FROM folders`)
	roots = spellings(roots)
	for _, f := range all {
		if f.in(roots) {
			numbers = append(numbers, f.n)
		}
	}
	return numbers, err
}

func (f folder) in(roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		if strings.HasPrefix(f.path, client.HashedDir) {
			return f.path == fmt.Sprintf("%s%x", client.HashedDir, sha256.Sum256([]byte(root)))
		}
		return under(f.path, root) || under(f.checkout, root)
	})
}

// under reports whether dir or one of its parents is root or matches it.
func under(dir, root string) bool {
	if dir == "" {
		return false
	}
	if runtime.GOOS == "windows" {
		dir, root = strings.ToLower(dir), strings.ToLower(root)
	}
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		if matched, _ := filepath.Match(root, dir); matched || dir == root {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// spellings returns each root as given and with links resolved, since clients
// record either.
func spellings(roots []string) (all []string) {
	for _, root := range roots {
		if root != "" {
			root = filepath.Clean(fsutil.ExpandHome(root))
			all = append(all, root, project.RealPath(root))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// checkoutOf returns the checkout of a [folder], or "" if the folder is gone.
func checkoutOf(path string) string {
	if !filepath.IsAbs(path) || !fsutil.Exists(path) {
		return ""
	}
	if p, err := project.Find(path); err == nil && p.MainRoot() != p.Root {
		return p.MainRoot()
	}
	return project.RealPath(path)
}
