package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gitmem/internal/fsutil"
)

// statFile spares a scan from reading unchanged files. Each line is
// "SIZE.MTIME.CTIME BLOB PATH", and the last is the CRC-32 of those before it.
// A cache that fails that check is made anew.
const statFile = "cache/stat"

type statEntry struct{ stamp, blob string }

// unreadable stands for the content of a file that cannot be hashed.
const unreadable = "?"

// cleanFile holds a revision and a digest of the folder's names and stamps, from
// when the two last agreed. While both stand, there is nothing to compare.
const cleanFile = "cache/clean"

// A listed file is one that the store would commit.
type listed struct {
	name, stamp string
	// settled means that any further change would change the stamp.
	settled bool
}

func (s *Store) list() ([]listed, error) {
	var files []listed
	started := time.Now()
	visit := func(name string, info fs.FileInfo) {
		stamp := append(strconv.AppendInt(make([]byte, 0, 48), info.Size(), 36), '.')
		stamp = append(strconv.AppendInt(stamp, info.ModTime().UnixNano(), 36), '.')
		stamp = strconv.AppendInt(stamp, changeTime(info).UnixNano(), 36)
		files = append(files, listed{name, string(stamp), info.Mode().IsRegular() && !mayChangeUnseen(changeTime(info), started)})
	}
	for _, top := range []string{lessonsDir, conflictsDir, rulesDir} {
		if err := s.walk(top, visit); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// digest returns nil if the stamps cannot be relied on yet.
func digest(head Revision, files []listed) []byte {
	sum := sha256.New()
	line := []byte(head.Shared + head.Private)
	for _, f := range files {
		if !f.settled {
			return nil
		}
		sum.Write(line)
		line = append(append(append(append(line[:0], f.stamp...), ' '), f.name...), '\n')
	}
	sum.Write(line)
	return sum.Sum(nil)
}

// hashAll returns the blob hash of each file.
func (s *Store) hashAll(files []listed, format objectFormat) map[string]string {
	cached := s.readStatCache()
	hashes := make([]string, len(files))
	var unknown []int
	for i, f := range files {
		if entry := cached[f.name]; entry.stamp == f.stamp && f.settled {
			hashes[i] = entry.blob
		} else {
			unknown = append(unknown, i)
		}
	}
	// Without a cache this is every file, and a hook may be waiting.
	var group sync.WaitGroup
	for part := range slices.Chunk(unknown, 1+len(unknown)/runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for _, i := range part {
				var err error
				hashes[i], err = s.diskBlob(files[i].name, format)
				if err != nil {
					hashes[i] = unreadable
				}
			}
		})
	}
	group.Wait()

	blobs := make(map[string]string, len(files))
	var cache bytes.Buffer
	changed := false
	for i, f := range files {
		blobs[f.name] = hashes[i]
		if !f.settled || hashes[i] == "" || hashes[i] == unreadable {
			continue
		}
		changed = changed || cached[f.name].stamp != f.stamp
		for _, piece := range []string{f.stamp, " ", hashes[i], " ", f.name, "\n"} {
			cache.WriteString(piece)
		}
	}
	if changed {
		cache.Write(checksum(cache.Bytes()))
		_ = fsutil.Replace(s.Local(statFile), cache.Bytes(), 0o600) // only a cache
	}
	return blobs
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

func (s *Store) walk(dir string, visit func(name string, info fs.FileInfo)) error {
	location, err := s.diskPath(strings.TrimSuffix(dir, "/"))
	if err != nil {
		return &Refusal{Path: dir, Cause: err.Error()}
	}
	folder, err := os.Open(location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	infos, err := folder.Readdir(-1)
	_ = folder.Close()
	if err != nil {
		return err
	}
	for _, info := range infos {
		name := dir + info.Name()
		switch {
		case info.IsDir() && safePath(name):
			// One locked folder must not stop the rest; its files are held.
			if err := s.walk(name+"/", visit); err != nil && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		case isContent(name), misnamedLesson(name):
			visit(name, info)
		case strings.HasPrefix(info.Name(), fsutil.TempPrefix) && time.Since(info.ModTime()) > time.Minute:
			_ = os.Remove(filepath.Join(location, info.Name())) // left by a killed writer
		}
	}
	return nil
}

func checksum(data []byte) []byte {
	return strconv.AppendUint(nil, uint64(crc32.ChecksumIEEE(data)), 16)
}

func (s *Store) readStatCache() map[string]statEntry {
	data, _ := fsutil.ReadUpTo(s.Local(statFile), fsutil.MaxState)
	end := bytes.LastIndexByte(data, '\n') + 1
	data, sum := data[:end], data[end:]
	if !bytes.Equal(sum, checksum(data)) {
		return nil
	}
	entries := make(map[string]statEntry, bytes.Count(data, []byte("\n")))
	for line := range strings.Lines(string(data)) {
		stamp, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		blob, name, _ := strings.Cut(rest, " ")
		entries[name] = statEntry{stamp, blob}
	}
	return entries
}

// differing lists the paths whose files may not be what head holds.
func (s *Store) differing(head Revision) ([]string, error) {
	folder, err := s.list()
	if err != nil {
		return nil, err
	}
	state := digest(head, folder)
	if clean, _ := fsutil.ReadUpTo(s.Local(cleanFile), fsutil.MaxState); state != nil && bytes.Equal(clean, state) {
		return nil, nil
	}
	onDisk := s.hashAll(folder, formatOf(head.Shared))
	files, err := s.Files(head)
	if err != nil {
		return nil, err
	}
	s.respell(onDisk, files)
	if onDisk[CorePath] == s.Hash(nil) && !slices.ContainsFunc(files, func(f File) bool { return f.Path == CorePath }) {
		delete(onDisk, CorePath) // see EnsureCore
	}
	for _, file := range files {
		if onDisk[file.Path] == file.Blob || !isContent(file.Path) {
			delete(onDisk, file.Path)
		} else {
			onDisk[file.Path] = unreadable
		}
	}
	if len(onDisk) == 0 && state != nil {
		_ = fsutil.Replace(s.Local(cleanFile), state, 0o600) // only a cache
	}
	return sortedKeys(onDisk), nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
