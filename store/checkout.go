package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/lesson"
)

// behindFile maps each edited file that a checkout had to leave alone to the
// version that its edits started from.
const behindFile = "behind.json"

// durableFiles is the most files that a checkout syncs one by one. Beyond it
// git's copy is the durable one: a power cut leaves files missing or empty, and
// both wait for a person.
const durableFiles = 9

func (s *Store) checkout(from, to Revision, seen map[string]string) error {
	changes, err := s.Diff(from, to)
	if err != nil {
		return err
	}
	s.carryScan(from, to, changes)
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.Path] = true
	}
	for path := range seen {
		if !changed[path] { // a file that goes back to its committed content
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
	for _, c := range changes {
		expected, known := seen[c.Path]
		if known {
			delete(behind, c.Path)
		}
		if known && expected == c.New {
			continue
		}
		err := s.checkoutFile(c.Path, c.New, len(changes) <= durableFiles, func() bool {
			onDisk, err := s.diskBlob(c.Path, formatOf(to.Shared))
			if c.Path == CorePath && onDisk == s.Hash(nil) {
				onDisk = "" // see EnsureCore
			}
			return err == nil && slices.Contains([]string{"", c.Old, c.New, expected}, onDisk)
		})
		_, already := behind[c.Path]
		switch {
		case err == nil:
			delete(behind, c.Path)
		case !errors.Is(err, fsutil.ErrChanged):
			return err
		case !already:
			behind[c.Path] = c.Old
		}
	}
	return s.saveBehind(behind)
}

func (s *Store) behind() map[string]string {
	if behind := fsutil.ReadState[map[string]string](s.Local(behindFile)); behind != nil {
		return behind
	}
	return map[string]string{}
}

func (s *Store) saveBehind(behind map[string]string) error {
	if len(behind) == 0 {
		return fsutil.Remove(s.Local(behindFile))
	}
	data, err := json.Marshal(behind)
	if err != nil || maps.Equal(behind, s.behind()) {
		return err
	}
	return fsutil.ReplaceDurably(s.Local(behindFile), data, 0o600)
}

// EnsureCore makes an empty file at [CorePath] if there is none. Claude Code would
// otherwise fill it with every description in the folder, sensitive ones too.
// The empty file is not committed.
func (s *Store) EnsureCore() error {
	file := filepath.Join(s.dir, CorePath)
	if fsutil.Exists(file) || !fsutil.Exists(filepath.Dir(file)) {
		return nil
	}
	// A committed core that is missing is for the next capture to deal with.
	if blob, err := s.private.blobAt(s.private.tip(), CorePath); err != nil || blob != "" {
		return err
	}
	empty, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return empty.Close()
}

// checkoutFiles writes the committed versions of files that are missing.
func (s *Store) checkoutFiles(rev Revision, paths []string) error {
	for _, path := range paths {
		file, err := s.Lookup(rev, path)
		if err == nil {
			err = s.checkoutFile(path, file.Blob, len(paths) <= durableFiles, func() bool { return !fsutil.Exists(filepath.Join(s.dir, path)) })
		}
		if err != nil && !errors.Is(err, fsutil.ErrChanged) {
			return err
		}
	}
	return nil
}

// checkoutFile gives fsutil.ErrChanged for a file that is not replaceable.
func (s *Store) checkoutFile(name, blob string, durable bool, replaceable func() bool) error {
	file, err := s.diskPath(name)
	if err != nil || !replaceable() {
		return fsutil.ErrChanged
	}
	data, err := s.Blob(blob)
	// A version that is too large to read is left out of the folder. Failing
	// instead would let a remote stop every later write.
	if blob == "" || errors.Is(err, errTooLarge) {
		if err := fsutil.Remove(file); err != nil {
			return err
		}
		// Remove the folders that this leaves empty. os.Remove fails on any other.
		for dir := path.Dir(name); dir != "." && dir+"/" != lessonsDir && os.Remove(filepath.Join(s.dir, dir)) == nil; {
			dir = path.Dir(dir)
		}
		return nil
	}
	if err != nil {
		return err
	}
	err = fsutil.ReplaceIf(file, data, 0o644, durable, replaceable)
	if refusesName(err) {
		return fsutil.ErrChanged
	}
	return err
}

// refusesName reports whether a write failed because this file system cannot
// have a name that a teammate's can. Trying again would not help.
func refusesName(err error) bool {
	return slices.ContainsFunc([]error{syscall.EINVAL, syscall.EILSEQ, syscall.ENAMETOOLONG, syscall.ENOENT}, func(cause error) bool {
		return errors.Is(err, cause)
	})
}

// updateGitIndex keeps plain git commands in the store working. gitmem itself
// never commits from the index, where anything may have been staged.
func (s *Store) updateGitIndex(ctx context.Context, from, to string) error {
	changes, err := s.shared.diff(from, to)
	if err != nil {
		return err
	}
	blobs := map[string]string{}
	for _, c := range changes {
		blobs[c.Path] = c.New
	}
	if stage(ctx, s.shared.git, formatOf(to), blobs) == nil {
		return nil
	}
	// The index is derived, so one that git cannot update is made anew.
	if err := fsutil.Remove(filepath.Join(s.shared.gitDir, "index")); err != nil {
		return err
	}
	if _, err := s.shared.git.Run(ctx, nil, "read-tree", to); err != nil {
		if ctx.Err() != nil {
			return err
		}
		s.warn(fmt.Errorf("plain git commands in the store may not work: %w", err))
	}
	return nil
}

func stage(ctx context.Context, runner git.Runner, f objectFormat, blobs map[string]string) error {
	if len(blobs) == 0 {
		return nil
	}
	var entries []byte
	for _, path := range sortedKeys(blobs) {
		if blobs[path] == "" {
			entries = fmt.Appendf(entries, "0 %s\t%s\x00", f.zero(), path)
		} else {
			entries = fmt.Appendf(entries, "%s %s\t%s\x00", fileMode, blobs[path], path)
		}
	}
	_, err := runner.Run(ctx, entries, "update-index", "-z", "--index-info")
	return err
}

var errSymlink = errors.New("is a symbolic link, which a store never follows")

// diskPath returns where a file lives, unless the way there leaves the store.
func (s *Store) diskPath(name string) (string, error) {
	if !safePath(name) || !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", fmt.Errorf("%q is not a path inside the store", name)
	}
	at := s.dir
	for part := range strings.SplitSeq(name, "/") {
		at = filepath.Join(at, part)
		if info, err := os.Lstat(at); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", errSymlink
		}
	}
	return at, nil
}

// ReadFile returns a file as it is in the folder, committed or not.
func (s *Store) ReadFile(path string) ([]byte, error) { return s.readFile(path, lesson.MaxSize) }

func (s *Store) readFile(path string, limit int64) ([]byte, error) {
	file, err := s.diskPath(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Lstat(file)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	}
	if info.Size() > limit {
		return nil, checkSize(info.Size())
	}
	return os.ReadFile(file)
}

func checkSize(size int64) error {
	if size > lesson.MaxSize {
		return fmt.Errorf("is %d bytes; the limit is 1 MiB", size)
	}
	return nil
}

// diskBlob returns "" for a file that does not exist. It reads past the size
// limit, since such a file may have come from a remote and be unchanged.
func (s *Store) diskBlob(path string, f objectFormat) (string, error) {
	data, err := s.readFile(path, maxObjectSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return f.blob(data), nil
}

// Hash returns the blob hash that data has, or would have, in this store.
func (s *Store) Hash(data []byte) string { return formatOf(s.shared.tip()).blob(data) }
