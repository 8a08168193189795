package chats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

// A stemmer remembers the terms of the words it has seen. Conversations
// repeat a few thousand words, and stemming is most of the cost of reading.
type stemmer map[string][]string

// maxRemembered bounds a stemmer's memory, and so does maxWordLength: a longer word is seldom repeated.
const maxRemembered, maxWordLength = 100_000, 40

// of returns the terms of one space-free word, each a single FTS5 token.
func (s stemmer) of(word string) []string {
	terms, ok := s[word]
	if ok {
		return terms
	}
	word = strings.Clone(word) // or the map would hold on to whole messages
	terms = words.Terms(word)
	for i, term := range terms {
		terms[i] = token(term)
	}
	if len(word) <= maxWordLength {
		if len(s) >= maxRemembered {
			clear(s)
		}
		s[word] = terms
	}
	return terms
}

// token spells a term without ASCII punctuation, which FTS5 would split at or
// read as syntax.
func token(term string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, term)
}

// distinct returns the terms of text in order of first use.
func (s stemmer) distinct(text string) []string {
	var terms []string
	for word := range strings.FieldsSeq(text) {
		terms = append(terms, s.of(word)...)
	}
	return textutil.Unique(terms)
}

// A ranker orders the messages that match a query, and picks their snippets.
type ranker struct {
	stemmer
	terms []string // of the query
}

func newRanker(query string) *ranker {
	s := stemmer{}
	terms := s.distinct(query)
	return &ranker{s, terms[:min(len(terms), maxTerms)]}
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
