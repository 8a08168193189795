package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// This file reads the store's folder, as opposed to what is committed.

func (s *Store) onDisk(path string) string { return filepath.Join(s.dir, path) }

func (s *Store) exists(path string) bool { return fsutil.Exists(s.onDisk(path)) }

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

// diskBlob returns the hash of a file in the folder, or "" if there is none. It reads past
// the size limit, since such a file may have come from a remote and be unchanged.
func (s *Store) diskBlob(path string) (string, error) {
	data, err := s.readFile(path, maxObjectSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return s.Hash(data), nil
}

// A listed file is one in the folder that the store would commit.
type listed struct {
	path string
	line string // "SIZE.MTIME.CTIME PATH\n"
	// settled means that any further change would change the line.
	settled bool
}

// usualLine is the length of a line, for reserving memory.
const usualLine = 64

func (s *Store) list() (files []listed, err error) {
	started := time.Now()
	for _, top := range []string{lessonsDir, conflictsDir, rulesDir} {
		files, err = s.appendListed(files, top, started)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// appendListed adds the files in and below dir. With an error, it returns files as they were.
func (s *Store) appendListed(files []listed, dir string, started time.Time) ([]listed, error) {
	location, err := s.diskPath(strings.TrimSuffix(dir, "/"))
	if err != nil {
		return files, &Refusal{Path: dir, Cause: err.Error()}
	}
	folder, err := os.OpenRoot(location)
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	if err != nil {
		return files, err
	}
	defer folder.Close()
	names, err := namesIn(folder)
	if err != nil {
		return files, err
	}
	entries, errs := make([]listed, len(names)), make([]error, len(names))
	local.InParts(len(names), func(from, to int) {
		for i := from; i < to; i++ {
			entries[i], errs[i] = listEntry(folder, dir, names[i], started)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return files, err
	}
	files = slices.Grow(files, len(entries))
	for _, entry := range entries {
		if entry.line != "" {
			files = append(files, entry)
		} else if entry.path != "" {
			files, err = s.appendListed(files, entry.path, started)
			// One locked folder must not stop the rest; its files are held.
			if err != nil && !errors.Is(err, fs.ErrPermission) {
				return files, err
			}
		}
	}
	return files, nil
}

func namesIn(folder *os.Root) ([]string, error) {
	file, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

// listEntry gives only the path for a subfolder, and nothing for what a store ignores.
func listEntry(folder *os.Root, dir, name string, started time.Time) (listed, error) {
	info, err := folder.Lstat(name)
	path := dir + name
	switch {
	case errors.Is(err, fs.ErrNotExist): // it has just been deleted
	case err != nil:
		return listed{}, err
	case info.IsDir() && safePath(path):
		return listed{path: path + "/"}, nil
	case IsContent(path), misnamedLesson(path):
		line := append(strconv.AppendInt(make([]byte, 0, 2*usualLine), info.Size(), 16), '.')
		line = append(strconv.AppendInt(line, info.ModTime().UnixNano(), 16), '.')
		line = append(strconv.AppendInt(line, changeTime(info).UnixNano(), 16), ' ')
		line = append(append(line, path...), '\n')
		settled := info.Mode().IsRegular() && !mayChangeUnseen(changeTime(info), started)
		return listed{path, string(line), settled}, nil
	case strings.HasPrefix(name, fsutil.TempPrefix) && time.Since(info.ModTime()) > time.Minute:
		_ = folder.Remove(name) // left by a killed writer
	}
	return listed{}, nil
}

// mayChangeUnseen reports whether a file is so new that another write could
// leave its time as it is. Some file systems count in whole seconds.
func mayChangeUnseen(modified, now time.Time) bool {
	tick := 20 * time.Millisecond
	if modified.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(modified).Abs() < tick
}
