package index

import (
	"cmp"
	"slices"

	"gitmem/internal/index/cue"
)

// startKeys files a lesson for a session's start. The key is repeated, so that the posting's count holds the rank.
func startKeys(rank int) []uint64 { return slices.Repeat([]uint64{keyStart.of("")}, rank) }

// ForStart returns at most limit lessons that have a [cue.StartRank], the highest first.
func (ix *Index) ForStart(limit int) []Entry { return ix.highestUnder(keyStart.of(""), limit) }

// ForStep returns at most limit lessons that have a step among their cues, those most about it first.
func (ix *Index) ForStep(step string, limit int) []Entry {
	return ix.highestUnder(cueKey(cue.Cue{Kind: cue.Step, Text: step}), limit)
}

// highestUnder returns the lessons that have a key most often. It reads the records of those alone.
func (ix *Index) highestUnder(key uint64, limit int) []Entry {
	type ranked struct {
		segment   *segment
		doc, rank int
		tieBreak  uint64
	}
	return read(ix, func() []Entry {
		var best []ranked
		for _, s := range ix.segments {
			list := s.postings(s.find(key))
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
