package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
)

// A File holds a decision, a setting or a record that cannot be derived again.
// Only its owner deletes it.
type File struct {
	name
	write  writeMode
	former []part
}

// A writeMode says how a file is saved.
type writeMode int

const (
	// replaced files are read whole or not at all, but a power cut may lose the last write.
	replaced writeMode = iota
	// durable files are also on disk before the write returns.
	durable
	// inPlace is for files that hooks save all the time: renaming a new file over the old one would
	// make ext4 flush it first. Two writers at once, or a power cut, may damage such a file.
	inPlace
)

func file(path name, write writeMode) File { return File{name: path, write: write} }

// A part is a file that an earlier release kept, and the JSON key under which its content now stands.
// Without a key it is the whole file.
type part struct {
	key  string
	file name
}

// formerly gives the files that are read in place of f until it has been written.
func (f File) formerly(parts ...part) File {
	f.former = parts
	return f
}

// For returns the JSON file for a key, which may be any text, in the folder f.
func (f File) For(key string) File { return f.At(Digest(key) + ".json") }

// At returns the file or folder at a path within the folder f. Use [File.For] for text from outside.
func (f File) At(elem ...string) File {
	return file(name(path.Join(f.relative(), path.Join(elem...))), f.write)
}

// Durable returns f as a file that is on disk before a write returns, for a decision in a folder of other things.
func (f File) Durable() File {
	f.write = durable
	return f
}

// Base returns the last part of the file's name.
func (f File) Base() string { return path.Base(f.relative()) }

// Lock returns the lock for those who change the file.
func (f File) Lock() Lock { return Lock{f.name + lockSuffix} }

// Read returns a file's content, or nil if it is missing or cannot be read.
func (d Dir) Read(f File) []byte {
	data, err := fsutil.ReadUpTo(d.Path(f), fsutil.MaxState)
	if errors.Is(err, fs.ErrNotExist) {
		return d.readFormer(f.former)
	}
	return data
}

func (d Dir) readFormer(parts []part) []byte {
	var members [][]byte
	for _, p := range parts {
		data := d.Read(File{name: p.file})
		if p.key == "" {
			return data
		}
		if len(data) > 0 && json.Valid(data) {
			members = append(members, fmt.Appendf(nil, "%q:%s", p.key, data))
		}
	}
	if members == nil {
		return nil
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

// Write replaces a file's content. Only the user can read it.
func (d Dir) Write(f File, data []byte) error {
	switch f.write {
	case durable:
		return fsutil.ReplaceDurably(d.Path(f), data, 0o600)
	case inPlace:
		return overwrite(d.Path(f), data)
	}
	return fsutil.Replace(d.Path(f), data, 0o600)
}

// overwrite saves JSON with one write in place.
func overwrite(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && info.Size() > fsutil.MaxTracked {
		return fsutil.Replace(path, data, 0o600)
	} else if err == nil {
		// Spaces cover what is left of longer content, so that no reader sees its end.
		data = append(data, bytes.Repeat([]byte(" "), max(0, int(info.Size())-len(data)))...)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|fsutil.NonBlocking, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return fsutil.Replace(path, data, 0o600) // which makes the folder
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Load returns the value that [Dir.Save] wrote, or the zero value.
func Load[T any](d Dir, f File) T {
	value, _ := decode[T](d.Read(f))
	return value
}

func decode[T any](data []byte) (value T, ok bool) {
	if len(data) == 0 || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// Save replaces a file's content with a value, as JSON.
func (d Dir) Save(f File, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", d.Path(f), err)
	}
	return d.Write(f, data)
}

// Update changes the value in a file that several processes change, under the file's lock.
func Update[T any](ctx context.Context, d Dir, f File, change func(*T)) error {
	unlock, err := d.Lock(ctx, f.Lock())
	if err != nil {
		return err
	}
	defer unlock()
	value := Load[T](d, f)
	change(&value)
	return d.Save(f, value)
}

// A Listed is a file in a folder, with the time of its last write.
type Listed struct {
	File
	Written time.Time
}

// List returns the files in a folder, the last written first.
func (d Dir) List(folder File) []Listed {
	entries, _ := os.ReadDir(d.Path(folder)) // there is none before the first write
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, fsutil.TempPrefix) && !strings.HasSuffix(name, lockSuffix) {
			names = append(names, name)
		}
	}
	return d.ListNamed(folder, names)
}

// ListNamed is [Dir.List] for only the files with these names.
func (d Dir) ListNamed(folder File, names []string) (files []Listed) {
	for _, name := range names {
		if info, err := os.Stat(d.Path(folder.At(name))); err == nil {
			files = append(files, Listed{folder.At(name), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b Listed) int { return b.Written.Compare(a.Written) })
	return files
}
