package chats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/textutil"
)

// A ranker orders the messages that match a query, and picks their snippets.
type ranker struct {
	stemmer
	terms []string // of the query
}

func newRanker(query string) *ranker {
	r := &ranker{stemmer: stemmer{}}
	for word := range strings.FieldsSeq(query) {
		for _, term := range r.of(word) {
			if len(r.terms) == maxTerms {
				return r
			} else if !slices.Contains(r.terms, term) {
				r.terms = append(r.terms, term)
			}
		}
	}
	return r
}

// A termSet has one bit for each of a query's terms, in their order.
type termSet = uint64

// matches returns the query's terms in a word.
func (r *ranker) matches(word string) (set termSet) {
	for _, term := range r.of(word) {
		if i := slices.Index(r.terms, term); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// sort ranks by BM25's term frequency part. Every match has every term, so
// rarity would tell little; words side by side count for more, and tool
// traffic for less. Ties stay newest first.
func (r *ranker) sort(found []Message) {
	const k1, b, usualWords = 1.2, 0.5, 80
	scores := make(map[int64]float64, len(found))
	counts := make([]float64, len(r.terms))
	for _, m := range found {
		clear(counts)
		var length, adjacent float64
		var before termSet
		for word := range strings.FieldsSeq(m.Text) {
			length++
			set := r.matches(word)
			if set&(before<<1) != 0 {
				adjacent++
			}
			for before = set; set != 0; set &= set - 1 {
				counts[bits.TrailingZeros64(set)]++
			}
		}
		score := math.Min(adjacent, float64(len(r.terms))) / 2
		for _, tf := range counts {
			score += tf * (k1 + 1) / (tf + k1*(1-b+b*length/usualWords))
		}
		if m.Role == RoleTool {
			score /= 2
		}
		scores[m.n] = score
	}
	slices.SortStableFunc(found, func(x, y Message) int { return cmp.Compare(scores[y.n], scores[x.n]) })
}

// snippet returns the first stretch of text that has the most query terms.
func (r *ranker) snippet(text string) string {
	const lead = snippetLength / 4
	type match struct {
		at  int
		set termSet
	}
	var window []match
	best, most, end := 0, 0, 0
	for word := range strings.FieldsSeq(text) {
		at := end + strings.Index(text[end:], word)
		end = at + len(word)
		set := r.matches(word)
		if set == 0 {
			continue
		}
		if len(word) > lead { // a path, or a script written without spaces
			at += max(0, strings.Index(word, r.terms[bits.TrailingZeros64(set)]))
		}
		for window = append(window, match{at, set}); at-window[0].at > snippetLength/2; {
			window = window[1:]
		}
		for _, m := range window {
			set |= m.set
		}
		if n := bits.OnesCount64(set); n > most {
			best, most = window[0].at, n
		}
		if most == len(r.terms) {
			break
		}
	}
	if best <= lead || len(text) <= snippetLength {
		return textutil.Shorten(text, snippetLength)
	}
	start := best - lead
	start += strings.IndexAny(text[start:best], " \n") + 1
	for !utf8.RuneStart(text[start]) {
		start++
	}
	return "…" + textutil.Shorten(text[start:], snippetLength)
}
