package index

import (
	"math"
	"slices"
)

func (f field) weight() float64 {
	switch f {
	case fieldDescription:
		return descriptionWeight
	case fieldHeadings:
		return headingWeight
	case fieldOther, fieldBody:
		return 1
	}
	return titleWeight
}

// A rating is how well one lesson, or one section, answers the query.
type rating struct {
	points float64
	// The factors on them: for words that are common anywhere, for words of the
	// lesson's name, and for a lesson that is tiny or a section.
	common, named, form float64
	score               float64 // their product
	mass                float64 // how much the query's best sentence says
	needed              float64 // the score from which the lesson is worth a line
	keywords            bool    // the query is bare keywords, and the lesson has them all
}

// sure returns the score from which a match is confident. That a lesson is tiny
// can earn it a line, but is no ground for confidence.
func (r rating) sure() float64 { return ConfidentFrom * r.needed * max(1, r.form) }

// A sighting is a query term at a place in a lesson's body.
type sighting struct {
	at   int
	term int // its own slot
	slot int // the one that it shares with its synonyms
	pair int // the place in plan.pairs of the pair that it ends, or -1
}

// A scorer reads the text of one candidate after another. Its slices describe
// the latest, and go by slot unless they say otherwise.
type scorer struct {
	*plan
	tables map[*segment]*slotTable

	counts        [][fieldKeys]int
	points        []float64
	pairsSeen     []float64 // by place in plan.pairs: the strength of the best field that has it
	sightings     []sighting
	inWindow      []int
	sections      []section
	sectionRarity []float64
}

// A slotTable finds query terms by their number in one segment.
type slotTable struct {
	maybe [2048]bool // spares most tokens the map
	slots map[uint32]int
}

// What a slotTable gives for the marks in a long body.
const (
	sectionStartSlot = -1
	headingEndSlot   = -2
)

func newScorer(p *plan) *scorer {
	n := len(p.terms)
	return &scorer{
		plan: p, tables: map[*segment]*slotTable{},
		counts: make([][fieldKeys]int, n), points: make([]float64, n), inWindow: make([]int, n),
		sectionRarity: make([]float64, n), pairsSeen: make([]float64, len(p.pairs)),
	}
}

func (sc *scorer) table(s *segment) *slotTable {
	table := sc.tables[s]
	if table != nil {
		return table
	}
	table = &slotTable{slots: make(map[uint32]int, len(sc.terms)+2)}
	add := func(key uint64, slot int) {
		if row := s.find(key); row.count > 0 {
			table.maybe[int(row.number)%len(table.maybe)], table.slots[row.number] = true, slot
		}
	}
	for slot, t := range sc.terms {
		add(keyText.of(t.text), slot)
	}
	add(keySectionStart.of(""), sectionStartSlot)
	add(keyHeadingEnd.of(""), headingEndSlot)
	sc.tables[s] = table
	return table
}

func (table *slotTable) slot(t token) (int, bool) {
	if !table.maybe[int(t.term())%len(table.maybe)] {
		return 0, false
	}
	slot, ok := table.slots[t.term()]
	return slot, ok
}

// rate reads a lesson and rates it as a whole.
func (sc *scorer) rate(s *segment, doc int) rating {
	clear(sc.counts)
	clear(sc.pairsSeen)
	sc.sightings, sc.sections = sc.sightings[:0], sc.sections[:0]
	var lengths [fieldKeys]int
	named, size := 0.0, 0
	text, table := s.text(doc), sc.table(s)
	for f := range fieldKeys {
		tokens := decoder{s.image, text.bytes()}
		if f == fieldTitle {
			named = shareOfName(table, tokens)
		}
		lengths[f] = sc.scan(table, f, tokens)
		size += lengths[f]
	}
	sc.reward(lengths, sc.sightings)
	sc.discountEntries()
	return sc.total(named, tinyBonus(size), sc.lessons)
}

func tinyBonus(terms int) float64 {
	return math.Pow(max(1, tinyLesson/float64(max(terms, 10))), tinyPower)
}

// shareOfName returns the share of a lesson's file name, which is the first
// sentence of its title field, that the query has. A lesson called "tests" is
// about what any prompt on tests asks; one with ten words in its name is not.
func shareOfName(table *slotTable, tokens decoder) float64 {
	length, found := 0, 0
	lastFound := false
	for len(tokens.data) > 0 {
		t := token(tokens.uint64())
		if t&opensSentence != 0 && length > 0 {
			break
		}
		if t&sameWord == 0 {
			length++
			lastFound = false
		}
		if _, ok := table.slot(t); ok && !lastFound {
			found++
			lastFound = true
		}
	}
	return float64(found) / float64(max(length, 1))
}

