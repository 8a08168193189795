package index

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gitmem/internal/index/cue"
	"gitmem/internal/index/words"
)

const (
	maxEditWords   = 400 // distinct ones, from the start of an edit
	minSharedWords = 4
	reasonWords    = 3
	rivals         = 10 // the lessons that a lead is measured against

	headerShare   = 0.5 // of a term's weighted count in the header, beside its count in the body
	lengthPadding = 100 // terms, so that a very short lesson does not resemble everything
	editPadding   = 2.0 // likewise for a very short edit
)

// An editTerm is a term of the changed lines.
type editTerm struct {
	text   string
	word   string // the first word that gave it, as written
	count  int
	weight float64
	rows   []termRow // by segment
}

// A resemblance is a lesson whose wording is close to some lines.
type resemblance struct {
	place
	score, lead float64
	words       []string
}

// resembling returns the lessons whose wording is closest to some lines of code,
// best first. It is a cosine of term weights. What counts is a lesson's lead over
// the next few, since lines on the store's main subject are close to many.
func (c *collection) resembling(lines string) []resemblance {
	terms := editTerms(lines)
	if len(terms) < minSharedWords {
		return nil
	}
	c.weighEditTerms(terms)
	var best []resemblance
	for at, s := range c.segments {
		sums, shared := make([]float32, s.docs), make([]uint16, s.docs)
		for _, t := range terms {
			list := s.postings(t.rows[at])
			for i := range list.len() {
				p := list.at(i)
				s.require(p.doc() < s.docs)
				sums[p.doc()] += float32(t.weight * p.emphasis())
				shared[p.doc()]++
			}
		}
		for doc, sum := range sums {
			if shared[doc] < minSharedWords || s.isDead(doc) {
				continue
			}
			score := float64(sum) / math.Sqrt(float64(s.length(doc)+lengthPadding))
			if len(best) <= rivals || score > best[rivals].score {
				best = append(best, resemblance{place: place{at, doc}, score: score})
				slices.SortStableFunc(best, func(a, b resemblance) int { return cmp.Compare(b.score, a.score) })
				best = best[:min(len(best), rivals+1)]
			}
		}
	}
	field := 0.0
	for _, r := range best[min(1, len(best)):] {
		field += r.score / rivals
	}
	best = slices.DeleteFunc(best, func(r resemblance) bool { return r.score <= field })
	for i := range best {
		best[i].lead, best[i].words = best[i].score-field, c.sharedWords(terms, best[i].place)
	}
	return best
}

// emphasis grows slowly with how often a lesson has a term.
func (p posting) emphasis() float64 {
	if p.header() == 0 && p.body() == 1 {
		return 1
	}
	return 1 + math.Log(max(1, float64(p.body())+headerShare*float64(p.header())))
}

func editTerms(lines string) []*editTerm {
	var terms []*editTerm
	byText, byWord := map[string]*editTerm{}, map[string][]*editTerm{}
	for word := range words.Split(lines) {
		given, seen := byWord[word]
		if !seen && len(byWord) < maxEditWords {
			for _, term := range words.Analyze(word) {
				if byText[term.Text] == nil {
					byText[term.Text] = &editTerm{text: term.Text, word: word}
					terms = append(terms, byText[term.Text])
				}
				given = append(given, byText[term.Text])
			}
			byWord[word] = given
		}
		for _, t := range given {
			t.count++
		}
	}
	return terms
}

func (c *collection) weighEditTerms(terms []*editTerm) {
	squares := editPadding
	for _, t := range terms {
		have, key := 0, keyText.of(t.text)
		for _, s := range c.segments {
			row := s.find(key)
			t.rows = append(t.rows, row)
			have += s.liveCount(row)
		}
		if have == 0 {
			continue
		}
		repeats := 1 + math.Log(float64(t.count))
		t.weight = repeats * cue.WordWeight(t.text, have, c.lessons)
		squares += repeats * t.weight
	}
	for _, t := range terms {
		t.weight /= math.Sqrt(squares)
	}
}

// sharedWords returns the words that do most to make a lesson resemble the lines.
func (c *collection) sharedWords(terms []*editTerm, at place) []string {
	type share struct {
		word   string
		points float64
	}
	var shares []share
	for _, t := range terms {
		list := c.segments[at.segment].postings(t.rows[at.segment])
		if p, ok := list.find(at.doc); ok {
			shares = append(shares, share{t.word, t.weight * p.emphasis()})
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.points, a.points) })
	var shared []string
	for _, s := range shares {
		if len(shared) < reasonWords && !slices.Contains(shared, s.word) {
			shared = append(shared, s.word)
		}
	}
	return shared
}

func (l postingList) find(doc int) (posting, bool) {
	at := sort.Search(l.len(), func(i int) bool { return l.at(i).doc() >= doc })
	if at == l.len() || l.at(at).doc() != doc {
		return 0, false
	}
	return l.at(at), true
}
