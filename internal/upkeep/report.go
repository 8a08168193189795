package upkeep

import (
	"context"
	"maps"
	"slices"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/store"
)

// A report is what the last run of [Stale] found. It is kept in [local.Stale], so that
// hooks can speak of it without reading code or every lesson.
type report struct {
	Checked time.Time      `json:"checked"`
	Head    store.Revision `json:"head"`
	Doubts  []Doubt        `json:"doubts"`
	// Due holds every reverify_after, passed or not.
	Due map[string]time.Time `json:"due"`
}

// A Doubt is the kinds of finding about one lesson.
type Doubt struct {
	ID    string   `json:"id"`
	Kinds []string `json:"kinds"`
	Rev   string   `json:"rev"` // the version that was checked
}

func lastReport(m *memory.Memory) report {
	r, _ := local.Last[report](m.Local(), local.Stale)
	return r
}

// TrimReport drops the last check's findings about lessons that are gone; see [memory.Trimmers].
func TrimReport(_ context.Context, lib *memory.Library) error {
	return local.Trim(lib.Local(), local.Stale, func(r *report) {
		r.Doubts = slices.DeleteFunc(r.Doubts, func(d Doubt) bool { return lib.RevOf(d.ID) == "" })
		maps.DeleteFunc(r.Due, func(id string, _ time.Time) bool { return lib.RevOf(id) == "" })
	})
}

func (c *checker) save(head store.Revision, lessons []*memory.Detail) {
	r := report{Checked: time.Now(), Head: head, Due: map[string]time.Time{}}
	revs := make(map[string]string, len(lessons))
	for _, d := range lessons {
		revs[d.ID] = d.Rev
	}
	for _, f := range c.findings {
		if f.Sensitive {
			continue
		}
		if len(r.Doubts) == 0 || r.Doubts[len(r.Doubts)-1].ID != f.ID {
			r.Doubts = append(r.Doubts, Doubt{ID: f.ID, Rev: revs[f.ID]})
		}
		last := &r.Doubts[len(r.Doubts)-1]
		last.Kinds = slices.Compact(append(last.Kinds, f.Kind))
	}
	for _, d := range lessons {
		if d.Current() && !d.ReverifyAfter.IsZero() {
			r.Due[d.ID] = time.Time(d.ReverifyAfter)
		}
	}
	c.memory.Local().Keep(local.Stale, "", r) // each finding names the version that it is about
	if c.memory.Project != nil {
		c.memory.SaveCodeChanges(c.head, c.changed)
	}
}

// changedSince lists the lessons that differ from a revision, or all if that one is lost.
func changedSince(m *memory.Memory, then store.Revision) (map[string]string, error) {
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	changes, err := m.Store.Diff(then, head)
	if err != nil {
		changes, err = m.Store.Diff(store.Revision{}, head)
	}
	blobs := map[string]string{}
	for _, c := range changes {
		if id, isLesson := store.LessonID(c.Path); isLesson && blobs[id] == "" {
			blobs[id] = c.New
		}
	}
	return blobs, err
}

// Doubts returns what the last check found about lessons that have not changed
// since, sensitive ones aside.
func Doubts(m *memory.Memory) []Doubt {
	r := lastReport(m)
	head, err := m.Store.Head()
	// Every start asks, so no lesson is looked up in a store that is as it was checked.
	unchanged := err == nil && head == r.Head
	return slices.DeleteFunc(r.Doubts, func(d Doubt) bool {
		if d.Rev == "" || unchanged {
			return d.Rev == ""
		}
		file, _ := m.Store.Lookup(head, store.LessonPath(d.ID)) // a damaged store has no lesson
		return file.Blob != d.Rev
	})
}

// LastChecked returns when lessons were last checked for staleness, or the zero time.
func LastChecked(m *memory.Memory) time.Time {
	r, _ := local.Last[struct{ Checked time.Time }](m.Local(), local.Stale)
	return r.Checked
}

// overdueTimeout bounds the first look at a huge store.
const overdueTimeout = time.Second

// overdueIDs lists the lessons whose reverify_after has passed and that a hook may
// name. It reads only those that changed since the last check.
func overdueIDs(ctx context.Context, m *memory.Memory) (ids []string, err error) {
	r := lastReport(m)
	changed, err := changedSince(m, r.Head)
	due, giveUp := map[string]time.Time{}, time.Now().Add(overdueTimeout)
	maps.Copy(due, r.Due)
	for id, blob := range changed {
		delete(due, id)
		if blob == "" || time.Now().After(giveUp) {
			continue
		}
		data, _ := m.Store.Blob(blob)
		if l, err := lesson.Parse(id, data); err == nil && !l.ReverifyAfter.IsZero() {
			due[id] = l.ReverifyAfter
		}
	}
	for _, id := range slices.Sorted(maps.Keys(due)) {
		if !due[id].Before(memory.Today()) {
			continue
		}
		item, err := m.Find(ctx, id, memory.View{})
		if err == nil && item.Current() && !item.Sensitive && concerns(m, item) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
