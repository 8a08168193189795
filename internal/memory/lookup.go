package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
)

// A View chooses lessons by when they were recorded and when they were true. The zero View is the present.
type View struct {
	// AsOf is a date or a revision: only what had been recorded by then counts.
	// A date without a time includes that whole day, in UTC.
	AsOf string
	// ValidAt keeps the lessons that were true at that time.
	ValidAt time.Time
	// Now is when lessons must be current in a view of the past, if not at the moment of AsOf.
	Now time.Time
}

// A Filter chooses lessons. The zero Filter keeps the current ones.
type Filter struct {
	View
	Type, Topic string
	All         bool // closed and archived lessons, and other projects', too
	Own         bool // not the personal lessons that a project merely searches
	// Unasked is for text that reaches an agent without anyone having asked for
	// it. It leaves out sensitive lessons, and those scoped to work that is lacking here.
	Unasked bool
}

// A lookup is the stores that one question is asked of, with their indexes open: the project's first.
type lookup struct {
	lib    *Library
	stores []*indexedStore
	now    time.Time // in a view of the past, that moment
}

// look is the one way to ask a question of the lessons. If a cache turns out to be damaged
// it is rebuilt and the question is asked again, so ask must start afresh each time.
func (lib *Library) look(ctx context.Context, view View, ask func(lookup) error) error {
	stores := slices.DeleteFunc([]*indexedStore{lib.own, lib.personalStore()}, func(s *indexedStore) bool {
		return s.store == nil && !s.fixed
	})
	for attempt := 0; ; attempt++ {
		l, err := lookup{lib, stores, time.Now()}.open(ctx, view.AsOf)
		if err != nil {
			return err
		}
		if !view.Now.IsZero() {
			l.now = view.Now
		}
		err = ask(l)
		damaged := slices.IndexFunc(l.stores, func(s *indexedStore) bool { return s.index.Err() != nil })
		if view.AsOf != "" {
			l.closeIndexes()
		}
		if damaged < 0 {
			return err
		}
		if attempt == len(stores) {
			return index.ErrDamaged
		}
		stores[damaged].closeIndex()
		if err := index.Discard(stores[damaged].cacheDir()); err != nil {
			return err
		}
	}
}

// open returns the lookup with the indexes of the present, or else of a date or revision.
func (l lookup) open(ctx context.Context, asOf string) (lookup, error) {
	if asOf == "" {
		for _, s := range l.stores {
			if _, err := s.open(ctx); err != nil {
				return l, err
			}
		}
		return l, nil
	}
	past := lookup{lib: l.lib}
	for _, s := range l.stores {
		files, then, err := l.lib.filesAsOf(ctx, s, asOf)
		if err == nil {
			s, err = s.withFiles(files)
		}
		if err != nil {
			past.closeIndexes()
			return l, err
		}
		past.stores, past.now = append(past.stores, s), then
	}
	return past, nil
}

func (l lookup) closeIndexes() {
	for _, s := range l.stores {
		s.closeIndex()
	}
}

// filesAsOf returns a store's files as they were at a date or revision, and when that was.
func (lib *Library) filesAsOf(ctx context.Context, s *indexedStore, asOf string) ([]store.File, time.Time, error) {
	then, commit, err := lib.moment(ctx, asOf)
	if err != nil {
		return nil, then, err
	}
	if commit != nil && s == lib.own {
		files, err := s.store.FilesAt(ctx, *commit)
		return files, then, err
	}
	files, err := s.store.FilesAsOf(ctx, then)
	return files, then, err
}

// Moment returns the time that a date or revision stands for; "" means now.
func (lib *Library) Moment(ctx context.Context, asOf string) (time.Time, error) {
	if asOf == "" {
		return Now(), nil
	}
	at, _, err := lib.moment(ctx, asOf)
	return at, err
}

