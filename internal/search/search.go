// Package search is the one way to look for lessons. It fuses two sources: the
// index of words, and search by meaning where the user has turned that on.
//
// When meaning fails, the memory's Warn is told why and the words' results stand.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
	"gitmem/internal/search/index"
)

const (
	// fusedDepth is how much of each ranking is fused.
	fusedDepth = 50
	// maxUnasked is how many lessons a prompt gets by meaning alone.
	maxUnasked = 2
)

// Lessons returns the lessons that match a query, best first. Never nil.
func Lessons(ctx context.Context, m *memory.Library, q memory.Query) ([]memory.Item, error) {
	byMeaning, err := embed.Closest(ctx, m, q, fusedDepth, false)
	warnWordsOnly(m, err)
	if len(byMeaning) == 0 {
		return m.Search(ctx, q)
	}
	limit := q.Limit
	if limit > 0 {
		q.Limit = max(limit, fusedDepth)
	}
	byWords, err := m.Search(ctx, q)
	if err != nil {
		return nil, err
	}
	items := fuse(byWords, byMeaning)
	if limit > 0 {
		items = items[:min(len(items), limit)]
	}
	for i := range items {
		if q.Explain && items[i].Why == nil {
			items[i].Why = &index.Explanation{Reason: "it is close in meaning, but its words do not match"}
		}
	}
	return items, nil
}

// ByMeaningForPrompt returns the few lessons closest in meaning to a prompt, if
// the user has asked for that.
func ByMeaningForPrompt(ctx context.Context, m *memory.Library, prompt string) []memory.Item {
	if !embed.OnForPrompts(ctx, m) {
		return nil
	}
	items, err := embed.Closest(ctx, m, memory.Query{Text: prompt, Filter: memory.Filter{Unasked: true}}, maxUnasked, true)
	warnWordsOnly(m, err)
	return items
}

func warnWordsOnly(m *memory.Library, cause error) {
	if cause != nil && !errors.Is(cause, embed.ErrOff) {
		m.Warn(fmt.Errorf("searched by words only, not by meaning: %w", cause))
	}
}

// fuse merges the rankings by reciprocal rank, which needs no common scale for
// BM25 scores and cosines. A tie goes to the words.
func fuse(byWords, byMeaning []memory.Item) []memory.Item {
	const damping = 60 // the usual constant: no single first place decides alone
	items := slices.Clone(byWords)
	scores := map[string]float64{}
	for rank, item := range byWords {
		scores[item.Key()] = 1 / float64(damping+rank+1)
	}
	for rank, item := range byMeaning {
		if at := slices.IndexFunc(byWords, func(other memory.Item) bool { return other.Key() == item.Key() }); at >= 0 {
			items[at].ByMeaning = true
		} else {
			items = append(items, item)
		}
		scores[item.Key()] += 1 / float64(damping+rank+1)
	}
	slices.SortStableFunc(items, func(a, b memory.Item) int { return cmp.Compare(scores[b.Key()], scores[a.Key()]) })
	return items
}
