package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// git treats a large file as binary, since comparing its lines would take many
// times its size in memory.
func (p *Project) git() git.Runner {
	large := git.Setting{Key: "core.bigfilethreshold", Value: strconv.Itoa(fsutil.MaxTracked)}
	return git.Runner{Dir: p.Root, Config: []git.Setting{large}}
}

// Head returns the checked-out commit, or "" before the first one. Only a
// reftable repository needs a process for it.
func (p *Project) Head(ctx context.Context) string {
	if fsutil.Exists(filepath.Join(p.CommonDir, "reftable")) {
		hash, _ := p.commitOf(ctx, "HEAD")
		return hash
	}
	return p.HeadInFiles()
}

// Shallow reports whether the clone lacks the start of its history.
func (p *Project) Shallow() bool { return fsutil.Exists(filepath.Join(p.CommonDir, "shallow")) }

// Partial reports whether the clone was made with a filter, and so lacks trees or blobs.
func (p *Project) Partial() bool {
	packs, _ := os.ReadDir(filepath.Join(p.CommonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return filepath.Ext(pack.Name()) == ".promisor" })
}

// ObjectFormat returns "sha1" or "sha256".
func (p *Project) ObjectFormat(ctx context.Context) (string, error) {
	return p.git().Text(ctx, "rev-parse", "--show-object-format")
}

// offline keeps a partial clone from fetching what it lacks.
func (p *Project) offline() git.Runner {
	runner := p.git().With("GIT_NO_LAZY_FETCH=1")
	runner.Unattended = true
	return runner
}

// Offline returns a context under which git fetches nothing, not even what a
// partial clone lacks. A question that needs such objects fails.
func Offline(ctx context.Context) context.Context { return git.Offline(ctx) }

// HeadInFiles is [Project.Head] without a process, and so "" in a reftable repository.
func (p *Project) HeadInFiles() string {
	if ref := git.HeadRef(p.GitDir); ref != "" {
		return git.ReadRef(p.CommonDir, ref)
	}
	return git.ReadRef(p.GitDir, "HEAD")
}

func (p *Project) commitOf(ctx context.Context, revision string) (hash string, ok bool) {
	hash, err := p.git().Text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	return hash, err == nil
}

func errNoCommit(revision string) error {
	return fmt.Errorf("%q is not a commit here; if it is a branch of the remote, fetch it first", revision)
}
