package index

import (
	"bytes"
	"encoding/binary"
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
)

const (
	manifestName  = "manifest"
	lockName      = "lock"
	segmentPrefix = "segment-"
)

// A state is a set of segments whose live documents all match the source as
// it was at key. Its manifest is an image with id 0 and this payload:
//
//	key, complete (0 or 1), retry time, number of segments
//	for each: id, lessons, body terms, number of dead documents, gaps between them
//
// Replacing the manifest is the only step that changes what readers see.
type state struct {
	key      string
	complete bool      // no file is missing
	retryAt  time.Time // when hooks next ask for files that could not be read; zero if none
	segments []*segment
}

func (st *state) index() *Index { return &Index{segments: st.segments, partial: !st.complete} }

func (st *state) close() {
	for _, s := range st.segments {
		_ = s.close()
	}
	*st = state{}
}

func segmentPath(dir string, id uint64) string {
	return filepath.Join(dir, segmentPrefix+strconv.FormatUint(id, 16))
}

// loadState gives an empty state for a cache that is missing or unusable.
func loadState(dir string) *state {
	var previous []byte
	for {
		data, err := fsutil.ReadUpTo(filepath.Join(dir, manifestName), fsutil.MaxState)
		if err != nil || bytes.Equal(data, previous) {
			return &state{}
		}
		st, err := decodeState(data, func(id uint64) (*segment, error) {
			f, err := os.Open(segmentPath(dir, id))
			if err != nil {
				return nil, err
			}
			defer f.Close()
			return openSegmentFile(f, id)
		})
		if err == nil {
			return st
		}
		previous = data // a writer may have merged a segment away since
	}
}

func decodeState(data []byte, open func(id uint64) (*segment, error)) (*state, error) {
	m, err := openImage(data, 0)
	if err != nil {
		return nil, err
	}
	st := &state{}
	intact := guard(func() {
		d := decoder{m, m.bytes(0, len(m.payload))}
		st.key, st.complete, st.retryAt = d.string(), d.uint64() == 1, d.time()
		for range d.count() {
			var s *segment
			s, err = open(d.uint64())
			if err != nil {
				return
			}
			st.segments = append(st.segments, s)
			s.lessons, s.bodyTerms = int(d.uint64()), int(d.uint64())
			s.dead = make([]uint32, d.count())
			var doc uint64
			for i := range s.dead {
				doc += d.uint64()
				m.require(doc < uint64(s.docs))
				s.dead[i] = uint32(doc)
			}
		}
	})
	if !intact {
		err = fmt.Errorf("%w: the manifest is unreadable", ErrDamaged)
	}
	if err != nil {
		st.close()
		return nil, err
	}
	return st, nil
}

func (st *state) encode() []byte {
	complete := 0
	if st.complete {
		complete = 1
	}
	b := appendInt(appendTime(appendInt(appendString(nil, st.key), complete), st.retryAt), len(st.segments))
	for _, s := range st.segments {
		b = appendInt(appendInt(appendInt(binary.AppendUvarint(b, s.id), s.lessons), s.bodyTerms), len(s.dead))
		var last uint32
		for _, doc := range s.dead {
			b, last = appendInt(b, int(doc-last)), doc
		}
	}
	return seal(b, 0)
}

// seal makes an image of a payload that is already in memory.
func seal(payload []byte, id uint64) []byte {
	var out bytes.Buffer
	w := newImageWriter(&out)
	w.write(payload)
	_ = w.finish(id) // a bytes.Buffer cannot fail
	return out.Bytes()
}

// save publishes the state. The caller holds the lock.
func (st *state) save(dir string) error {
	if err := fsutil.Replace(filepath.Join(dir, manifestName), st.encode(), 0o600); err != nil {
		return err
	}
	return sweep(dir, st.segments)
}

// Discard deletes the cache in dir, with the text of lessons that have since
// been removed. Indexes that are open keep working.
func Discard(dir string) error {
	err := errors.Join(fsutil.Remove(filepath.Join(dir, manifestName)), sweep(dir, nil))
	if err != nil {
		return fmt.Errorf("discard the search index: %w", err)
	}
	return nil
}

// sweep deletes the segments that are not kept, and what killed writers left.
func sweep(dir string, keep []*segment) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, f := range files {
		name := filepath.Join(dir, f.Name())
		ours := strings.HasPrefix(f.Name(), segmentPrefix) || strings.HasPrefix(f.Name(), fsutil.TempPrefix)
		if ours && !slices.ContainsFunc(keep, func(s *segment) bool { return segmentPath(dir, s.id) == name }) {
			err = errors.Join(err, fsutil.Remove(name))
		}
	}
	return err
}
