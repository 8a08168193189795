package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/markdown"
)

// addBody adds a body's text. That of a long lesson is marked: each section
// starts with keySectionStart, and its heading ends with keyHeadingEnd.
func (a *analyzer) addBody(body string) {
	var sections []markdown.Section
	if isLong(body) {
		sections = markdown.Sections(body)
	}
	if len(sections) < 2 {
		a.addText(fieldBody, body)
		return
	}
	start := token(0).withTerm(a.vocabulary.number(keySectionStart.of("")))
	end := token(0).withTerm(a.vocabulary.number(keyHeadingEnd.of("")))
	done := 0
	for _, s := range sections {
		a.addText(fieldBody, body[done:s.Start]) // headings that have only sections under them
		a.add(fieldBody, start)
		heading, text := "", s.Text
		isTitle := s.Level == 1 && len(s.Parents) == 0 && done == 0 // of the whole lesson
		if at := strings.Index(s.Text, s.Heading); at >= 0 && s.Heading != "" && !isTitle {
			heading, text = s.Text[:at+len(s.Heading)], s.Text[at+len(s.Heading):]
		}
		a.addText(fieldBody, heading)
		a.add(fieldBody, end)
		a.addText(fieldBody, text)
		done = s.Start + len(s.Text)
	}
}

// isLong reports whether a body is too long to be stored or shown whole.
func isLong(body string) bool {
	return len(body) > maxStoredBody && utf8.RuneCountInString(body) > maxStoredBody
}

// A section is a part of the lesson that a scorer read last.
type section struct {
	number        int // its place in markdown.Sections
	from, to      int // its sightings
	headingEnd    int // the first sighting after its heading
	headingLength int // in terms
	length        int
	promise       float64 // a rough score
	rating        rating
}

// bestSections rates the most promising sections of the lesson that was read
// last, each as if it were a lesson with its heading for a title. Best first.
func (sc *scorer) bestSections() []section {
	if len(sc.sections) == 0 {
		return nil
	}
	sc.weighInSections()
	var found []section
	for _, s := range sc.sections {
		clear(sc.inWindow)
		for i := s.from; i < s.to; i++ {
			slot := sc.sightings[i].slot
			sc.inWindow[slot]++
			s.promise += sc.terms[slot].weight * sc.sectionRarity[slot] / float64(sc.inWindow[slot]*sc.inWindow[slot])
		}
		if s.promise > 0 {
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, func(a, b section) int { return cmp.Compare(b.promise, a.promise) })
	found = found[:min(len(found), ratedSections)]
	for i := range found {
		found[i].rating = sc.rateSection(found[i])
	}
	slices.SortStableFunc(found, func(a, b section) int { return cmp.Compare(b.rating.score, a.rating.score) })
	return found
}

// weighInSections lowers the weight of the terms that many sections have. In a
// file of 150 entries, they say as little as terms that many lessons have.
func (sc *scorer) weighInSections() {
	having, lastIn := make([]int, len(sc.terms)), make([]int, len(sc.terms))
	for i, s := range sc.sections {
		for _, seen := range sc.sightings[s.from:s.to] {
			if lastIn[seen.slot] != i+1 {
				lastIn[seen.slot] = i + 1
				having[seen.slot]++
			}
		}
	}
	for slot, t := range sc.terms {
		amongSections := rarity(t.lessons+having[slot]-1, sc.lessons+len(sc.sections))
		sc.sectionRarity[slot] = min(1, amongSections/rarity(t.lessons, sc.lessons))
	}
}

// standalone says how surely, from 0 to 1, the sections of the lesson that was
// read last are lessons of their own and not steps of one.
func (sc *scorer) standalone() float64 {
	return min(1, max(0, (float64(len(sc.sections))-fewSections)/(manySections-fewSections)))
}

// discountEntries keeps a file of many entries from matching as a whole by words
// that are scattered over them, since it has nearly every word somewhere.
func (sc *scorer) discountEntries() {
	if sc.standalone() == 0 {
		return
	}
	inHeader := sc.slotsInHeader()
	for slot := range sc.points {
		if inHeader&(1<<slot) == 0 {
			sc.points[slot] *= 1 - sc.standalone()
		}
	}
}

// slotsInHeader returns a bit for each slot whose term the lesson has in the
// fields that say what all of it is about.
func (sc *scorer) slotsInHeader() (bits uint64) {
	for slot, t := range sc.terms {
		if slices.Max(sc.counts[slot][:fieldHeadings]) > 0 {
			bits |= 1 << t.scoresIn()
		}
	}
	return bits
}

// headingSaysMore reports whether a section's heading has more of the query than
// the lesson's header, whose slots are given.
func (sc *scorer) headingSaysMore(s section, inHeader uint64) bool {
	var inHeading uint64
	for _, seen := range sc.sightings[s.from:s.headingEnd] {
		inHeading |= 1 << seen.slot
	}
	balance := 0.0
	for slot, t := range sc.terms {
		balance += t.weight * (float64(inHeading>>slot&1) - float64(inHeader>>slot&1))
	}
	return balance > 0
}

func (sc *scorer) rateSection(s section) rating {
	clear(sc.counts)
	clear(sc.pairsSeen)
	named := 0
	for i, seen := range sc.sightings[s.from:s.to] {
		f := fieldBody
		if s.from+i < s.headingEnd {
			f = fieldTitle
			named++
		}
		sc.counts[seen.term][f]++
		sc.notePair(seen.pair, f)
	}
	var lengths [fieldKeys]int
	lengths[fieldTitle], lengths[fieldBody] = s.headingLength, s.length-s.headingLength
	sc.reward(lengths, sc.sightings[s.headingEnd:s.to])
	for slot := range sc.points {
		sc.points[slot] *= sc.sectionRarity[slot]
	}
	// A heading of one or two words, such as "Testing", is a label and no name.
	name := min(1, float64(named)/float64(max(s.headingLength, 4)))
	form := sectionShare + sc.standalone()*(entryShare*tinyBonus(s.length)-sectionShare)
	return sc.total(name, form, sc.lessons+len(sc.sections))
}
