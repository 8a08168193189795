package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// branchRef is the one branch of each history.
const branchRef = "refs/heads/gitmem"

// A history is one of the store's two repositories.
type history struct {
	gitDir  string
	private bool
	git     git.Runner
	objects *objectPool

	treesMu sync.Mutex
	trees   map[string]tree
}

func newHistory(dir, gitDir string, private, unattended bool) *history {
	runner := git.Runner{Dir: dir, GitDir: gitDir, Unattended: unattended, Config: []git.Setting{
		// By default git syncs neither loose objects nor refs to disk.
		{Key: "core.fsync", Value: "committed,reference"},
		{Key: "core.fsmonitor", Value: "false"},
		{Key: "core.longpaths", Value: "true"}, // on Windows, an id alone may be longer than a path
		{Key: "maintenance.auto", Value: "false"},
		{Key: "gc.reflogExpire", Value: "never"},
		// The store's hooks are for plain git, and the user's are for code.
		{Key: "core.hooksPath", Value: os.DevNull},
	}}
	if !private {
		runner = runner.With("GIT_WORK_TREE=" + dir)
	}
	objects := &objectPool{gitDir: gitDir, git: runner.Objects(context.Background())}
	return &history{gitDir: gitDir, private: private, git: runner, objects: objects}
}

// run runs a git command whose output does not matter.
func (h *history) run(ctx context.Context, args ...string) error {
	_, err := h.git.Run(ctx, nil, args...)
	return err
}

func (h *history) tip() string { return git.ReadRef(h.gitDir, branchRef) }

// has reports whether commit is the full name of a commit that can be read.
func (h *history) has(commit string) bool {
	if !git.IsHash(commit) {
		return false
	}
	_, err := h.tree(commit)
	return err == nil
}

// forget drops what has been read, before objects are deleted.
func (h *history) forget() {
	h.objects.close()
	h.treesMu.Lock()
	defer h.treesMu.Unlock()
	h.trees = nil
}

// root returns the first commit that tip descends from.
func (h *history) root(ctx context.Context, tip string) (string, error) {
	roots, err := h.git.Text(ctx, "rev-list", "--max-parents=0", "--first-parent", tip)
	root, _, _ := strings.Cut(roots, "\n")
	return root, err
}

// zeroLike returns the hash that stands for no object, in the repository that has this one.
func zeroLike(hash string) string { return strings.Repeat("0", len(hash)) }

func (h *history) reflogFile() string { return filepath.Join(h.gitDir, "logs", branchRef) }

// recoverTip puts a lost or damaged branch back where its reflog last saw it,
// so that a lost ref does not become an empty memory.
func (h *history) recoverTip(ctx context.Context) error {
	if h.tip() != "" {
		return nil
	}
	for _, entry := range slices.Backward(git.ReadReflog(h.gitDir, branchRef)) {
		if h.has(entry.New) {
			return h.setTip(ctx, entry.New)
		}
	}
	return nil
}

// setTip makes the branch, where there is none that can be read.
func (h *history) setTip(ctx context.Context, commit string) error {
	if !h.private {
		if err := h.run(ctx, "read-tree", commit); err != nil {
			return err
		}
	}
	// git refuses to update a ref that it cannot read.
	if err := fsutil.Remove(filepath.Join(h.gitDir, branchRef)); err != nil {
		return err
	}
	return h.run(ctx, "update-ref", branchRef, commit)
}

// restartReflog leaves one entry, for the tip. git's own expiry would drop that
// entry after a rewrite, because it also names the commit before.
func (h *history) restartReflog() error {
	tip := h.tip()
	entry := fmt.Sprintf("%s %s gitmem <gitmem@localhost> %d +0000\tgitmem\n", zeroLike(tip), tip, time.Now().Unix())
	return fsutil.ReplaceDurably(h.reflogFile(), []byte(entry), 0o644)
}
