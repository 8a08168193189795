package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A Detail is a whole lesson.
type Detail struct {
	Item
	Body          string           `json:"body"`
	Keywords      []string         `json:"keywords,omitempty"`
	Supersedes    []string         `json:"supersedes,omitempty"`
	Trigger       string           `json:"trigger,omitempty"`
	Action        string           `json:"action,omitempty"`
	Confidence    float64          `json:"confidence,omitempty"` // as written
	Evidence      []string         `json:"evidence,omitempty"`
	LastConfirmed Date             `json:"last_confirmed,omitzero"`
	ReverifyAfter Date             `json:"reverify_after,omitzero"`
	ArchivedOn    Date             `json:"archived_on,omitzero"`
	Anchors       []lesson.Anchor  `json:"anchors,omitempty"`
	Cues          []cue.Cue        `json:"cues,omitempty"` // set by Get alone
	Warnings      []lesson.Problem `json:"warnings,omitempty"`

	Raw []byte `json:"-"` // the file, byte for byte
	// Lesson includes what the store and other lessons say of this one: its
	// privacy, and a supersession written on the other side.
	Lesson *lesson.Lesson `json:"-"`
}

// Find returns the lesson that an id, a unique stem or a name refers to,
// whatever its status. The project's lessons come before personal ones.
func (lib *Library) Find(ctx context.Context, ref string, view View) (item Item, err error) {
	if id, ok := store.LessonID(lib.asStorePath(ref)); ok {
		ref = id
	}
	err = lib.read(ctx, view, func(all shelves, now time.Time) error {
		for _, sh := range all {
			name, personal := strings.CutPrefix(ref, "personal:")
			if personal && !sh.global {
				continue
			}
			if e, ok := sh.index.Get(name); ok {
				item = sh.item(e)
				return nil
			}
			switch ids := sh.index.Resolve(name); len(ids) {
			case 0:
			case 1:
				e, _ := sh.index.Get(ids[0])
				item = sh.item(e)
				return nil
			default:
				return fmt.Errorf("%q could mean any of: %s", ref, strings.Join(ids[:min(len(ids), 10)], ", "))
			}
		}
		if view.AsOf == "" && lib.Initialized() {
			if _, problem := lib.unreadable(ref); problem != nil {
				return problem
			}
		}
		return &NotFound{ref}
	})
	lib.flag(&item, view)
	if err == nil && !view.ValidAt.IsZero() && !item.entry.TrueAt(view.ValidAt) {
		err = fmt.Errorf("%w on %s: %s was not valid then", ErrNotFound, lesson.FormatDate(view.ValidAt), item.ID)
	}
	return item, err
}

// A NotFound is the [ErrNotFound] of a reference that names no lesson.
type NotFound struct{ Ref string }

func (n *NotFound) Error() string { return fmt.Sprintf("%v: %s", ErrNotFound, n.Ref) }
func (n *NotFound) Unwrap() error { return ErrNotFound }

// Nearest returns the id that a mistyped or cut-off reference most likely means, or "".
func (lib *Library) Nearest(ctx context.Context, ref string) string {
	items, _ := lib.List(ctx, Filter{All: true}) // a hint is not worth a second error
	var ids []string
	for _, item := range items {
		if item.ID != ref {
			ids = append(ids, item.ID)
		}
	}
	if at := slices.IndexFunc(ids, func(id string) bool { return len(ref) > 2 && strings.Contains(id, ref) }); at >= 0 {
		return ids[at]
	}
	return textutil.Closest(ref, ids)
}

