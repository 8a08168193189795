package index

import (
	"math"
	"slices"

	"gitmem/internal/glob"
)

func (f field) weight() float64 {
	switch f {
	case fieldHeadings:
		return headingWeight
	case fieldOther, fieldBody:
		return 1
	}
	return titleWeight
}

// A rating is how well one lesson answers the query.
type rating struct {
	score     float64 // without the bonus for context
	needed    float64 // the score from which the lesson is worth showing
	keywords  bool    // the query is bare keywords, and the lesson has them all
	inContext bool    // the lesson concerns a file in Query.Context
}

// A sighting is a query term at a place in a lesson's body.
type sighting struct{ at, slot int }

// A scorer reads the text of one candidate after another. Its slices describe
// the latest, and go by slot unless they say otherwise.
type scorer struct {
	*plan
	tables map[*segment]*slotTable

	counts    [][fieldKeys]int
	points    []float64
	pairsSeen []float64 // by place in plan.pairs: the strength of the best field that has it
	sightings []sighting
	inWindow  []int
	namesFile bool // a header field has a term of plan.fileTerms
}

// A slotTable finds query terms by their number in one segment.
type slotTable struct {
	maybe [2048]bool // spares most tokens the maps
	slots map[uint32]int
	files map[uint32]bool
}

func newScorer(p *plan) *scorer {
	n := len(p.terms)
	return &scorer{
		plan: p, tables: map[*segment]*slotTable{},
		counts: make([][fieldKeys]int, n), points: make([]float64, n), inWindow: make([]int, n),
		pairsSeen: make([]float64, len(p.pairs)),
	}
}

func (sc *scorer) table(s *segment) *slotTable {
	table := sc.tables[s]
	if table != nil {
		return table
	}
	table = &slotTable{slots: make(map[uint32]int, len(sc.terms)), files: map[uint32]bool{}}
	for slot, t := range sc.terms {
		if row := s.find(keyText.of(t.text)); row.count > 0 {
			table.maybe[int(row.number)%len(table.maybe)], table.slots[row.number] = true, slot
		}
	}
	for _, term := range sc.fileTerms {
		if row := s.find(keyText.of(term)); row.count > 0 {
			table.maybe[int(row.number)%len(table.maybe)], table.files[row.number] = true, true
		}
	}
	sc.tables[s] = table
	return table
}

func (sc *scorer) rate(s *segment, doc int, patterns []string) rating {
	clear(sc.counts)
	clear(sc.points)
	clear(sc.pairsSeen)
	sc.sightings, sc.namesFile = sc.sightings[:0], false
	var lengths [fieldKeys]int
	text, table := s.text(doc), sc.table(s)
	for f := range fieldKeys {
		lengths[f] = sc.scan(table, f, decoder{s.image, text.bytes()})
	}
	sc.rewardTerms(lengths)
	sc.rewardPairs()
	sc.rewardPassage()
	sc.discountParts()
	r := sc.total()
	r.inContext = sc.namesFile || slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(sc.files, func(file string) bool { return glob.Match(pattern, file) })
	})
	return r
}

// scan notes the query's terms and pairs in one field, and returns its length.
func (sc *scorer) scan(table *slotTable, f field, tokens decoder) (length int) {
	strength := 1.0
	if f >= fieldOther {
		strength = bodyPair
	}
	previous, at := sighting{slot: -1}, 0
	for ; len(tokens.data) > 0; length++ {
		t := token(tokens.uint64())
		if t&opensSentence != 0 {
			previous.slot = -1
		}
		if t&wholeIdentifier == 0 {
			at++
		}
		if !table.maybe[int(t.term())%len(table.maybe)] {
			continue
		}
		slot, ok := table.slots[t.term()]
		if !ok {
			sc.namesFile = sc.namesFile || f < fieldBody && table.files[t.term()]
			continue
		}
		sc.counts[slot][f]++
		here := sighting{at, sc.terms[slot].scoresIn()}
		if f == fieldBody {
			sc.sightings = append(sc.sightings, here)
		}
		if t&wholeIdentifier != 0 {
			continue
		}
		if previous.slot >= 0 && at-previous.at <= pairGap {
			if i, ok := slices.BinarySearch(sc.pairs, newPair(previous.slot, here.slot)); ok {
				sc.pairsSeen[i] = max(sc.pairsSeen[i], strength)
			}
		}
		previous = here
	}
	return length
}

