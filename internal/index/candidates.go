package index

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
)

// A candidate is a document with the rough score that its postings give.
type candidate struct {
	score   float32
	segment int32
	doc     int32
}

// candidates yields the live documents that have any term, best first, by a
// BM25F that knows only header and body.
func (p *plan) candidates() iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		scores := make([][]float32, len(p.segments))
		for i, s := range p.segments {
			scores[i] = p.roughScores(s)
		}
		// Most searches end within the first batch, so sorting all would be waste.
		var last *candidate
		for size := 2 * reranked; ; size *= 8 {
			batch := p.best(scores, size, last)
			for _, c := range batch {
				if !yield(c) {
					return
				}
			}
			if len(batch) < size {
				return
			}
			last = &batch[size-1]
		}
	}
}

func (p *plan) roughScores(s *segment) []float32 {
	scores := make([]float32, s.docs)
	lengths := s.bytes(s.lengthAt, 2*s.docs)
	base, slope := float32(1-bodyLengthEffect), float32(bodyLengthEffect/p.avgLength)
	for _, t := range p.terms {
		weight, half, list := float32(t.weight), float32(t.saturation()), s.postings(s.find(keyText.of(t.text)))
		for i := range list.len() {
			post := list.at(i)
			doc := post.doc()
			s.require(doc < len(scores))
			norm := base + slope*float32(le.Uint16(lengths[2*doc:]))
			count := float32(post.header())*norm + float32(post.body())
			scores[doc] += weight * count / (count + half*norm)
		}
	}
	for _, doc := range s.dead {
		scores[doc] = 0
	}
	return scores
}

// best returns, in order, the n best candidates that come after a given one.
func (p *plan) best(scores [][]float32, n int, after *candidate) []candidate {
	top := &worstFirst{plan: p}
	var floor float32
	for segment, docs := range scores {
		for doc, score := range docs {
			if score < floor || score == 0 {
				continue
			}
			c := candidate{score, int32(segment), int32(doc)}
			switch {
			case after != nil && p.compare(c, *after) <= 0:
			case len(top.items) < n:
				heap.Push(top, c)
			case p.compare(c, top.items[0]) < 0:
				top.items[0] = c
				heap.Fix(top, 0)
				floor = top.items[0].score
			}
		}
	}
	slices.SortFunc(top.items, p.compare)
	return top.items
}

// compare breaks ties by the hash of the id, which unlike the document's
// number is the same however the index was built.
func (p *plan) compare(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(
		cmp.Compare(p.owners[a.segment], p.owners[b.segment]),
		cmp.Compare(p.segments[a.segment].row(int(a.doc)).idKey(), p.segments[b.segment].row(int(b.doc)).idKey()))
}

type worstFirst struct {
	plan  *plan
	items []candidate
}

func (h *worstFirst) Len() int           { return len(h.items) }
func (h *worstFirst) Less(i, j int) bool { return h.plan.compare(h.items[i], h.items[j]) > 0 }
func (h *worstFirst) Swap(i, j int)      { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *worstFirst) Push(x any)         { h.items = append(h.items, x.(candidate)) }

func (h *worstFirst) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	return last
}