// moment reads a date, a revision of the memory, or failing that one of the
// project, such as a release tag, which stands for its date.
func (lib *Library) moment(ctx context.Context, when string) (time.Time, *store.Commit, error) {
	t, dateErr := lesson.ParseDate(when)
	if dateErr == nil {
		if !strings.Contains(when, ":") {
			t = t.Add(day - time.Second)
		}
		return t, nil, nil
	}
	if lib.Initialized() {
		if commit, err := lib.own.store.Commit(ctx, when); err == nil {
			return commit.Time, &commit, nil
		}
	}
	if lib.Project != nil {
		if commits, _ := lib.Project.Commits(ctx, when, 1); len(commits) == 1 {
			return commits[0].CommitTime, nil, nil
		}
	}
	return t, nil, fmt.Errorf("no such revision, and %w", dateErr)
}

func (l lookup) indexes() []*index.Index {
	indexes := make([]*index.Index, len(l.stores))
	for i, s := range l.stores {
		indexes[i] = s.index
	}
	return indexes
}

// keeps reports whether a filter lets through an entry of the store at this position.
func (l lookup) keeps(f Filter, at int, e index.Entry) bool {
	switch {
	case f.Own && l.stores[at].global != l.lib.own.global,
		f.Unasked && e.Sensitive,
		f.Unasked && e.Scope == scopeBranch && l.lib.unlanded(e) != "",
		f.Type != "" && !strings.EqualFold(f.Type, e.Type),
		f.Topic != "" && !strings.EqualFold(f.Topic, e.Topic),
		!f.ValidAt.IsZero() && !e.TrueAt(f.ValidAt):
		return false
	case f.All:
		return true
	case f.ValidAt.IsZero() && !e.CurrentAt(l.now):
		return false
	}
	// A current lesson of the project hides a personal one with its id, as after promote.
	hides := func(earlier *indexedStore) bool {
		other, exists := earlier.index.Get(e.ID)
		return exists && other.CurrentAt(l.now)
	}
	return l.lib.appliesHere(e.Project, l.stores[at].global) && !slices.ContainsFunc(l.stores[:at], hides)
}

// item returns an entry of the store at this position, with the doubts that this checkout has about it.
func (l lookup) item(at int, e index.Entry) Item {
	s := l.stores[at]
	item := s.item(e)
	if s == l.lib.own && l.lib.Project != nil {
		item.Unlanded, item.CodeChanged = l.lib.unlanded(e), l.lib.codeChange(item)
	}
	return item
}

// A Query is a search. Its text is plain words, never syntax.
type Query struct {
	Filter
	Text    string
	Limit   int      // zero for no limit
	Files   []string // what the session has touched, as a weak hint
	Answer  string   // the end of what its agent said last, as another
	Explain bool
	// OnlyHints asks for just the lessons that are worth showing unasked, and
	// OnlyConfident for those that are worth more than a line.
	OnlyHints, OnlyConfident bool
}

// Search returns the lessons that match, best first. Never nil.
func (lib *Library) Search(ctx context.Context, q Query) (items []Item, err error) {
	err = lib.look(ctx, q.View, func(l lookup) error {
		hits := index.Search(index.Query{
			Text: q.Text, Limit: q.Limit, Context: q.Files, Answer: q.Answer,
			Explain: q.Explain, OnlyHints: q.OnlyHints, OnlyConfident: q.OnlyConfident,
			Keep: func(at int, e index.Entry) bool { return l.keeps(q.Filter, at, e) },
		}, l.indexes()...)
		items = make([]Item, len(hits))
		for i, hit := range hits {
			items[i] = l.item(hit.Index, hit.Entry)
			items[i].Score, items[i].Match, items[i].Why = hit.Score, hit.Match, hit.Why
		}
		return nil
	})
	return items, err
}

// A Selector picks entries of an index, as [index.Index.Pinned] does.
type Selector func(*index.Index) []index.Entry

