package index

import (
	"cmp"
	"slices"
)

// startKeys files a lesson for a session's start. The key is repeated, so that the posting's count holds the rank.
func startKeys(rank int) []uint64 { return slices.Repeat([]uint64{keyStart.of("")}, rank) }

// OnHowToWork returns at most limit lessons that have a rank for the start, the highest first;
// see cue.StartRank. It reads the records of those alone.
func (ix *Index) OnHowToWork(limit int) []Entry {
	type ranked struct {
		segment   *segment
		doc, rank int
		tieBreak  uint64
	}
	return read(ix, func() []Entry {
		var best []ranked
		for _, s := range ix.segments {
			list := s.postings(s.find(keyStart.of("")))
			for i := range list.len() {
				p := list.at(i)
				if s.isDead(p.doc()) || len(best) == limit && p.header() < best[limit-1].rank {
					continue
				}
				r := ranked{s, p.doc(), p.header(), s.row(p.doc()).idKey()}
				at, _ := slices.BinarySearchFunc(best, r, func(a, b ranked) int {
					return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.tieBreak, b.tieBreak))
				})
				best = slices.Insert(best, at, r)
				best = best[:min(len(best), limit)]
			}
		}
		entries := make([]Entry, len(best))
		for i, r := range best {
			entries[i] = ix.entry(r.segment.record(r.doc))
		}
		return entries
	})
}
