package chats

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
)

// A folder is a working directory of some conversation. Its checkout is the
// same place with links resolved or, in a linked worktree, the main checkout.
// That is noted while the folder exists, so it outlives the worktree.
type folder struct {
	n              int64
	path, checkout string
}

func loadFolders(q querier) ([]folder, error) {
	return collect(q, func(f *folder) []any { return []any{&f.n, &f.path, &f.checkout} },
		`SELECT n, path, checkout FROM folders`)
}

// foldersIn returns the numbers of the folders that lie in one of roots.
func foldersIn(all []folder, roots []string) []int64 {
	numbers := []int64{}
	for _, f := range all {
		if f.in(roots) {
			numbers = append(numbers, f.n)
		}
	}
	return numbers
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
func spellings(roots []string) []string {
	var all []string
	for _, root := range roots {
		if root == "" {
			continue
		}
		if home, err := os.UserHomeDir(); err == nil && (root == "~" || strings.HasPrefix(root, "~/")) {
			root = home + root[1:]
		}
		all = append(all, filepath.Clean(root))
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			all = append(all, resolved)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func checkoutOf(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	for dir := resolved; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if _, err := os.Stat(dotGit); err != nil {
			continue
		}
		data, _ := fsutil.ReadTracked(dotGit) // a folder in a main checkout
		gitDir := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
		if main, _, ok := strings.Cut(filepath.ToSlash(gitDir), "/.git/worktrees/"); ok {
			if !filepath.IsAbs(main) {
				main = filepath.Join(dir, main)
			}
			return filepath.Clean(main)
		}
		break
	}
	return resolved
}