// rewardTerms is BM25F. A word and its synonyms earn the best of their points.
func (sc *scorer) rewardTerms(lengths [fieldKeys]int) {
	var scale [fieldKeys]float64
	size := 0
	for f := range fieldKeys {
		size += lengths[f]
		scale[f] = f.weight() / (1 - headerLengthEffect + headerLengthEffect*max(1, float64(lengths[f])/headerLength))
	}
	scale[fieldBody] = 1 / (1 - bodyLengthEffect + bodyLengthEffect*float64(lengths[fieldBody])/sc.avgLength)
	brevity := math.Pow(max(1, shortLesson/float64(max(size, 10))), brevityPower)
	for slot, t := range sc.terms {
		count := 0.0
		for f, n := range sc.counts[slot] {
			count += float64(n) * scale[f] * brevity
		}
		if slices.Max(sc.counts[slot][:fieldBody]) == 0 {
			count *= passingMention
		}
		sc.points[t.scoresIn()] = max(sc.points[t.scoresIn()], t.weight*count/(count+t.saturation()))
	}
}

func (sc *scorer) rewardPairs() {
	for i, p := range sc.pairs {
		a, b := p.slots()
		bonus := pairBonus * sc.pairsSeen[i] * min(sc.terms[a].weight, sc.terms[b].weight)
		sc.points[a] += bonus / 2
		sc.points[b] += bonus / 2
	}
}

// rewardPassage finds the stretch of the body where the most weight comes
// together, so that one section of a long lesson can answer. The heaviest term
// does not count towards the bonus: by itself it is no passage.
func (sc *scorer) rewardPassage() {
	clear(sc.inWindow)
	var sum, best, heaviest float64
	var passage []sighting
	from := 0
	for to, s := range sc.sightings {
		sc.inWindow[s.slot]++
		if sc.inWindow[s.slot] == 1 {
			sum += sc.terms[s.slot].weight
		}
		for ; s.at-sc.sightings[from].at >= passageLength; from++ {
			slot := sc.sightings[from].slot
			sc.inWindow[slot]--
			if sc.inWindow[slot] == 0 {
				sum -= sc.terms[slot].weight
			}
		}
		if sum > best+1e-9 {
			best, passage = sum, sc.sightings[from:to+1]
		}
	}
	for _, s := range passage {
		heaviest = max(heaviest, sc.terms[s.slot].weight)
	}
	clear(sc.inWindow)
	for _, s := range passage {
		sc.inWindow[s.slot]++
		if sc.inWindow[s.slot] == 1 {
			sc.points[s.slot] += passageBonus * sc.terms[s.slot].weight * max(0, 1-heaviest/best)
		}
	}
}

// discountParts keeps one mention of PowerShell from counting as three words.
func (sc *scorer) discountParts() {
	for slot, t := range sc.terms {
		if whole := t.partOf; whole != nil && whole.slot > 0 && t.share < 1 && sc.points[whole.slot-1] > 0 {
			sc.points[slot] *= repeatWeight
		}
	}
}

// total counts in full the sentence of the query that the lesson answers best,
// and the others little: most of a long prompt is not the request. The bar rises
// with how much that sentence says, since more words match more by chance.
func (sc *scorer) total() rating {
	var all, best, mass float64
	for _, p := range sc.points {
		all += p
	}
	for _, s := range sc.sentences {
		sum := 0.0
		for _, slot := range s.slots {
			sum += sc.points[slot]
		}
		if sum > best || sum == best && s.mass < mass {
			best, mass = sum, s.mass
		}
	}
	aside, chance := max(0, sc.mass-mass), sc.incidental()
	return rating{
		score:  best + asideWeight*max(0, all-best)/(1+aside/asideFade),
		needed: threshold * (1 + chanceDoubt*chance*chance) * math.Pow(1+mass+math.Log1p(aside/4), massPower),
		keywords: sc.bareKeywords && !slices.ContainsFunc(sc.terms, func(t *queryTerm) bool {
			return sc.points[t.scoresIn()] == 0
		}),
	}
}

// incidental is the share of the points that may be chance: those of everyday
// words, and of words in the body alone, where a lesson mentions much that it is
// not about. Codes are exempt.
func (sc *scorer) incidental() float64 {
	var named uint64 // maxScored bits
	for slot, t := range sc.terms {
		if t.code || !t.meaning.everyday && slices.Max(sc.counts[slot][:fieldBody]) > 0 {
			named |= 1 << t.scoresIn()
		}
	}
	var all, doubtful float64
	for slot, points := range sc.points {
		all += points
		if named&(1<<slot) == 0 {
			doubtful += points
		}
	}
	return doubtful / max(all, 1e-9)
}
