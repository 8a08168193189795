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
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/words"
	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
	"gitmem/internal/textutil"
)

// A small model ranks worse than words do, and errs in other places. So meaning
// moves a lesson's strength by words, of which 1 is worth a hint, up or down.
// The other numbers are values of [embed.Ranking.Closeness].
const (
	meaningWeight = 2.0
	neutral       = 0.28 // moves nothing
	found         = 0.20 // a search lists the lesson without a word in common
	hinted        = 0.40 // a prompt gets its line without a word in common

	hintCut = 0.7 // of the best strength

	// How much of each ranking is fused.
	searchDepth = 50
	hintDepth   = 24
)

// Lessons returns the lessons that match a query, best first. Never nil.
func Lessons(ctx context.Context, lib *memory.Library, q memory.Query) ([]memory.Item, error) {
	ranking, err := embed.Rank(ctx, lib, typedFirst(q.Text))
	warnWordsOnly(lib, err)
	if ranking == nil {
		return lib.Search(ctx, q)
	}
	limit := q.Limit
	if limit > 0 {
		q.Limit = max(limit, searchDepth)
	}
	least := ranking.Floor(found)
	items, err := candidates(ctx, lib, q, ranking, least, searchDepth)
	if err != nil {
		return nil, err
	}
	for i := range items {
		item := &items[i]
		closeness, known := ranking.Closeness(*item)
		if !known {
			continue
		}
		item.Strength = moved(item.Strength, closeness)
		item.ByMeaning = closeness >= least
		if q.Explain && item.Why == nil {
			item.Why = &index.Explanation{Common: 1, Name: 1, Form: 1,
				Reason: "it is close in meaning, but its words do not match"}
		}
		if q.Explain {
			item.Why.Reason += fmt.Sprintf("; closeness in meaning %.2f", closeness)
		}
	}
	strongestFirst(items)
	if limit > 0 {
		items = items[:min(len(items), limit)]
	}
	return items, nil
}

// Hints returns the lessons that are worth showing unasked for a prompt, best
// first, and those that would be by their words but for their meaning.
func Hints(ctx context.Context, lib *memory.Library, q memory.Query) (hints, vetoed []memory.Item, err error) {
	var ranking *embed.Ranking
	// "ok" and "go on" are close to something, and mean nothing.
	if embed.Used(lib) && len(words.Terms(q.Text[:min(len(q.Text), 200)])) >= 2 {
		ranking, err = embed.RankForPrompt(ctx, lib, typedFirst(q.Text))
		warnWordsOnly(lib, err)
	}
	if ranking == nil {
		q.OnlyHints = true
		hints, err = lib.Search(ctx, q)
		return hints, nil, err
	}
	q.Limit = hintDepth
	least := ranking.Floor(hinted)
	items, err := candidates(ctx, lib, q, ranking, least, hintDepth)
	hints, vetoed = judge(items, ranking.Closeness, least)
	return hints, vetoed, err
}

// judge decides again which items are hints, given their closeness in meaning.
// One that is as close as least needs no words.
func judge(
	items []memory.Item, closenessOf func(memory.Item) (float64, bool), least float64,
) (hints, vetoed []memory.Item) {
	best := 0.0
	for i := range items {
		item := &items[i]
		if closeness, known := closenessOf(*item); known {
			item.Strength = moved(item.Strength, closeness)
			if closeness >= least {
				item.Strength = max(item.Strength, 1+closeness-least)
			}
		}
		best = max(best, item.Strength)
	}
	strongestFirst(items)
	for _, item := range items {
		byWords := item.Confident || item.Doubtful
		_, known := closenessOf(item)
		switch {
		case !known && byWords:
			hints = append(hints, item)
		case known && item.Strength >= max(1, hintCut*best):
			// Meaning alone earns a line, never a body.
			item.Confident = byWords && item.Strength >= index.ConfidentFrom
			item.Doubtful = !item.Confident
			item.ByMeaning = !byWords
			hints = append(hints, item)
		case byWords:
			vetoed = append(vetoed, item)
		}
	}
	return hints, vetoed
}

func moved(strength, closeness float64) float64 { return strength + meaningWeight*(closeness-neutral) }

// candidates returns what words find, and then what only meaning does. Never nil.
func candidates(
	ctx context.Context, lib *memory.Library, q memory.Query, ranking *embed.Ranking, least float64, depth int,
) ([]memory.Item, error) {
	byWords, err := lib.Search(ctx, q)
	if err != nil {
		return nil, err
	}
	byMeaning, err := ranking.Closest(ctx, lib, q.Filter, least, depth)
	return append([]memory.Item{}, textutil.UniqueBy(append(byWords, byMeaning...), memory.Item.Key)...), err
}

func strongestFirst(items []memory.Item) {
	slices.SortStableFunc(items, func(a, b memory.Item) int { return cmp.Compare(b.Strength, a.Strength) })
}

// typedFirst moves pasted logs and code to the end, since a model reads only the start.
func typedFirst(text string) string {
	const enough = 16 << 10 // bytes at each end of a long paste
	if len(text) > 2*enough {
		text = strings.ToValidUTF8(text[:enough]+"\n"+text[len(text)-enough:], "")
	}
	var typed, pasted strings.Builder
	for stretch, isPasted := range words.Stretches(text) {
		if isPasted {
			pasted.WriteString(" " + stretch)
		} else {
			typed.WriteString(stretch)
		}
	}
	return typed.String() + pasted.String()
}

func warnWordsOnly(lib *memory.Library, cause error) {
	if cause != nil && !errors.Is(cause, embed.ErrOff) {
		lib.Warn(fmt.Errorf("searched by words only, not by meaning: %w", cause))
	}
}
