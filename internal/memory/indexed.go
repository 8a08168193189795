package memory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
)

// An indexedStore is one store's lessons with their index.
type indexedStore struct {
	store    *store.Store // nil before init
	global   bool         // it is the personal store
	deadline time.Time    // when to stop indexing; zero for never
	reach    index.ReachFunc
	misdates func() store.Misdates

	index *index.Index   // nil until opened
	head  store.Revision // what index describes
	// fixed is set for an index that does not follow the store: one of the past, or of a fetched branch.
	fixed bool
}

func newIndexedStore(s *store.Store, global bool, deadline time.Time) *indexedStore {
	misdates := sync.OnceValue(func() store.Misdates {
		// If the history cannot be read, the dates count as they are written.
		misdates, _ := s.Misdates(context.Background())
		return misdates
	})
	return &indexedStore{store: s, global: global, deadline: deadline, misdates: misdates}
}

// personalStore returns the user's personal lessons, as a project sees them. Its store is nil if there are none.
func (lib *Library) personalStore() *indexedStore {
	if lib.personal != nil {
		return lib.personal
	}
	lib.personal = &indexedStore{global: true}
	dir, err := local.Personal.Path()
	if lib.Project == nil || err != nil {
		return lib.personal
	}
	s, err := store.Open(dir, store.Options{Client: lib.opts.Client, Unattended: lib.opts.Unattended, Warn: lib.Warn})
	if err == nil {
		_, err = s.Head()
	}
	if err == nil {
		lib.personal = newIndexedStore(s, true, lib.own.deadline)
	} else if !errors.Is(err, store.ErrNotStore) {
		lib.Warn(fmt.Errorf("personal store: %w", err))
	}
	return lib.personal
}

// Hurried reports whether the caller is a hook, which leaves slow work to the background.
func (lib *Library) Hurried() bool { return lib.opts.Hurried }

// indexTimeout is how long after opening the memory a hurried caller stops indexing. It is half of
// a hook's time, and enough for a first index of thousands of lessons on a busy machine.
// updateTimeout is what indexing gets even after that, so that a small update is never skipped.
const (
	indexTimeout  = 4 * time.Second
	updateTimeout = 200 * time.Millisecond
)

func (o Options) indexDeadline() time.Time {
	if !o.Hurried {
		return time.Time{}
	}
	return time.Now().Add(indexTimeout)
}

// open returns the index of the store's present revision.
func (s *indexedStore) open(ctx context.Context) (*index.Index, error) {
	if s.fixed {
		return s.index, nil
	}
	head, err := s.store.Head()
	if err != nil {
		return nil, err
	}
	if s.index != nil && head == s.head {
		return s.index, nil
	}
	s.closeIndex()
	// The index takes a deadline as leave to stay behind, so the caller's deadline reaches it as a cancellation.
	indexing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	if s.deadline.IsZero() {
		defer context.AfterFunc(ctx, cancel)()
	} else {
		indexing, cancel = context.WithTimeout(indexing, max(time.Until(s.deadline), updateTimeout))
		defer cancel()
	}
	s.index, err = index.Open(indexing, s.cacheDir(), s.source(head))
	s.head = head
	if err == nil {
		s.index.SetReach(s.reach)
	}
	return s.index, err
}

// withFiles returns the store with a fixed index of some versions of its files. The caller closes that index.
func (s *indexedStore) withFiles(files []store.File) (*indexedStore, error) {
	ix, err := index.Derive(s.cacheDir(), s.sourceOf(files))
	return &indexedStore{store: s.store, global: s.global, index: ix, fixed: true}, err
}

// compact takes out of the cached index all that it holds of lessons and versions that are gone.
func (s *indexedStore) compact(ctx context.Context) error {
	head, err := s.store.Head()
	if err != nil {
		return err
	}
	s.closeIndex()
	return index.Compact(ctx, s.cacheDir(), s.source(head))
}

func (s *indexedStore) cacheDir() string { return s.store.Local().Path(local.Index) }

// behind reports whether the index is open and lacks lessons.
func (s *indexedStore) behind() bool { return s != nil && s.index != nil && s.index.Behind() }

// Behind reports whether an index that has been read lacks lessons, since a hook had
// no time to bring it up to date. [local.RefreshJob] does that.
func (lib *Library) Behind() bool { return lib.own.behind() || lib.personal.behind() }

func (s *indexedStore) closeIndex() {
	if s.index != nil {
		s.index.Close()
		s.index = nil
	}
}

func (s *indexedStore) close() {
	s.closeIndex()
	if s.store != nil {
		s.store.Close()
	}
}

// source returns a revision of the store, as the index reads it.
func (s *indexedStore) source(head store.Revision) index.Source {
	src := s.sourceOf(nil)
	src.Revision = head.Shared + "-" + head.Private
	src.Changes = func(since string) ([]index.File, error) {
		shared, private, _ := strings.Cut(since, "-")
		changes, err := s.store.Diff(store.Revision{Shared: shared, Private: private}, head)
		files := make([]index.File, 0, len(changes))
		for _, c := range changes {
			if id, isLesson := store.LessonID(c.Path); isLesson {
				files = append(files, index.File{ID: id, Rev: c.New, Private: c.Private})
			}
		}
		return files, err
	}
	return src
}

// sourceOf returns some versions of the store's files, as the index reads them.
func (s *indexedStore) sourceOf(files []store.File) index.Source {
	var lessons []index.File
	for _, f := range files {
		if id, isLesson := store.LessonID(f.Path); isLesson {
			lessons = append(lessons, index.File{ID: id, Rev: f.Blob, Private: f.Private})
		}
	}
	return index.Source{Changes: index.Listed(lessons), Read: s.store.Blob, Mend: s.correctDates}
}

// correctDates brings back a lesson's start or end that lies in the future only because the writer's clock was ahead.
// Only a date that has yet to come costs a look at the history.
func (s *indexedStore) correctDates(l *lesson.Lesson) {
	now := time.Now()
	if l.ValidAt.After(now) {
		l.ValidAt = s.misdates().Correct(l, func(l *lesson.Lesson) time.Time { return l.ValidAt })
	}
	if l.InvalidAt.After(now) {
		l.InvalidAt = s.misdates().Correct(l, func(l *lesson.Lesson) time.Time { return l.InvalidAt })
	}
}
