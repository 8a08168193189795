// Package agenda is the one queue of what waits for a person's decision. Call [List].
package agenda

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

// The kinds of entry besides those of [upkeep.Queue].
const (
	Conflict  = "conflict"
	KeptBack  = "kept-back"
	Candidate = "candidate"
	Dream     = "dream"
)

// byUrgency lists every kind. Those up to the stale ones can mislead an agent or a team today.
func byUrgency() []string {
	return []string{Conflict, KeptBack, upkeep.ReviewStale, upkeep.ReviewUnhelpful, Candidate, Dream, upkeep.ReviewNew, upkeep.ReviewUnused}
}

func rank(kind string) int { return slices.Index(byUrgency(), kind) }

// Urgent reports whether an entry should not wait.
func Urgent(e upkeep.Entry) bool { return rank(e.Kind) <= rank(upkeep.ReviewStale) }

// List returns the queue, most urgent first, with each lesson once. A candidate
// and the dream plan are no lessons: they have only an id and a description. Never nil.
func List(ctx context.Context, m *memory.Memory) ([]upkeep.Entry, error) {
	return gather(ctx, m, conflicts, keptBack, upkeep.Queue, candidates, dream)
}

// WithoutCandidates is List for a caller that has those from [learn.List].
func WithoutCandidates(ctx context.Context, m *memory.Memory) ([]upkeep.Entry, error) {
	return gather(ctx, m, conflicts, keptBack, upkeep.Queue, dream)
}

func gather(ctx context.Context, m *memory.Memory, sources ...func(context.Context, *memory.Memory) ([]upkeep.Entry, error)) ([]upkeep.Entry, error) {
	all := []upkeep.Entry{}
	for _, source := range sources {
		entries, err := source(ctx, m)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	all = textutil.UniqueBy(all, func(e upkeep.Entry) string { return cmp.Or(e.File, e.Kind+" "+e.ID) })
	slices.SortStableFunc(all, func(a, b upkeep.Entry) int { return rank(a.Kind) - rank(b.Kind) })
	return all, nil
}

// SumUp counts a queue by kind, as in "1 conflict, 3 stale".
func SumUp(queue []upkeep.Entry) string {
	counts := map[string]int{}
	for _, e := range queue {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range byUrgency() {
		switch n := counts[kind]; {
		case n == 0:
		case kind == Dream:
			parts = append(parts, "a clean-up plan")
		case n > 1 && (kind == Conflict || kind == Candidate):
			parts = append(parts, fmt.Sprintf("%d %ss", n, kind))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(kind, "-", " ")))
		}
	}
	return strings.Join(parts, ", ")
}

// about returns the entry of a lesson, or of another file of the store.
func about(ctx context.Context, m *memory.Memory, id, kind, reason string) upkeep.Entry {
	item, err := m.Find(ctx, id, memory.View{})
	if err != nil || item.ID != id || !m.Owns(item) {
		item = memory.Item{ID: id, Description: id}
	}
	return upkeep.Entry{Item: item, Kind: kind, Reasons: []string{reason}}
}

func conflicts(ctx context.Context, m *memory.Memory) (entries []upkeep.Entry, err error) {
	found, err := m.Conflicts()
	for _, c := range found {
		entries = append(entries, about(ctx, m, c.ID, Conflict, "two changes could not be merged; `gitmem conflicts` shows both"))
	}
	return entries, err
}

func keptBack(ctx context.Context, m *memory.Memory) (entries []upkeep.Entry, err error) {
	found, err := m.KeptBack(ctx)
	for _, k := range found {
		reason := "sync leaves it on this machine: " + k.Reason
		if k.Command != "" {
			reason += "; `" + k.Command + "` frees it"
		}
		entries = append(entries, about(ctx, m, k.ID, KeptBack, reason))
	}
	return entries, err
}

func candidates(ctx context.Context, m *memory.Memory) (entries []upkeep.Entry, err error) {
	found, err := learn.List(ctx, m)
	for _, c := range found {
		entries = append(entries, upkeep.Entry{
			Item: memory.Item{ID: c.ID, Description: c.Draft.Description, Private: c.Private},
			Kind: Candidate, Reasons: []string{"proposed as a lesson (" + c.Kind + "); `gitmem learn` has the evidence"},
		})
	}
	return entries, err
}

func dream(ctx context.Context, m *memory.Memory) ([]upkeep.Entry, error) {
	plan, err := upkeep.PlanToReview(ctx, m)
	if err != nil || plan.Changes+plan.Questions == 0 {
		return nil, err
	}
	return []upkeep.Entry{{
		Item: memory.Item{ID: "dream-plan", Description: "A clean-up is planned"},
		Kind: Dream, Reasons: []string{fmt.Sprintf("changes ready: %d; points to judge: %d; `gitmem dream` prints them", plan.Changes, plan.Questions)},
	}}, nil
}
