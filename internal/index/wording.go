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

// A comparer compares edits with the lessons of a collection. It looks each term up once for them all.
type comparer struct {
	*collection
	stems  words.Stems
	byText map[string]*knownTerm
	// byWord has the terms of plain words. Identifiers are too many to keep beyond the edit in hand.
	byWord, inEdit map[string][]*knownTerm
	edit           int // the number of that edit, from 1

	emphases [32][128]float64 // by a posting's two counts; zero until needed
}

func newComparer(indexes []*Index) *comparer {
	return &comparer{
		collection: newCollection(indexes), stems: words.Stems{}, byText: map[string]*knownTerm{},
		byWord: map[string][]*knownTerm{}, inEdit: map[string][]*knownTerm{},
	}
}

// A knownTerm is what the collection has of a term.
type knownTerm struct {
	rows    []termRow // by segment
	telling float64   // see [cue.WordWeight]

	lastEdit, at int // its place among the terms of the last edit that had it
}

// An editTerm is a term of the changed lines.
type editTerm struct {
	*knownTerm
	word   string // the first word that gave it, as written
	count  int
	weight float64
}

// A resemblance is a lesson whose wording is close to some lines.
type resemblance struct {
	place
	score, lead float64
}

// resembling returns the lessons whose wording is closest to the terms of some lines of code,
// best first. It is a cosine of term weights. What counts is a lesson's lead over
// the next few, since lines on the store's main subject are close to many.
func (c *comparer) resembling(terms []editTerm) []resemblance {
	if len(terms) < minSharedWords {
		return nil
	}
	var best []resemblance
	for at, s := range c.segments {
		sums, shared := make([]float32, s.docs), make([]uint16, s.docs)
		for _, t := range terms {
			list := s.postings(t.rows[at])
			for i := range list.len() {
				p := list.at(i)
				s.require(p.doc() < s.docs)
				sums[p.doc()] += float32(t.weight * c.emphasis(p))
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
		best[i].lead = best[i].score - field
	}
	return best
}

// emphasis grows slowly with how often a lesson has a term.
func (c *comparer) emphasis(p posting) float64 {
	known := &c.emphases[p.header()][p.body()]
	if *known == 0 {
		*known = 1 + math.Log(max(1, float64(p.body())+headerShare*float64(p.header())))
	}
	return *known
}

// termsOf returns the terms that some lines and any lesson have in common, with their weights.
func (c *comparer) termsOf(lines string) []editTerm {
	c.edit++
	clear(c.inEdit)
	terms := make([]editTerm, 0, min(len(lines)/8, maxEditWords))
	for word := range words.Split(lines) {
		known, seen := c.inEdit[word]
		if !seen && len(c.inEdit) < maxEditWords {
			known = c.lookUp(word)
			c.inEdit[word] = known
		}
		for _, t := range known {
			if t.lastEdit != c.edit {
				t.lastEdit, t.at = c.edit, len(terms)
				terms = append(terms, editTerm{knownTerm: t, word: word})
			}
			terms[t.at].count++
		}
	}
	squares := editPadding
	for i, t := range terms {
		repeats := 1.0
		if t.count > 1 {
			repeats += math.Log(float64(t.count))
		}
		terms[i].weight = repeats * t.telling
		squares += repeats * terms[i].weight
	}
	for i := range terms {
		terms[i].weight /= math.Sqrt(squares)
	}
	return terms
}

// lookUp returns those of a word's terms that some lesson has.
func (c *comparer) lookUp(word string) []*knownTerm {
	known, seen := c.byWord[word]
	if seen {
		return known
	}
	terms := c.stems.Analyze(word)
	for _, term := range terms {
		t := c.byText[term.Text]
		if t == nil {
			have := c.count(term.Text)
			if have == 0 {
				continue
			}
			t = &knownTerm{telling: cue.WordWeight(term.Text, have, c.lessons)}
			for _, s := range c.segments {
				t.rows = append(t.rows, s.find(keyText.of(term.Text)))
			}
			c.byText[term.Text] = t
		}
		known = append(known, t)
	}
	if len(terms) < 2 {
		c.byWord[word] = known
	}
	return known
}

// sharedWords returns the words that do most to make a lesson resemble the lines.
func (c *comparer) sharedWords(terms []editTerm, at place) []string {
	type share struct {
		word   string
		points float64
	}
	var shares []share
	for _, t := range terms {
		list := c.segments[at.segment].postings(t.rows[at.segment])
		if p, ok := list.find(at.doc); ok {
			shares = append(shares, share{t.word, t.weight * c.emphasis(p)})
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
