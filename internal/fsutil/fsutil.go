// Package fsutil reads files within a limit, and replaces them so that a reader, or
// the next run after a crash, sees either the old content or the new and never a part.
package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// TempPrefix starts the name of every temporary file, so that folder scans
// can pass over one that a killed process left behind.
const TempPrefix = ".gitmem-tmp-"

// Replace writes data to path through a temporary file, creating missing
// folders. A power cut may lose the write, so it suits caches and state.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return replace(path, data, perm, false, nil)
}

// ReplaceDurably is Replace for data that must survive a power cut.
func ReplaceDurably(path string, data []byte, perm fs.FileMode) error {
	return replace(path, data, perm, true, nil)
}

// ErrChanged means that [ReplaceIf] left a file alone.
var ErrChanged = errors.New("it has changed meanwhile")

// ReplaceIf replaces a file that others write without a lock. It asks unchanged
// after the slow part, an instant before the new content takes the name.
func ReplaceIf(path string, data []byte, perm fs.FileMode, unchanged func() bool) error {
	return replace(path, data, perm, false, unchanged)
}

func replace(path string, data []byte, perm fs.FileMode, durable bool, unchanged func() bool) error {
	dir := filepath.Dir(path)
	tmp, err := os.CreateTemp(dir, TempPrefix)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(dir, 0o755)
		if err == nil {
			tmp, err = os.CreateTemp(dir, TempPrefix)
		}
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = tmp.Write(data)
	if err == nil && durable {
		// The content must be on disk before the name points to it.
		err = tmp.Sync()
	}
	err = errors.Join(err, tmp.Chmod(perm), tmp.Close())
	if err == nil {
		err = retryWhile(isInUse, func() error {
			if unchanged != nil && !unchanged() {
				return ErrChanged
			}
			return os.Rename(tmp.Name(), path)
		})
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	if durable {
		syncDir(dir)
	}
	return nil
}

// syncDir ignores errors: some systems cannot sync a folder at all.
func syncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// Remove deletes a file that may already be gone.
func Remove(path string) error {
	err := retryWhile(isInUse, func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Rename is [os.Rename] that waits a moment for a file that is in use.
func Rename(from, to string) error {
	return retryWhile(isInUse, func() error { return os.Rename(from, to) })
}

// retryWhile repeats a change for about a second, as long as it fails in a way that may pass.
func retryWhile(mayPass func(error) bool, change func() error) error {
	const longestPause = 512 * time.Millisecond
	err := change()
	for pause := time.Millisecond; mayPass(err) && pause <= longestPause; pause *= 2 {
		time.Sleep(pause)
		err = change()
	}
	return err
}

// Exists reports whether path names anything, a dangling link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Rewrite is ReplaceDurably for a file of the user's: it writes through a link
// and keeps the file's mode.
func Rewrite(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	return ReplaceDurably(path, data, mode)
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	return firstErr == nil && err == nil && os.SameFile(first, second)
}

// ExpandHome puts the user's home folder in place of a leading "~", as a shell would.
// Without a home folder the path stays as it is.
func ExpandHome(path string) string {
	first, rest, _ := strings.Cut(filepath.ToSlash(path), "/")
	if home, err := os.UserHomeDir(); first == "~" && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