// asStorePath lets the file that a hook or a listing named stand for its lesson.
func (lib *Library) asStorePath(ref string) string {
	if !strings.HasSuffix(ref, ".md") {
		return ""
	}
	path, _ := lib.StorePath(ref)
	return path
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

// Get returns a whole lesson; see [Library.Find].
func (lib *Library) Get(ctx context.Context, ref string, view View) (*Detail, error) {
	item, err := lib.Find(ctx, ref, view)
	if err != nil {
		return nil, err
	}
	d, err := lib.Load(item)
	if err == nil && lib.Rules().Settings.Cues.Enabled {
		d.Cues = cue.Derive(d.Lesson)
	}
	return d, err
}

// Load reads the whole of a lesson that a list or a search returned.
func (lib *Library) Load(item Item) (*Detail, error) {
	s := lib.own.store
	if !lib.Owns(item) {
		s = lib.personalShelf().store
	}
	raw, err := s.Blob(item.Rev)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", item.ID, err)
	}
	l, err := lesson.Parse(item.ID, raw)
	if err != nil {
		return nil, err
	}
	l.Status, l.SupersededBy, l.Private = item.Status, item.SupersededBy, item.Private
	l.ValidAt, l.InvalidAt = time.Time(item.ValidAt), time.Time(item.InvalidAt)
	return &Detail{
		Item: item, Body: l.Body, Keywords: l.Keywords, Supersedes: l.Supersedes, Trigger: l.Trigger, Action: l.Action,
		Confidence: l.Confidence, Evidence: l.Evidence, LastConfirmed: Date(l.LastConfirmed), ReverifyAfter: Date(l.ReverifyAfter),
		ArchivedOn: Date(l.ArchivedOn), Anchors: l.Anchors, Warnings: l.Warnings, Raw: raw, Lesson: l,
	}, nil
}

// Lessons is List with every lesson read whole, so it costs a read of each.
func (lib *Library) Lessons(ctx context.Context, f Filter) ([]*Detail, error) {
	return lib.loadAll(ctx, f, lib.Load)
}

// Outlines is Lessons for a caller that needs only what a list has, the body, the
// words of the title, anchors, dates of upkeep and supersession. It reads few files.
func (lib *Library) Outlines(ctx context.Context, f Filter) ([]*Detail, error) {
	return lib.loadAll(ctx, f, func(item Item) (*Detail, error) {
		if !item.entry.Plain {
			return lib.Load(item)
		}
		return &Detail{Item: item, Body: item.ShortBody, Lesson: &lesson.Lesson{
			ID: item.ID, Name: item.Name, Description: item.Description, Body: item.ShortBody, FromBranch: item.entry.FromBranch,
			Status: item.Status, SupersededBy: item.SupersededBy, ValidAt: time.Time(item.ValidAt), InvalidAt: time.Time(item.InvalidAt), Private: item.Private,
		}}, nil
	})
}

func (lib *Library) loadAll(ctx context.Context, f Filter, load func(Item) (*Detail, error)) ([]*Detail, error) {
	items, err := lib.List(ctx, f)
	if err != nil {
		return nil, err
	}
	details, faults := make([]*Detail, len(items)), make([]error, len(items))
	local.InParts(len(items), func(from, to int) {
		for i := from; i < to; i++ {
			details[i], faults[i] = load(items[i])
		}
	})
	if err := cmp.Or(faults...); err != nil {
		return nil, err
	}
	return details, nil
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

// ForRule returns the lesson that a rule names, or the one that has replaced it,
// if a hook may show it. When there is such a lesson but it is closed or
// sensitive, the item is returned with false.
func (lib *Library) ForRule(ctx context.Context, ref string) (Item, bool, error) {
	item, err := lib.Find(ctx, ref, View{})
	if errors.Is(err, ErrNotFound) {
		return lib.unindexed(ref)
	}
	if err != nil {
		return Item{}, false, err
	}
	item, current, err := lib.Successor(ctx, item)
	return item, current && !item.Sensitive, err
}

// unindexed stands in for an index that is still being rebuilt.
func (lib *Library) unindexed(id string) (Item, bool, error) {
	if lib.own.index == nil || !lib.own.index.Behind() {
		return Item{}, false, nil
	}
	file, err := lib.own.store.Lookup(lib.own.head, store.LessonPath(id))
	if err != nil || file.Blob == "" {
		return Item{}, false, err
	}
	one, err := index.Build(lib.own.listed([]store.File{file}))
	if err != nil {
		return Item{}, false, err
	}
	e, found := one.Get(id)
	item := lib.own.item(e)
	return item, found && item.Current() && !item.Sensitive, nil
}
