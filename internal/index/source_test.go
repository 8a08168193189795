package index

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// A fakeSource keeps every state it has been in, as git does.
type fakeSource struct {
	mu     sync.Mutex
	states []map[string]File
	blobs  map[string]string

	beforeRead   func(text string) error
	beforeList   func()
	reads, lists atomic.Int64
}

// newSource takes ids and texts in turn.
func newSource(lessons ...string) *fakeSource {
	s := &fakeSource{states: []map[string]File{{}}, blobs: map[string]string{}}
	s.commit(lessons...)
	return s
}

// commit takes ids and texts in turn. An empty text deletes.
func (s *fakeSource) commit(lessons ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := maps.Clone(s.states[len(s.states)-1])
	for i := 0; i < len(lessons); i += 2 {
		id, text := lessons[i], lessons[i+1]
		delete(files, id)
		if text != "" {
			rev := fmt.Sprintf("%x", sha1.Sum([]byte(text)))
			files[id], s.blobs[rev] = File{ID: id, Rev: rev}, text
		}
	}
	s.states = append(s.states, files)
}

func (s *fakeSource) flipPrivate(id string) {
	s.commit()
	files := s.states[len(s.states)-1]
	if f, ok := files[id]; ok {
		f.Private = !f.Private
		files[id] = f
	}
}

// now returns the latest state.
func (s *fakeSource) now() Source {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := len(s.states) - 1
	changes := func(since string) ([]File, error) { return s.changes(since, at) }
	return Source{Revision: strconv.Itoa(at), Changes: changes, Read: s.Read}
}

func (s *fakeSource) changes(since string, at int) ([]File, error) {
	s.lists.Add(1)
	if s.beforeList != nil {
		s.beforeList()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n, _ := strconv.Atoi(since)
	if s.states[n] == nil {
		return nil, errors.New("unknown state")
	}
	old, now := s.states[n], s.states[at]
	var files []File
	for id, f := range now {
		if old[id] != f {
			files = append(files, f)
		}
	}
	for id := range old {
		if _, ok := now[id]; !ok {
			files = append(files, File{ID: id})
		}
	}
	return files, nil
}

func (s *fakeSource) Read(rev string) ([]byte, error) {
	s.reads.Add(1)
	s.mu.Lock()
	text := s.blobs[rev]
	s.mu.Unlock()
	if s.beforeRead != nil {
		if err := s.beforeRead(text); err != nil {
			return nil, err
		}
	}
	return []byte(text), nil
}

func note(description, body string, keys ...string) string {
	text := "---\ndescription: " + description + "\n"
	for _, key := range keys {
		text += key + "\n"
	}
	return text + "---\n" + body + "\n"
}

func build(t testing.TB, lessons ...string) *Index {
	t.Helper()
	ix, err := Build(newSource(lessons...).now())
	if err != nil {
		t.Fatal(err)
	}
	return ix
}

func open(t testing.TB, dir string, src *fakeSource) *Index {
	t.Helper()
	ix, err := Open(t.Context(), dir, src.now())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ix.Close)
	return ix
}

func ids(entries []Entry) []string {
	var list []string
	for _, e := range entries {
		list = append(list, e.ID)
	}
	return list
}
