package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

// checkout brings the folder from one revision to another. It replaces a file only if that
// is missing, or holds one of the two versions or the one in seen. Any other is left behind.
func (s *Store) checkout(from, to Revision, seen map[string]string) error {
	changes, err := s.Diff(from, to)
	if err != nil {
		return err
	}
	changed := newVersions(changes)
	for path := range seen {
		if _, listed := changed[path]; !listed { // a file that goes back to its committed content
			file, err := s.Lookup(to, path)
			if err != nil {
				return err
			}
			changes = append(changes, Change{Path: path, Old: file.Blob, New: file.Blob})
		}
	}
	// Deletions go first, since a file may take the name of a folder.
	slices.SortStableFunc(changes, func(a, b Change) int { return len(a.New) - len(b.New) })
	behind := s.behind()
	var written []string
	for _, c := range changes {
		expected, known := seen[c.Path]
		if known {
			delete(behind, c.Path)
		}
		if known && expected == c.New {
			continue
		}
		err := s.checkoutFile(c.Path, c.New, func() bool {
			onDisk, err := s.diskBlob(c.Path)
			isEmptyCore := c.Path == CorePath && onDisk == s.Hash(nil) // see EnsureCore
			return err == nil && (isEmptyCore || slices.Contains([]string{"", c.Old, c.New, expected}, onDisk))
		})
		switch _, already := behind[c.Path]; {
		case err == nil:
			delete(behind, c.Path)
			written = append(written, s.onDisk(c.Path))
		case !errors.Is(err, fsutil.ErrChanged):
			return err
		case !already:
			behind[c.Path] = c.Old
		}
	}
	if err := fsutil.Sync(written); err != nil {
		return err
	}
	return s.saveBehind(behind)
}

// checkoutFile gives fsutil.ErrChanged for a file that is not replaceable.
func (s *Store) checkoutFile(name, blob string, replaceable func() bool) error {
	file, err := s.diskPath(name)
	if err != nil || !replaceable() {
		return fsutil.ErrChanged
	}
	data, err := s.Blob(blob)
	// A version that is too large to read is left out of the folder. Failing
	// instead would let a remote stop every later write.
	if blob == "" || errors.Is(err, git.ErrTooLarge) {
		if err := fsutil.Remove(file); err != nil {
			return err
		}
		// Remove the folders that this leaves empty. os.Remove fails on any other.
		for dir := path.Dir(name); dir != "." && dir+"/" != lessonsDir && os.Remove(s.onDisk(dir)) == nil; {
			dir = path.Dir(dir)
		}
		return nil
	}
	if err == nil {
		err = fsutil.ReplaceIf(file, data, 0o644, replaceable)
	}
	// This file system may refuse a name that a teammate's allows. Trying again would not help.
	for _, refusal := range []error{syscall.EINVAL, syscall.EILSEQ, syscall.ENAMETOOLONG, syscall.ENOENT} {
		if errors.Is(err, refusal) {
			return fsutil.ErrChanged
		}
	}
	return err
}

// behind maps each edited file that a checkout had to leave alone to the
// version that its edits started from. It is never nil.
func (s *Store) behind() map[string]string {
	if behind := local.Load[map[string]string](s.local, local.Behind); behind != nil {
		return behind
	}
	return map[string]string{}
}

func (s *Store) saveBehind(behind map[string]string) error {
	switch {
	case len(behind) == 0:
		return s.local.Remove(local.Behind)
	case maps.Equal(behind, s.behind()):
		return nil
	}
	return s.local.Save(local.Behind, behind)
}

// EnsureCore makes an empty file at [CorePath] if there is none. Claude Code would
// otherwise fill it with every description in the folder, sensitive ones too.
// The empty file is not committed.
func (s *Store) EnsureCore() error {
	if s.exists(CorePath) || !s.exists(lessonsDir) {
		return nil
	}
	// A committed core that is missing is for the next capture to deal with.
	if blob, err := s.private.blobAt(s.private.tip(), CorePath); err != nil || blob != "" {
		return err
	}
	empty, err := os.OpenFile(s.onDisk(CorePath), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return empty.Close()
}

// updateGitIndex keeps plain git commands in the store working. gitmem itself
// never commits from the index, where anything may have been staged.
func (s *Store) updateGitIndex(ctx context.Context, from, to string) error {
	changes, err := s.shared.diff(from, to)
	if err != nil || stage(ctx, s.shared.git, changes) == nil {
		return err
	}
	// The index is derived, so one that git cannot update is made anew.
	if err := fsutil.Remove(filepath.Join(s.shared.gitDir, "index")); err != nil {
		return err
	}
	if err := s.shared.run(ctx, "read-tree", to); err != nil && ctx.Err() == nil {
		s.warn(fmt.Errorf("plain git commands in the store may not work: %w", err))
	} else if err != nil {
		return err
	}
	return nil
}

// stage makes changes to git's index.
func stage(ctx context.Context, runner git.Runner, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	var entries []byte
	for _, c := range changes {
		if c.New == "" {
			entries = fmt.Appendf(entries, "0 %s\t%s\x00", zeroLike(c.Old), c.Path)
		} else {
			entries = fmt.Appendf(entries, "%s %s\t%s\x00", fileMode, c.New, c.Path)
		}
	}
	_, err := runner.Run(ctx, entries, "update-index", "-z", "--index-info")
	return err
}
