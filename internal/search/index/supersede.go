package index

import (
	"cmp"
	"slices"
	"time"

	"gitmem/internal/lesson"
)

// Supersession is worked out when an entry is read and never stored, because
// adding any lesson can change what a reference means.

// A successor is a lesson that replaces another.
type successor struct {
	id      string // or the reference as written, if it names no one lesson
	validAt time.Time
}

// entry completes a record with what other lessons say of it.
func (ix *Index) entry(r record) Entry {
	e := r.Entry
	e.SupersededBy = nil
	next := ix.successorsOf(r)
	if len(next) == 0 {
		return e
	}
	if cycle := ix.cycleWonBy(r); cycle != nil {
		next = slices.DeleteFunc(slices.Clone(next), func(s successor) bool { return cycle[s.id] })
		if len(next) == 0 {
			if e.Status == lesson.Superseded {
				e.Status, e.InvalidAt = lesson.Active, time.Time{}
			}
			return e
		}
	}
	if !lesson.Closed(e.Status) {
		e.Status = lesson.Superseded
	}
	for _, s := range next {
		e.SupersededBy = append(e.SupersededBy, s.id)
	}
	if e.InvalidAt.IsZero() {
		// An undated successor applies already, and sorts first.
		e.InvalidAt = slices.MinFunc(next, func(a, b successor) int { return a.validAt.Compare(b.validAt) }).validAt
	}
	return e
}

// successorsOf returns, by id, the lessons that r says replace it and those
// that say they replace r.
func (ix *Index) successorsOf(r record) []successor {
	ix.mu.Lock()
	next, known := ix.successors[r.ID]
	ix.mu.Unlock()
	if known {
		return next
	}
	for _, ref := range r.SupersededBy {
		switch ids, self := ix.resolveOthers(ref, r.ID); {
		case len(ids) == 1:
			other, _ := ix.recordOf(ids[0])
			next = append(next, successor{ids[0], other.ValidAt})
		case len(ids) > 1 || !self:
			next = append(next, successor{id: ref})
		}
	}
	for _, key := range nameKeys(keySupersedes, r.Entry) {
		for _, other := range ix.recordsWith(key) {
			if slices.ContainsFunc(other.supersedes, func(ref string) bool {
				if keySupersedes.of(slug(ref)) != key {
					return false
				}
				ids, _ := ix.resolveOthers(ref, other.ID)
				return len(ids) == 1 && ids[0] == r.ID
			}) {
				next = append(next, successor{other.ID, other.ValidAt})
			}
		}
	}
	if len(next) == 0 {
		return nil
	}
	slices.SortStableFunc(next, func(a, b successor) int { return cmp.Compare(a.id, b.id) })
	next = slices.CompactFunc(next, func(a, b successor) bool { return a.id == b.id })
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.successors == nil {
		ix.successors = map[string][]successor{}
	}
	ix.successors[r.ID] = next
	return next
}

// resolveOthers resolves a reference written in the lesson from, leaving that lesson out.
func (ix *Index) resolveOthers(ref, from string) (ids []string, self bool) {
	for _, id := range ix.resolve(ref) {
		if id == from {
			self = true
		} else {
			ids = append(ids, id)
		}
	}
	return ids, self
}

func (ix *Index) recordOf(id string) (record, bool) {
	if found := ix.recordsWith(keyID.of(id)); len(found) > 0 {
		return found[0], true
	}
	return record{}, false
}

// cycleWonBy returns the ids of the lessons that replace one another in a
// circle with r, if r is the one to stay open: open by its own word if any is,
// and then the newest.
func (ix *Index) cycleWonBy(r record) map[string]bool {
	predecessors := map[string][]string{}
	for todo := []string{r.ID}; len(todo) > 0; todo = todo[1:] {
		for _, s := range ix.successorsByID(todo[0]) {
			if predecessors[s.id] == nil && s.id != r.ID {
				todo = append(todo, s.id)
			}
			predecessors[s.id] = append(predecessors[s.id], todo[0])
		}
	}
	var cycle map[string]bool
	for todo := predecessors[r.ID]; len(todo) > 0; todo = todo[1:] {
		if cycle[todo[0]] {
			continue
		}
		if other, _ := ix.recordOf(todo[0]); outlives(other, r) {
			return nil
		}
		if cycle == nil {
			cycle = map[string]bool{}
		}
		cycle[todo[0]] = true
		todo = append(todo, predecessors[todo[0]]...)
	}
	return cycle
}

func (ix *Index) successorsByID(id string) []successor {
	ix.mu.Lock()
	next, known := ix.successors[id]
	ix.mu.Unlock()
	if known {
		return next
	}
	if r, ok := ix.recordOf(id); ok {
		return ix.successorsOf(r)
	}
	return nil
}

func outlives(a, b record) bool {
	openness := func(r record) int {
		switch {
		case !lesson.Closed(r.Status):
			return 2
		case r.Status == lesson.Superseded:
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(openness(a), openness(b)), a.ValidAt.Compare(b.ValidAt), cmp.Compare(a.ID, b.ID)) > 0
}
