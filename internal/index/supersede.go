package index

import (
	"cmp"
	"slices"
	"time"

	"gitmem/internal/lesson"
)

// Supersession is worked out when an entry is read and never stored, because
// adding any lesson can change what a reference means, and because a lesson from a
// branch replaces another only in the checkouts that have its work.

// A Reach says how far the work that a lesson came from has come.
type Reach int

// The reaches, from least to most.
const (
	NotHere  Reach = iota // the checkout lacks the work
	OnlyHere              // the checkout has it, and the trunk does not
	OnTrunk               // or the lesson came from no branch
)

// A ReachFunc says how far a lesson from a branch counts as the successor of
// another. It may call [Index.FromBranches].
type ReachFunc func(successor, old *Entry) Reach

// SetReach must come before any read. Without it, all work is on the trunk.
func (ix *Index) SetReach(reach ReachFunc) { ix.reach = reach }

// FromBranches returns the lessons that have a from_branch, each as its own file tells it.
func (ix *Index) FromBranches() []Entry {
	return read(ix, func() (entries []Entry) {
		for _, r := range ix.recordsWith(keyFromBranch.of("")) {
			entries = append(entries, r.Entry)
		}
		return entries
	})
}

// A successor is a lesson that replaces another.
type successor struct {
	id      string // or the reference as written, if it names no one lesson
	validAt time.Time
	branch  bool // it came from one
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
	inForce, farthest := ix.successorsInForce(e, next)
	if farthest == NotHere {
		return withoutSuccessors(e, next)
	}
	e.HoldsOnTrunk = farthest == OnlyHere && withoutSuccessors(e, next).CurrentAt(time.Now())
	if !lesson.Closed(e.Status) {
		e.Status = lesson.Superseded
	}
	for _, s := range inForce {
		e.SupersededBy = append(e.SupersededBy, s.id)
	}
	// A lesson from a branch could not write an earlier end into the old one's file.
	first := earliest(inForce)
	if e.InvalidAt.IsZero() || first.branch && !lesson.Closed(r.Status) && first.validAt.Before(e.InvalidAt) {
		e.InvalidAt = first.validAt
	}
	return e
}

// earliest returns the successor that applies first. An undated one applies already.
func earliest(next []successor) successor {
	return slices.MinFunc(next, func(a, b successor) int { return a.validAt.Compare(b.validAt) })
}

// withoutSuccessors returns e as it is where its successors do not count. Its file
// may have been closed on their account.
func withoutSuccessors(e Entry, next []successor) Entry {
	if e.Status == lesson.Superseded {
		e.Status = lesson.Active
		if !e.InvalidAt.Before(earliest(next).validAt) {
			e.InvalidAt = time.Time{}
		}
	}
	return e
}

// successorsInForce returns those of e's successors that replace it in this
// checkout, and how far the farthest has come.
func (ix *Index) successorsInForce(e Entry, next []successor) (inForce []successor, farthest Reach) {
	if ix.reach == nil || !slices.ContainsFunc(next, func(s successor) bool { return s.branch }) {
		return next, OnTrunk
	}
	for _, s := range next {
		if reach := ix.reachOf(s, e, map[string]bool{e.ID: true}); reach != NotHere {
			inForce, farthest = append(inForce, s), max(farthest, reach)
		}
	}
	return inForce, farthest
}

// reachOf returns how far a successor has come, or any lesson that replaces it in turn.
func (ix *Index) reachOf(s successor, old Entry, visited map[string]bool) Reach {
	if !s.branch {
		return OnTrunk
	}
	visited[s.id] = true
	r, _ := ix.recordOf(s.id)
	reach := ix.reach(&r.Entry, &old)
	for _, later := range ix.successorsOf(r) {
		if reach != OnTrunk && !visited[later.id] {
			reach = max(reach, ix.reachOf(later, old, visited))
		}
	}
	return reach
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
			next = append(next, successor{ids[0], other.ValidAt, other.FromBranch != ""})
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
				next = append(next, successor{other.ID, other.ValidAt, other.FromBranch != ""})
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
