package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// Create makes a store in dir, which must be empty or missing, or completes and
// opens the one that is there. objectFormat is "sha1" or "sha256", and must be
// that of the remote it will sync with.
func Create(ctx context.Context, dir, objectFormat string, opts Options) (*Store, error) {
	s := newStore(dir, opts)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	isStore := fsutil.Exists(string(s.local)) || fsutil.Exists(s.private.gitDir) || s.beingCreated(entries)
	if len(entries) > 0 && !isStore {
		return nil, fmt.Errorf("%s is neither empty nor a gitmem store", dir)
	}
	if _, err := Open(dir, opts); err != nil && !errors.Is(err, ErrNotStore) {
		return nil, err
	}
	// This makes the folder too, for this user alone: it will hold private lessons.
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, h := range s.histories() {
		if err := s.createHistory(ctx, h, cmp.Or(objectFormat, "sha1")); err != nil {
			return nil, fmt.Errorf("create the store in %s: %w", dir, err)
		}
	}
	if err := s.preparePlainGit(ctx); err != nil {
		return nil, err
	}
	head, err := s.settle(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.writeExclude(head); err != nil {
		return nil, err
	}
	return s, os.MkdirAll(filepath.Join(dir, lessonsDir), 0o755)
}

// beingCreated reports whether the folder holds only a .git that is not yet a
// repository, as it does for an instant while another process creates the store.
func (s *Store) beingCreated(entries []fs.DirEntry) bool {
	return len(entries) == 1 && entries[0].Name() == ".git" && entries[0].IsDir() &&
		!fsutil.Exists(filepath.Join(s.shared.gitDir, "HEAD"))
}

// createHistory gives every store the same first commit, unless the user signs commits.
// Stores with different ones merge as if their base were empty.
func (s *Store) createHistory(ctx context.Context, h *history, objectFormat string) error {
	if err := h.recoverTip(ctx); err != nil || h.tip() != "" {
		return err
	}
	args := []string{"init", "-q", "--template=", "--initial-branch=gitmem", "--object-format=" + objectFormat}
	if h.private {
		args = append(args, "--bare", h.gitDir)
	}
	// Hooks read refs as files. Newer versions of git would run the user's reference-transaction hook.
	runner := git.Runner{Dir: s.dir}.With("GIT_DEFAULT_REF_FORMAT=files").WithConfig("core.hooksPath", os.DevNull)
	if _, err := runner.Run(ctx, nil, args...); err != nil {
		return err
	}
	if err := h.configure(ctx, git.Setting{Key: "core.logAllRefUpdates", Value: "true"}); err != nil {
		return err
	}
	if objectFormat == "sha256" {
		s.anyCommit.Store(new(strings.Repeat("00", sha256.Size)))
	}
	b := s.newBatch(h)
	first := b.add(pendingCommit{
		files:   map[string]string{formatFile: b.blob(fmt.Appendln(nil, format))},
		message: trailers{client: "gitmem", change: "0"}.message("Start the memory"),
		author:  person{"gitmem", defaultEmail, "@946684800 +0000"},
	})
	if err := b.run(ctx); err != nil {
		return err
	}
	return h.setTip(ctx, b.hashOf(first))
}
