package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index"
)

// An Item is a lesson as lists and search results show it.
type Item struct {
	ID           string   `json:"id"`
	Description  string   `json:"description"`
	Rev          string   `json:"rev"` // the blob hash
	Status       string   `json:"status"`
	Name         string   `json:"name,omitempty"`
	Type         string   `json:"type,omitempty"`
	Topic        string   `json:"topic,omitempty"`
	Subtopic     string   `json:"subtopic,omitempty"`
	Project      string   `json:"project,omitempty"`
	Paths        []string `json:"paths,omitempty"`
	ImportedFrom []string `json:"imported_from,omitempty"`
	Commands     []string `json:"commands,omitempty"`
	SupersededBy []string `json:"superseded_by,omitempty"`
	ValidAt      Date     `json:"valid_at,omitzero"`
	InvalidAt    Date     `json:"invalid_at,omitzero"`
	Private      bool     `json:"private"`
	Sensitive    bool     `json:"sensitive,omitempty"`
	Pinned       bool     `json:"pinned,omitempty"`
	Global       bool     `json:"global,omitempty"` // from the personal store
	File         string   `json:"file"`

	// CodeChanged is set if the last check found that its anchored code had changed.
	CodeChanged *CodeChange `json:"code_changed,omitempty"`
	// Unlanded is the branch that it came from, if this checkout lacks that work.
	Unlanded string `json:"unlanded,omitempty"`

	// These three are set by Search alone.
	Score       float64 `json:"score,omitempty"`
	index.Match `json:"-"`
	Why         *index.Explanation `json:"why,omitempty"`

	ByMeaning bool `json:"by_meaning,omitempty"` // see package embed

	Size      int    `json:"-"` // of the file, in bytes
	ShortBody string `json:"-"` // the body, unless it is long

	entry index.Entry
}

// Key tells a lesson from one with the same id in the other store.
func (it Item) Key() string {
	if it.Global {
		return "personal:" + it.ID
	}
	return it.ID
}

// Current reports whether the lesson holds today.
func (it Item) Current() bool { return it.entry.CurrentAt(time.Now()) }

// Lasting reports whether the lesson holds today, here or on the trunk. It is the
// test for files that all checkouts share, such as MEMORY.md.
func (it Item) Lasting() bool { return it.Current() || it.entry.HoldsOnTrunk }

// Owns is false for a personal lesson that a project merely searches.
func (lib *Library) Owns(it Item) bool { return !it.Global || lib.Project == nil }

// A Filter chooses lessons. The zero Filter keeps the current ones.
type Filter struct {
	View
	Type, Topic string
	All         bool // closed and archived lessons, and other projects', too
	// Unasked is for text that reaches an agent without anyone having asked for
	// it. It leaves out sensitive lessons, and those scoped to work that is lacking here.
	Unasked bool
}

func (lib *Library) keeps(f Filter, all shelves, at int, e index.Entry, now time.Time) bool {
	switch {
	case f.Unasked && e.Sensitive,
		f.Unasked && e.Scope == ScopeBranch && lib.unlanded(e) != "",
		f.Type != "" && !strings.EqualFold(f.Type, e.Type),
		f.Topic != "" && !strings.EqualFold(f.Topic, e.Topic):
		return false
	case !f.ValidAt.IsZero() && !e.TrueAt(f.ValidAt):
		return false
	case f.All:
		return true
	case f.ValidAt.IsZero() && !e.CurrentAt(now):
		return false
	}
	return lib.appliesHere(e.Project, all[at].global) && !all.shadowed(at, e.ID, now)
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
	err = lib.read(ctx, q.View, func(all shelves, now time.Time) error {
		hits := index.Search(index.Query{
			Text: q.Text, Limit: q.Limit, Context: q.Files, Answer: q.Answer, Explain: q.Explain, OnlyHints: q.OnlyHints, OnlyConfident: q.OnlyConfident,
			Keep: func(at int, e index.Entry) bool { return lib.keeps(q.Filter, all, at, e, now) },
		}, all.indexes()...)
		items = make([]Item, len(hits))
		for i, hit := range hits {
			items[i] = all[hit.Index].item(hit.Entry)
			items[i].Score, items[i].Match, items[i].Why = hit.Score, hit.Match, hit.Why
			lib.flag(&items[i], q.View)
		}
		return nil
	})
	return items, err
}

// List returns lessons by id, the project's before the personal ones. Never nil.
func (lib *Library) List(ctx context.Context, f Filter) ([]Item, error) {
	return lib.collect(ctx, f, (*index.Index).Entries)
}

// Pinned returns the lessons that load at every start.
func (lib *Library) Pinned(ctx context.Context) ([]Item, error) {
	return lib.collect(ctx, Filter{Unasked: true}, (*index.Index).Pinned)
}

// ForPaths returns the lessons whose paths match any of these project-relative
// ones, and that a hook may show.
func (lib *Library) ForPaths(ctx context.Context, paths []string) ([]Item, error) {
	return lib.collect(ctx, Filter{Unasked: true}, func(ix *index.Index) []index.Entry {
		return ix.ForPaths(paths, lib.Rules().Case)
	})
}

func (lib *Library) collect(ctx context.Context, f Filter, pick func(*index.Index) []index.Entry) (items []Item, err error) {
	err = lib.read(ctx, f.View, func(all shelves, now time.Time) error {
		items = []Item{}
		for at, sh := range all {
			entries := pick(sh.index)
			items = slices.Grow(items, len(entries))
			for _, e := range entries {
				if lib.keeps(f, all, at, e, now) {
					items = append(items, sh.item(e))
					lib.flag(&items[len(items)-1], f.View)
				}
			}
		}
		return nil
	})
	return items, err
}
