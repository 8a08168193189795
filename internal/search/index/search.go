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
	// Context names files that the session has touched, latest last. It is a
	// weak hint: it reorders close results, and makes no weak one confident.
	Context []string
	Explain bool
	// OnlyConfident leaves out the other hits, and so can stop looking early.
	OnlyConfident bool
}

// A Hit is a lesson that matches a query.
type Hit struct {
	Entry
	Index     int // the place among Search's arguments of the index it is from
	Score     float64
	Confident bool         // the prompt hook should show it
	Why       *Explanation // if the query asked for it

	rating rating
}

// Search returns the best lessons first, scoring the indexes as one collection.
// Nil indexes are passed over.
//
// The postings give every lesson a rough score. The best few are then scored
// from their text, which adds fields, word order and passages.
func Search(q Query, indexes ...*Index) []Hit {
	var hits []Hit
	if !guard(func() { hits = search(q, indexes) }) {
		markDamaged(indexes...)
	}
	return hits
}

func search(q Query, indexes []*Index) []Hit {
	p := newPlan(newCollection(indexes), q)
	if len(p.terms) == 0 {
		return nil
	}
	sc := newScorer(p)
	hits := make([]Hit, 0, reranked)
	best, fruitless := 0.0, 0
	for c := range p.candidates() {
		s, owner := p.segments[c.segment], p.owners[c.segment]
		h := Hit{Entry: indexes[owner].entry(s.record(int(c.doc))), Index: owner}
		if q.Keep != nil && !q.Keep(owner, h.Entry) {
			continue
		}
		h.rating = sc.rate(s, int(c.doc), h.Paths)
		h.Score = h.rating.score
		if h.rating.inContext {
			h.Score *= 1 + contextBonus
		}
		if q.Explain {
			h.Why = sc.explain(h.rating)
		}
		hits, best = append(hits, h), max(best, h.Score)
		fruitless++
		if judge(h, best).confident() {
			fruitless = 0
		}
		if q.Limit > 0 && len(hits) >= max(q.Limit, reranked) || q.OnlyConfident && fruitless == patience {
			break
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID))
	})
	if q.Limit > 0 {
		hits = hits[:min(q.Limit, len(hits))]
	}
	for i := range hits {
		h := &hits[i]
		v := judge(*h, best)
		h.Confident = v.confident()
		if h.Why != nil {
			h.Why.Reason = v.reason(*h, best)
		}
	}
	if q.OnlyConfident {
		hits = slices.DeleteFunc(hits, func(h Hit) bool { return !h.Confident })
	}
	return hits
}

// A verdict is the ground on which a hit is or is not confident.
type verdict int

const (
	strongEnough verdict = iota
	hasKeywords
	tooWeak
	farBehind
)

func (v verdict) confident() bool { return v == strongEnough || v == hasKeywords }

func judge(h Hit, best float64) verdict {
	switch {
	case h.rating.score < h.rating.needed && !h.rating.keywords:
		return tooWeak
	case h.Score < relativeCut*best:
		return farBehind
	case h.rating.score < h.rating.needed:
		return hasKeywords
	}
	return strongEnough
}
