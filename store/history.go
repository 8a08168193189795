package store

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"gitmem/internal/git"
)

// A history is one of the store's two repositories.
type history struct {
	gitDir  string
	private bool
	git     git.Runner
	objects *objectPool

	// wantsFilters is set once a question has been slow for lack of path filters.
	wantsFilters atomic.Bool

	treesMu sync.Mutex
	trees   map[string]tree
}

func newHistory(dir, gitDir string, private, unattended bool) *history {
	runner := git.Runner{Dir: dir, GitDir: gitDir, Unattended: unattended, Config: []git.Setting{
		// By default git syncs neither loose objects nor refs to disk.
		{Key: "core.fsync", Value: "committed,reference"},
		{Key: "core.fsmonitor", Value: "false"},
		{Key: "maintenance.auto", Value: "false"},
		{Key: "gc.reflogExpire", Value: "never"},
		// The store's hooks are for plain git, and the user's are for code.
		{Key: "core.hooksPath", Value: os.DevNull},
		{Key: "log.showSignature", Value: "false"},
	}}
	if !private {
		runner = runner.With("GIT_WORK_TREE=" + dir)
	}
	return &history{gitDir: gitDir, private: private, git: runner, objects: &objectPool{gitDir: gitDir, git: runner}}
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

// mergeBase returns "" for commits that share no history.
func (h *history) mergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := h.git.Text(ctx, "merge-base", a, b)
	if git.Exited(err, 1) {
		return "", nil
	}
	return base, err
}

// root returns the first commit that tip descends from.
func (h *history) root(ctx context.Context, tip string) (string, error) {
	roots, err := h.git.Text(ctx, "rev-list", "--max-parents=0", "--first-parent", tip)
	root, _, _ := strings.Cut(roots, "\n")
	return root, err
}

// resolve returns the full name of an object of the given kind, or "".
func (h *history) resolve(ctx context.Context, name, kind string) string {
	full, _ := h.git.Text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", name+"^{"+kind+"}")
	return full
}

// An objectFormat is a repository's hash function, told by the length of its names.
type objectFormat int

const (
	sha1Format   objectFormat = sha1.Size
	sha256Format objectFormat = sha256.Size
)

func formatOf(objectName string) objectFormat { return objectFormat(len(objectName) / 2) }

func (f objectFormat) newHash() hash.Hash {
	if f == sha256Format {
		return sha256.New()
	}
	return sha1.New()
}

func (f objectFormat) name(kind string, data []byte) string {
	sum := f.newHash()
	fmt.Fprintf(sum, "%s %d\x00", kind, len(data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

func (f objectFormat) blob(data []byte) string { return f.name("blob", data) }

func (f objectFormat) zero() string { return strings.Repeat("00", int(f)) }
