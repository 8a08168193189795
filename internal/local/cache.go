package local

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/fsutil"
)

// A Cache holds derived data, and may vanish at any time. It never holds a decision.
//
// Its content is saved with a key that names all that it was derived from, and is stale
// when the key differs. On disk that is the key in quotes on a line of its own, the content,
// and the CRC-32 of both in eight hex digits. A cache that is a folder with a format of its
// own, such as the index, uses only [Dir.Path].
type Cache struct {
	name
	holds holding
}

// A holding is what a cache may hold of lessons.
type holding int

const (
	// lessonText includes ids. A purge deletes such a cache.
	lessonText holding = iota
	// byLesson caches are slow to make again, so a purge has their owner drop the lessons that are gone.
	byLesson
	// noLessons caches outlive a purge.
	noLessons
)

const cacheFolder name = "cache"

// caches lists those that names.go declares.
var caches []Cache

func cache(base name, holds holding) Cache {
	c := Cache{cacheFolder + "/" + base, holds}
	caches = append(caches, c)
	return c
}

// For returns the JSON cache for one of several users, such as a checkout, in the folder c.
func (c Cache) For(user string) Cache { return c.At(Digest(user) + ".json") }

// At returns the cache with this name in the folder c.
func (c Cache) At(base string) Cache { return Cache{c.name + "/" + name(base), c.holds} }

// ReadCache returns what [Dir.WriteCache] last saved. Both are empty if that is missing or damaged.
func (d Dir) ReadCache(c Cache) (key string, data []byte) {
	all, _ := fsutil.ReadUpTo(d.Path(c), fsutil.MaxState)
	return parseCache(all)
}

func parseCache(all []byte) (key string, data []byte) {
	end := len(all) - 2*crc32.Size
	if end < 0 || !bytes.Equal(all[end:], checksum(all[:end])) {
		return "", nil
	}
	quoted, data, _ := bytes.Cut(all[:end], []byte("\n"))
	key, _ = strconv.Unquote(string(quoted))
	return key, data
}

// WriteCache saves data with the key of what it was derived from. A failure is
// not reported, since it only makes the next reader derive the data again.
func (d Dir) WriteCache(c Cache, key string, data []byte) {
	all := slices.Concat([]byte(strconv.Quote(key)+"\n"), data)
	_ = fsutil.Replace(d.Path(c), append(all, checksum(all)...), 0o600)
}

func checksum(data []byte) []byte { return fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(data)) }

// Cached returns the value that is saved with this key. If there is none, it derives and saves it.
func Cached[T any](d Dir, c Cache, key string, derive func() (T, error)) (T, error) {
	if saved, data := d.ReadCache(c); saved == key {
		if value, ok := decode[T](data); ok {
			return value, nil
		}
	}
	value, err := derive()
	if err == nil {
		d.Keep(c, key, value)
	}
	return value, err
}

// Keep is [Dir.WriteCache] for a value, as JSON.
func (d Dir) Keep(c Cache, key string, value any) {
	if data, err := json.Marshal(value); err == nil {
		d.WriteCache(c, key, data)
	}
}

// Last returns the value that was last kept, stale or not, and its key. It is for a
// reader that cannot wait for a new value, or that derives the new one from the old.
func Last[T any](d Dir, c Cache) (value T, key string) {
	value, key, _ = last[T](d, c)
	return value, key
}

func last[T any](d Dir, c Cache) (value T, key string, found bool) {
	all, _ := fsutil.ReadUpTo(d.Path(c), fsutil.MaxState)
	key, data := parseCache(all)
	if data == nil {
		data = all // earlier releases kept bare JSON, which has no key and so is stale
	}
	if value, found = decode[T](data); !found {
		key = ""
	}
	return value, key, found
}

// Trim changes the value in a cache, or in each cache in the folder c. What cannot be read or saved is deleted.
func Trim[T any](d Dir, c Cache, change func(*T)) (err error) {
	for _, each := range d.cachesIn(c) {
		value, key, found := last[T](d, each)
		err = errors.Join(err, d.Remove(each))
		if found {
			change(&value)
			d.Keep(each, key, value)
		}
	}
	return err
}

// cachesIn lists the caches in the folder c, or else c itself.
func (d Dir) cachesIn(c Cache) (found []Cache) {
	entries, err := os.ReadDir(d.Path(c))
	if err != nil {
		return []Cache{c}
	}
	for _, entry := range entries {
		found = append(found, c.At(entry.Name()))
	}
	return found
}

// SweepCaches deletes the checkouts' caches that have not been written for maxAge.
func (d Dir) SweepCaches(maxAge time.Duration) (failed error) {
	for _, folder := range byCheckout {
		for _, c := range d.cachesIn(folder) {
			if info, err := os.Stat(d.Path(c)); err == nil && time.Since(info.ModTime()) > maxAge {
				failed = errors.Join(failed, d.Remove(c))
			}
		}
	}
	return failed
}

// PurgeCaches leaves nothing of deleted lessons in any cache. trim drops them from
// a cache that is kept by lesson; if it is nil or fails, that whole cache goes.
func (d Dir) PurgeCaches(trim func(Cache) error) error {
	entries, err := os.ReadDir(d.Path(cacheFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		c := cacheNamed(entry.Name())
		if c.holds == noLessons || c.holds == byLesson && trim != nil && trim(c) == nil {
			continue
		}
		err = errors.Join(err, d.Remove(c))
	}
	return err
}

// cacheNamed returns the cache with this base name. One that is not declared, such
// as another release's, may hold anything.
func cacheNamed(base string) Cache {
	for _, c := range caches {
		if path.Base(c.relative()) == base {
			return c
		}
	}
	return Cache{cacheFolder + "/" + name(base), lessonText}
}
