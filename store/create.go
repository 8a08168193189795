package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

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
	if len(entries) > 0 && !fsutil.Exists(s.Local()) && !fsutil.Exists(s.private.gitDir) && !s.beingCreated(entries) {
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
	if s.shared.tip() == "" && !fsutil.Exists(s.shared.reflogFile()) {
		// An empty list tells a new store from one that never kept a list.
		if err := fsutil.WriteJSON(s.Local(ownWritesFile), []string{}); err != nil {
			return nil, err
		}
	}
	for _, h := range s.histories() {
		if err := h.create(ctx, cmp.Or(objectFormat, "sha1")); err != nil {
			return nil, fmt.Errorf("create the store in %s: %w", dir, err)
		}
	}
	if err := s.shared.configure(ctx, plainGitSettings()...); err != nil {
		return nil, err
	}
	if err := fsutil.Replace(filepath.Join(s.shared.gitDir, "info", "attributes"), []byte(attributes), 0o644); err != nil {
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
	return len(entries) == 1 && entries[0].Name() == ".git" && entries[0].IsDir() && !fsutil.Exists(filepath.Join(s.shared.gitDir, "HEAD"))
}

// create gives every store the same first commit, so that stores which were
// made apart still share an ancestor and merge with plain git.
func (h *history) create(ctx context.Context, objectFormat string) error {
	if err := h.recoverTip(ctx); err != nil || h.tip() != "" {
		return err
	}
	// Newer versions of git run the user's global reference-transaction hook here.
	args := []string{"-c", "core.hooksPath=" + os.DevNull, "init", "-q", "--template=", "--initial-branch=gitmem", "--object-format=" + objectFormat}
	if h.private {
		args = append(args, "--bare", h.gitDir)
	}
	// Hooks read refs as files.
	if _, err := (git.Runner{Dir: h.git.Dir, Env: []string{"GIT_DEFAULT_REF_FORMAT=files"}}).Run(ctx, nil, args...); err != nil {
		return err
	}
	if err := h.configure(ctx, git.Setting{Key: "core.logAllRefUpdates", Value: "true"}); err != nil {
		return err
	}
	p := newPack(sha1Format)
	if objectFormat == "sha256" {
		p = newPack(sha256Format)
	}
	top, err := h.editTree(p, "", map[string]string{formatFile: p.add(blobObject, []byte(strconv.Itoa(format)+"\n"))})
	if err != nil {
		return err
	}
	const founder = "gitmem <gitmem@localhost> 946684800 +0000"
	root := p.add(commitObject, fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %s\n\n%s",
		top, founder, founder, signature{client: "gitmem", change: "0"}.message("Start the memory")))
	if err := p.store(ctx, h); err != nil {
		return err
	}
	return h.setTip(ctx, root)
}
