package textutil

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// Diff returns the change as a unified diff, or "" if there is none.
func Diff(oldName, newName, old, new string) string {
	return udiff.Unified(oldName, newName, old, new)
}

// A hunk replaces the base's tokens from lo up to hi.
type hunk struct {
	lo, hi int
	with   []string
}

func (h hunk) inserts() bool { return h.lo == h.hi }

// diff returns the hunks that turn a into b. Tokens that occur once in each
// are matched first, as in patience diff: that takes n log n however many
// changes there are, and blank lines cannot pull paragraphs out of step. The
// gaps go to a search of bounded depth.
func diff(a, b []string) []hunk {
	ids := make(map[string]rune, len(a))
	number := func(tokens []string) []rune {
		numbers := make([]rune, len(tokens))
		for i, token := range tokens {
			id, ok := ids[token]
			if !ok {
				id = rune(len(ids))
				ids[token] = id
			}
			numbers[i] = id
		}
		return numbers
	}
	x, y := number(a), number(b)
	var hunks []hunk
	var from match
	for _, to := range append(uniqueMatches(x, y, len(ids)), match{len(x), len(y)}) {
		for from.a < to.a && from.b < to.b && x[from.a] == y[from.b] {
			from = match{from.a + 1, from.b + 1}
		}
		end := to
		for from.a < end.a && from.b < end.b && x[end.a-1] == y[end.b-1] {
			end = match{end.a - 1, end.b - 1}
		}
		switch {
		case from == end:
		case end.a-from.a < 2 || end.b-from.b < 2:
			hunks = append(hunks, hunk{from.a, end.a, b[from.b:end.b]})
		default:
			for _, d := range lcs.DiffRunes(x[from.a:end.a], y[from.b:end.b]) {
				hunks = append(hunks, hunk{from.a + d.Start, from.a + d.End, b[from.b+d.ReplStart : from.b+d.ReplEnd]})
			}
		}
		from = match{to.a + 1, to.b + 1}
	}
	return hunks
}

type match struct{ a, b int }

// uniqueMatches returns the longest run, in order on both sides, of the tokens
// that each side has exactly once.
func uniqueMatches(x, y []rune, ids int) []match {
	seen := make([]struct{ inX, inY, at int }, ids)
	for _, id := range x {
		seen[id].inX++
	}
	for i, id := range y {
		seen[id].inY++
		seen[id].at = i
	}
	var all []match
	var previous, tails []int
	for i, id := range x {
		s := seen[id]
		if s.inX != 1 || s.inY != 1 {
			continue
		}
		n := sort.Search(len(tails), func(k int) bool { return all[tails[k]].b > s.at })
		previous = append(previous, -1)
		if n > 0 {
			previous[len(all)] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = len(all)
		all = append(all, match{i, s.at})
	}
	if len(all) == 0 {
		return nil
	}
	var run []match
	for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
		run = append(run, all[i])
	}
	slices.Reverse(run)
	return run
}
