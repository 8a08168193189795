package index

import (
	"cmp"
	"slices"
)

// A Query is plain words, never syntax.
type Query struct {
	Text  string
	Limit int // zero for no limit
	// Keep, if set, filters lessons. It is asked only about the best
	// candidates, and those it refuses do not count in the relative cut.
	Keep func(index int, e Entry) bool
	// Context names files that the session has touched, latest last, and Answer
	// is the end of what the agent said last. They move the score of a lesson
	// that Text matches, and call up none by themselves.
	Context []string
	Answer  string
	Explain bool
	// OnlyHints leaves out the hits that are neither confident nor doubtful, and
	// OnlyConfident the doubtful too. Either can stop looking early.
	OnlyHints, OnlyConfident bool
}

// A Hit is a lesson that matches a query.
type Hit struct {
	Entry
	Match
	Index int // the place among Search's arguments of the index it is from
	Score float64
	Why   *Explanation // if the query asked for it

	rating rating
}

// A Match says how far a hit can be trusted, and where in the lesson it is.
type Match struct {
	Strength  float64 // the score over the one from which a hit is worth showing unasked
	Confident bool    // worth its line and its body
	Doubtful  bool    // worth one line
	// Sections holds the parts of a long lesson that match best, as places in
	// markdown.Sections, best first.
	Sections []int
	// BySection is set if the query is about them and not about the lesson as a
	// whole, as with one entry of a file of many.
	BySection bool
}

// Search returns the best lessons first, scoring the indexes as one collection.
// Nil indexes are passed over.
//
// The postings give every lesson a rough score. The best few are then scored
// from their text, which adds fields, word order, passages and sections.
func Search(q Query, indexes ...*Index) []Hit {
	var hits []Hit
	if !guard(func() { hits = search(q, indexes) }) {
		markDamaged(indexes...)
	}
	return hits
}

func search(q Query, indexes []*Index) []Hit {
	p := newPlan(newCollection(indexes), q.Text)
	if len(p.terms) == 0 {
		return nil
	}
	sc, recent := newScorer(p), newRecent(p.collection, q)
	onlyShown := q.OnlyHints || q.OnlyConfident
	hits := make([]Hit, 0, reranked)
	best, fruitless := 0.0, 0
	for c := range p.candidates() {
		s, owner := p.segments[c.segment], p.owners[c.segment]
		h := Hit{Entry: indexes[owner].entry(s.record(int(c.doc))), Index: owner}
		if q.Keep != nil && !q.Keep(owner, h.Entry) {
			continue
		}
		sc.score(&h, s, int(c.doc), q.Explain)
		if !onlyShown || h.Score >= h.rating.needed/2 || h.rating.keywords {
			h.support(recent.support(s, int(c.doc), h.Paths))
		}
		hits, best = append(hits, h), max(best, h.Score)
		fruitless++
		if judge(h, best) < tooWeak {
			fruitless = 0
		}
		if q.Limit > 0 && len(hits) >= max(q.Limit, reranked) || onlyShown && fruitless == patience {
			break
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID))
	})
	for i := range hits {
		hits[i].decide(best)
	}
	if onlyShown {
		hits = slices.DeleteFunc(hits, func(h Hit) bool { return !h.Confident && (q.OnlyConfident || !h.Doubtful) })
	}
	if q.Limit > 0 {
		hits = hits[:min(q.Limit, len(hits))]
	}
	return hits
}

// score rates a lesson as a whole and by section, and keeps the better.
func (sc *scorer) score(h *Hit, s *segment, doc int, explain bool) {
	h.rating = sc.rate(s, doc)
	if explain {
		h.Why = sc.explain(h.rating)
	}
	inHeader := sc.slotsInHeader()
	sections := sc.bestSections()
	h.BySection = len(sections) > 0 && sc.headingSaysMore(sections[0], inHeader)
	for _, section := range sections {
		if r := section.rating; len(h.Sections) == 0 || r.score >= max(r.needed, doubtfulCut*sections[0].rating.score) {
			h.Sections = append(h.Sections, section.number)
		}
	}
	if len(sections) > 0 && sections[0].rating.score/sections[0].rating.needed > h.rating.score/h.rating.needed {
		keywords := h.rating.keywords || sections[0].rating.keywords
		h.rating, h.BySection = sections[0].rating, true
		h.rating.keywords = keywords
		if explain {
			h.Why = sc.explain(sc.rateSection(sections[0]))
			h.Why.Section = sections[0].number + 1
		}
	}
	h.Score = h.rating.score
}

func (h *Hit) support(factor float64) {
	h.Score *= factor
	if h.Why != nil {
		h.Why.Context = factor > 1
	}
}

func (h *Hit) decide(best float64) {
	v := judge(*h, best)
	h.Strength = h.Score / h.rating.needed
	if v == hasKeywords {
		h.Strength = 1
	}
	h.Confident, h.Doubtful = v == confident, v == doubtful || v == hasKeywords
	if h.Why != nil {
		h.Why.Strength, h.Why.Reason = round(h.Strength), v.reason(*h, best)
	}
}

// A verdict is the ground on which a hit is or is not worth showing. Those
// under tooWeak are.
type verdict int

const (
	confident verdict = iota
	doubtful
	hasKeywords
	tooWeak
	farBehind
)

func judge(h Hit, best float64) verdict {
	switch needed := h.rating.needed; {
	case h.Score < needed && !h.rating.keywords:
		return tooWeak
	case h.Score >= h.rating.sure() && h.Score >= confidentCut*best:
		return confident
	case h.Score < doubtfulCut*best:
		return farBehind
	case h.Score < needed:
		return hasKeywords
	}
	return doubtful
}
