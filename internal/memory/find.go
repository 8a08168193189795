package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/store"
)

// personalPrefix makes a reference mean the personal store's lesson.
const personalPrefix = "personal:"

// A NotFound is the [ErrNotFound] of a reference that names no lesson.
type NotFound struct{ Ref string }

func (n *NotFound) Error() string { return fmt.Sprintf("%v: %s", ErrNotFound, n.Ref) }

func (n *NotFound) Unwrap() error { return ErrNotFound }

// Find returns the lesson that an id, a unique stem, a name or its file's path refers
// to, whatever its status. The project's lessons come before personal ones.
func (lib *Library) Find(ctx context.Context, ref string, view View) (item Item, err error) {
	if strings.HasSuffix(ref, ".md") {
		file, _ := lib.StorePath(ref)
		if id, isLesson := store.LessonID(file); isLesson {
			ref = id
		}
	}
	err = lib.look(ctx, view, func(l lookup) (err error) {
		item, err = l.find(ref)
		return err
	})
	if errors.Is(err, ErrNotFound) && view.AsOf == "" && lib.Initialized() {
		item, err = lib.findUnindexed(ref)
	}
	if err == nil && !view.ValidAt.IsZero() && !item.entry.TrueAt(view.ValidAt) {
		err = fmt.Errorf("%w on %s: %s was not valid then", ErrNotFound, lesson.FormatDate(view.ValidAt), item.ID)
	}
	return item, err
}

func (l lookup) find(ref string) (Item, error) {
	name, personal := strings.CutPrefix(ref, personalPrefix)
	for at, s := range l.stores {
		if personal && !s.global {
			continue
		}
		e, found := s.index.Get(name)
		if !found {
			ids := s.index.Resolve(name)
			if len(ids) > 1 {
				return Item{}, fmt.Errorf("%q could mean any of: %s", ref, strings.Join(ids[:min(len(ids), 10)], ", "))
			} else if len(ids) == 1 {
				e, found = s.index.Get(ids[0])
			}
		}
		if found {
			return l.item(at, e), nil
		}
	}
	return Item{}, &NotFound{ref}
}

// findUnindexed looks for a lesson that the project's index lacks. If its file cannot be
// read, the error says why. If the index is only behind, the lesson is read by its exact id.
func (lib *Library) findUnindexed(ref string) (Item, error) {
	if _, problem := lib.unreadable(ref); problem != nil {
		return Item{}, problem
	}
	if !lib.own.behind() {
		return Item{}, &NotFound{ref}
	}
	file, err := lib.own.store.Lookup(lib.own.head, store.LessonPath(ref))
	if err != nil || file.Blob == "" {
		return Item{}, cmp.Or[error](err, &NotFound{ref})
	}
	one, err := index.Build(lib.own.sourceOf([]store.File{file}))
	if err != nil {
		return Item{}, err
	}
	if e, found := one.Get(ref); found {
		return lib.own.item(e), nil
	}
	return Item{}, &NotFound{ref}
}

// unreadable finds a lesson file that exists but that the index could not take.
func (lib *Library) unreadable(ref string) (id string, problem error) {
	means := func(id string) bool { return id == ref || id+".md" == ref || path.Base(id) == ref }
	for _, held := range lib.own.store.Pending().Held {
		if id, ok := store.LessonID(held.Path); ok && means(id) {
			return id, &held
		}
	}
	if lib.own.index != nil {
		for _, p := range lib.own.index.Problems() {
			if id := strings.TrimSuffix(p.File, ".md"); means(id) {
				return id, &p
			}
		}
	}
	return "", nil
}

// Get returns a whole lesson; see [Library.Find].
func (lib *Library) Get(ctx context.Context, ref string, view View) (*Detail, error) {
	item, err := lib.Find(ctx, ref, view)
	if err != nil {
		return nil, err
	}
	d, err := lib.Load(item)
	if err == nil && lib.Rules().Settings.Cues.Enabled {
		d.Cues = cue.Derive(d.Lesson, d.HasWhen())
	}
	return d, err
}

// Successor follows supersession from a lesson to the one that holds today.
// It returns false if none does.
func (lib *Library) Successor(ctx context.Context, item Item) (Item, bool, error) {
	var visited []string
	for !item.Current() {
		if len(item.SupersededBy) == 0 || slices.Contains(visited, item.ID) {
			return item, false, nil
		}
		visited = append(visited, item.ID)
		next, err := lib.Find(ctx, Item{ID: item.SupersededBy[0], Global: item.Global}.Key(), View{})
		if errors.Is(err, ErrNotFound) {
			return item, false, nil
		} else if err != nil {
			return item, false, err
		}
		item = next
	}
	return item, true, nil
}

// RevOf returns the present version of the store's lesson with exactly this id, or "".
func (lib *Library) RevOf(id string) string {
	file, _ := lib.committed(id) // a damaged store has no lesson
	return file.Blob
}

// ownID resolves a reference to a lesson that may be changed here, even one
// that cannot be read.
func (m *Memory) ownID(ctx context.Context, ref string) (string, error) {
	item, err := m.Find(ctx, ref, View{})
	if err != nil {
		if id, problem := m.unreadable(ref); problem != nil {
			return id, nil
		}
		return "", err
	}
	if !m.Owns(item) {
		return "", fmt.Errorf("%s is in the personal store; add --global to change it there", item.ID)
	}
	return item.ID, nil
}

// anyID is ownID that also takes the exact id of a lesson that has been removed.
func (m *Memory) anyID(ctx context.Context, ref string) (string, error) {
	id, err := m.ownID(ctx, ref)
	if exact := strings.TrimSuffix(ref, ".md"); id != exact && lesson.CheckID(exact) == nil {
		if commits, _ := m.Store.Log(ctx, store.LogFilter{Path: store.LessonPath(exact), Limit: 1}); len(commits) > 0 {
			return exact, nil
		}
	}
	return id, err
}