// Select returns the lessons that pass a filter among those that pick finds in each
// store, the project's before the personal ones. Never nil.
func (lib *Library) Select(ctx context.Context, f Filter, pick Selector) (items []Item, err error) {
	err = lib.look(ctx, f.View, func(l lookup) error {
		items = []Item{}
		for at, s := range l.stores {
			entries := pick(s.index)
			items = slices.Grow(items, len(entries))
			for _, e := range entries {
				if l.keeps(f, at, e) {
					items = append(items, l.item(at, e))
				}
			}
		}
		return nil
	})
	return items, err
}

// List returns lessons by id, the project's before the personal ones. Never nil.
func (lib *Library) List(ctx context.Context, f Filter) ([]Item, error) {
	return lib.Select(ctx, f, (*index.Index).Entries)
}

// Lessons is List with every lesson loaded, so it costs a read of each.
func (lib *Library) Lessons(ctx context.Context, f Filter) ([]*Detail, error) {
	items, err := lib.List(ctx, f)
	if err != nil {
		return nil, err
	}
	details, faults := make([]*Detail, len(items)), make([]error, len(items))
	local.InParts(len(items), func(from, to int) {
		for i := from; i < to; i++ {
			details[i], faults[i] = lib.Load(items[i])
		}
	})
	if err := cmp.Or(faults...); err != nil {
		return nil, err
	}
	return details, nil
}

// Versions returns the first lessons, up to limit, that pass the filter and are still at
// one of these versions; see [Item.Version]. It is for an index kept outside this package.
func (lib *Library) Versions(ctx context.Context, f Filter, versions []string, limit int) (items []Item, err error) {
	err = lib.look(ctx, f.View, func(l lookup) error {
		items = nil
		for _, version := range versions {
			if len(items) == limit {
				break
			}
			rev, key, _ := strings.Cut(version, " ")
			id, personal := strings.CutPrefix(key, personalPrefix)
			for at, s := range l.stores {
				if e, ok := s.index.Get(id); ok && s.global == personal && e.Rev == rev && l.keeps(f, at, e) {
					items = append(items, l.item(at, e))
				}
			}
		}
		return nil
	})
	return items, err
}

// Revision returns a text that changes whenever a lesson does, in either store. It is ""
// while an index is behind. Like any look-up, it first brings the indexes up to date.
func (lib *Library) Revision(ctx context.Context) (revision string, err error) {
	err = lib.look(ctx, View{}, func(l lookup) error {
		revision = ""
		for _, s := range l.stores {
			revision += s.head.Shared + "-" + s.head.Private + " "
		}
		return nil
	})
	if lib.Behind() {
		return "", err
	}
	return revision, err
}

// Size returns the number of lessons in both stores, closed ones included, or 0 if they cannot be read.
func (lib *Library) Size(ctx context.Context) (size int) {
	_ = lib.look(ctx, View{}, func(l lookup) error {
		size = 0
		for _, s := range l.stores {
			size += s.index.Len()
		}
		return nil
	})
	return size
}

// Count returns the number of the store's own lessons that hold now, or did within the hour.
func (m *Memory) Count(ctx context.Context) (count int, err error) {
	err = m.look(ctx, View{}, func(l lookup) error {
		// The cache spares each session's start a look at every lesson.
		key, savedKey := fmt.Sprint(m.own.head, l.now.Truncate(time.Hour).Unix()), ""
		if count, savedKey = local.Last[int](m.local, local.Count); savedKey == key {
			return nil
		}
		count = 0
		m.own.index.Where(func(e index.Entry) bool {
			if l.keeps(Filter{}, 0, e) {
				count++
			}
			return false
		})
		if !m.own.behind() && m.own.index.Err() == nil {
			m.local.Keep(local.Count, key, count)
		}
		return nil
	})
	return count, err
}

// Problems lists the committed lessons that cannot be read, and the values in
// others that were ignored.
func (m *Memory) Problems(ctx context.Context) (problems []lesson.Problem, err error) {
	err = m.look(ctx, View{}, func(lookup) error {
		problems = m.own.index.Problems()
		return nil
	})
	return problems, err
}