// scan notes the query's terms and pairs in one field, and returns its length.
func (sc *scorer) scan(table *slotTable, f field, tokens decoder) (length int) {
	previous, at, sectionStart := sighting{slot: -1}, 0, 0
	for ; len(tokens.data) > 0; length++ {
		t := token(tokens.uint64())
		if t&opensSentence != 0 {
			previous.slot = -1
		}
		if t&sameWord == 0 {
			at++
		}
		slot, ok := table.slot(t)
		if !ok {
			continue
		}
		if slot == sectionStartSlot {
			sc.endSection(length - sectionStart)
			from := len(sc.sightings)
			sc.sections = append(sc.sections, section{number: len(sc.sections), from: from, headingEnd: from})
			sectionStart = length + 1
			continue
		}
		if slot == headingEndSlot {
			tokens.from.require(len(sc.sections) > 0)
			s := &sc.sections[len(sc.sections)-1]
			s.headingEnd, s.headingLength = len(sc.sightings), length-sectionStart
			continue
		}
		sc.counts[slot][f]++
		here := sighting{at: at, term: slot, slot: sc.terms[slot].scoresIn(), pair: -1}
		if t&sameWord == 0 {
			if previous.slot >= 0 && at-previous.at <= pairGap {
				here.pair = sc.findPair(previous.slot, here.slot)
				sc.notePair(here.pair, f)
			}
			previous = here
		}
		if f == fieldBody {
			sc.sightings = append(sc.sightings, here)
		}
	}
	if f == fieldBody {
		sc.endSection(length - sectionStart)
	}
	return length
}

func (sc *scorer) endSection(length int) {
	if len(sc.sections) > 0 {
		s := &sc.sections[len(sc.sections)-1]
		s.to, s.length = len(sc.sightings), length
	}
}

func (sc *scorer) findPair(a, b int) int {
	if i, ok := slices.BinarySearch(sc.pairs, newPair(a, b)); ok {
		return i
	}
	return -1
}

func (sc *scorer) notePair(place int, f field) {
	switch {
	case place < 0:
	case f < fieldOther:
		sc.pairsSeen[place] = 1
	default:
		sc.pairsSeen[place] = max(sc.pairsSeen[place], bodyPair)
	}
}

// reward gives each term its points for the counts and pairs that were noted.
func (sc *scorer) reward(lengths [fieldKeys]int, body []sighting) {
	clear(sc.points)
	sc.rewardTerms(lengths)
	sc.rewardPairs()
	sc.rewardPassage(body)
	sc.discountParts()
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
// together. The heaviest term does not count towards the bonus: by itself it is no passage.
func (sc *scorer) rewardPassage(body []sighting) {
	clear(sc.inWindow)
	var sum, best, heaviest float64
	var passage []sighting
	from := 0
	for to, s := range body {
		sc.inWindow[s.slot]++
		if sc.inWindow[s.slot] == 1 {
			sum += sc.terms[s.slot].weight
		}
		for ; s.at-body[from].at >= passageLength; from++ {
			slot := body[from].slot
			sc.inWindow[slot]--
			if sc.inWindow[slot] == 0 {
				sum -= sc.terms[slot].weight
			}
		}
		if sum > best+1e-9 {
			best, passage = sum, body[from:to+1]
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
// and the others less: most of a long prompt is not the request. The bar rises
// with how much that sentence says and with how many lessons there are, since
// more of either match more by chance.
func (sc *scorer) total(named, form float64, lessons int) rating {
	var all, common, best, mass float64
	rarest := 1.0
	for slot, p := range sc.points {
		all += p
		if commonness := sc.terms[slot].meaning.common; p > 0 {
			common += p * commonness * commonness
			rarest = min(rarest, commonness)
		}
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
	aside := max(0, sc.mass-mass)
	r := rating{points: best + asideWeight*max(0, all-best)/(1+aside/asideFade), form: form, mass: mass}
	r.common = math.Exp(-commonEffect * common / max(all, 1e-9))
	if rarest >= everywhere && named < 0.5 {
		r.common *= everywhereShare
	}
	if rarest >= everywhere {
		r.form = min(1, form)
	}
	r.named = math.Exp(nameEffect * named)
	r.score = r.points * r.common * r.named * r.form
	r.needed = threshold * math.Pow(1+mass+asideMass*math.Log1p(aside/4), massPower) *
		math.Pow((min(float64(lessons), mostLessons)+priorLessons/2)/(usualLessons+priorLessons/2), lessonsPower)
	r.keywords = sc.bareKeywords && !slices.ContainsFunc(sc.terms, func(t *queryTerm) bool {
		return sc.points[t.scoresIn()] == 0
	})
	return r
}
