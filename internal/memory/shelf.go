package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
)

// A shelf is one store's lessons with their index: as they are now, or as they
// were in a past view.
type shelf struct {
	store   *store.Store // nil for an empty shelf
	global  bool
	hurryBy time.Time       // when to stop indexing; zero for never
	reach   index.ReachFunc // nil unless the lessons are a checkout's

	index *index.Index
	head  store.Revision // what index describes
	past  bool
}

func (lib *Library) personalShelf() *shelf {
	if lib.personal != nil {
		return lib.personal
	}
	lib.personal = &shelf{global: true, hurryBy: lib.own.hurryBy}
	dir, err := local.Personal.Path()
	if lib.Project == nil || err != nil {
		return lib.personal
	}
	s, err := store.Open(dir, store.Options{Client: lib.opts.Client, Unattended: lib.opts.Unattended, Warn: lib.Warn})
	if err == nil {
		_, err = s.Head()
	}
	if err == nil {
		lib.personal.store = s
	} else if !errors.Is(err, store.ErrNotStore) {
		lib.Warn(fmt.Errorf("personal store: %w", err))
	}
	return lib.personal
}

func (sh *shelf) cacheDir() string { return sh.store.Local().Path(local.Index) }

// A hurried caller waits for indexing until indexPatience after it began, whatever else
// it has done since. That is half of a hook's time, and enough for a first index of
// thousands of lessons on a busy machine. A small update always gets its time.
const (
	indexPatience  = 4 * time.Second
	updatePatience = 200 * time.Millisecond
)

func (o Options) hurryBy() time.Time {
	if !o.Hurried {
		return time.Time{}
	}
	return time.Now().Add(indexPatience)
}

func (sh *shelf) open(ctx context.Context) (*index.Index, error) {
	if sh.past {
		return sh.index, nil
	}
	head, err := sh.store.Head()
	if err != nil {
		return nil, err
	}
	if sh.index != nil && head == sh.head {
		return sh.index, nil
	}
	sh.closeIndex()
	// To the index a deadline means "you may stay behind", so the caller's own only cancels.
	indexing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	if sh.hurryBy.IsZero() {
		defer context.AfterFunc(ctx, cancel)()
	} else {
		indexing, cancel = context.WithTimeout(indexing, max(time.Until(sh.hurryBy), updatePatience))
		defer cancel()
	}
	sh.index, err = index.Open(indexing, sh.cacheDir(), sh.source(head))
	sh.head = head
	if err == nil {
		sh.index.SetReach(sh.reach)
	}
	return sh.index, err
}

func (sh *shelf) closeIndex() {
	if sh.index != nil {
		sh.index.Close()
		sh.index = nil
	}
}

func (sh *shelf) close() {
	sh.closeIndex()
	if sh.store != nil && !sh.past {
		sh.store.Close()
	}
}

func (sh *shelf) item(e index.Entry) Item {
	dir := "" // a fetched branch has no folder
	if sh.store != nil {
		dir = sh.store.Dir()
	}
	return Item{
		ID: e.ID, Description: e.Description, Rev: e.Rev, Name: e.Name, Type: e.Type, Topic: e.Topic, Subtopic: e.Subtopic,
		Status: e.Status, Project: e.Project, Paths: e.Paths, Commands: e.Commands, ImportedFrom: e.ImportedFrom, SupersededBy: e.SupersededBy,
		ValidAt: Date(e.ValidAt), InvalidAt: Date(e.InvalidAt),
		Private: e.Private, Sensitive: e.Sensitive, Pinned: e.Pinned, Global: sh.global,
		File: filepath.Join(dir, filepath.FromSlash(store.LessonPath(e.ID))),
		Size: e.Size, ShortBody: e.Body, entry: e,
	}
}

// shelves is what one question is asked of: the project's lessons first.
type shelves []*shelf

func (all shelves) indexes() []*index.Index {
	indexes := make([]*index.Index, len(all))
	for i, sh := range all {
		indexes[i] = sh.index
	}
	return indexes
}

// shadowed reports whether a current lesson of the project has the id of one on
// a later shelf, as after promote.
func (all shelves) shadowed(at int, id string, now time.Time) bool {
	return slices.ContainsFunc(all[:at], func(sh *shelf) bool {
		e, ok := sh.index.Get(id)
		return ok && e.CurrentAt(now)
	})
}

// read asks a question of the indexes. If a cache turns out to be damaged it is
// rebuilt and the question is asked again, so ask must start afresh each time.
func (lib *Library) read(ctx context.Context, view View, ask func(all shelves, now time.Time) error) error {
	all := slices.DeleteFunc(shelves{lib.own, lib.personalShelf()}, func(sh *shelf) bool { return sh.store == nil && !sh.past })
	if view.AsOf != "" {
		for fromCache := true; ; fromCache = false {
			past, then, err := lib.asOf(ctx, all, view.AsOf, fromCache)
			if err != nil {
				return err
			}
			err = ask(past, then)
			if !fromCache || !slices.ContainsFunc(past, func(sh *shelf) bool { return sh.index.Err() != nil }) {
				return err
			}
		}
	}
	for attempt := 0; ; attempt++ {
		for _, sh := range all {
			if _, err := sh.open(ctx); err != nil {
				return err
			}
		}
		err := ask(all, time.Now())
		damaged := slices.IndexFunc(all, func(sh *shelf) bool { return sh.index.Err() != nil })
		if damaged < 0 {
			return err
		}
		sh := all[damaged]
		if attempt == len(all) {
			return sh.index.Err()
		}
		sh.closeIndex()
		if err := index.Discard(sh.cacheDir()); err != nil {
			return err
		}
	}
}

// Behind reports whether an index that has been read lacks lessons, since a hook had
// no time to bring it up to date. [local.RefreshJob] does that.
func (lib *Library) Behind() bool {
	return slices.ContainsFunc([]*shelf{lib.own, lib.personal}, func(sh *shelf) bool {
		return sh != nil && sh.index != nil && sh.index.Behind()
	})
}

// Problems lists the committed lessons that cannot be read, and the values in
// others that were ignored.
func (lib *Library) Problems(ctx context.Context) (problems []lesson.Problem, err error) {
	err = lib.read(ctx, View{}, func(shelves, time.Time) error {
		if lib.own.index != nil {
			problems = lib.own.index.Problems()
		}
		return nil
	})
	return problems, err
}

// Count returns the number of the store's own lessons, closed ones included.
func (lib *Library) Count(ctx context.Context) (int, error) {
	ix, err := lib.own.open(ctx)
	if err != nil {
		return 0, err
	}
	return ix.Len(), nil
}

// source returns a revision of the store, as the index reads it.
func (sh *shelf) source(head store.Revision) index.Source {
	src := sh.listed(nil)
	src.Revision = head.Shared + "-" + head.Private
	src.Changes = func(since string) ([]index.File, error) {
		shared, private, _ := strings.Cut(since, "-")
		changes, err := sh.store.Diff(store.Revision{Shared: shared, Private: private}, head)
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

// listed returns some versions of the store's files, as the index reads them.
func (sh *shelf) listed(files []store.File) index.Source {
	var lessons []index.File
	for _, f := range files {
		if id, isLesson := store.LessonID(f.Path); isLesson {
			lessons = append(lessons, index.File{ID: id, Rev: f.Blob, Private: f.Private})
		}
	}
	return index.Source{Changes: index.Listed(lessons), Read: sh.store.Blob, Mend: dateMender(misdatesOf(sh.store)).Mend}
}
