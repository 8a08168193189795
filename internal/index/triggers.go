package index

import (
	"slices"

	"gitmem/internal/glob"
	"gitmem/rules"
)

// A trigger is filed under the keys of its [rules.Filing]. One that needs a literal is filed
// under that too, and is a candidate only if it is found both ways. A literal may stand anywhere
// in a text, so it is filed by its starts of these lengths: a look-up tries the shortest at each
// offset of the text, and goes on to the next only while some literal starts that way.
var literalLengths = [...]int{3, 4, 5, 6, 7, 8, 10, 12, 16, 24}

func triggerKeys(triggers []*rules.Trigger) (keys []uint64) {
	for _, t := range triggers {
		for _, filing := range t.Filings() {
			kind := keyTrigger
			if filing.Literals != nil {
				kind = keyTextTrigger
			}
			for _, key := range filing.Keys {
				keys = append(keys, kind.of(key))
			}
			for _, literal := range filing.Literals {
				start := "" // any text has a literal that is too short to file
				for _, n := range literalLengths {
					if n <= len(literal) {
						start = literal[:n]
						keys = append(keys, keyLiteralStart.of(start))
					}
				}
				keys = append(keys, keyLiteral.of(start))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Triggers returns the lesson's triggers, as [rules.OfLesson] gave them. It parses nothing.
func (e Entry) Triggers() []*rules.Trigger { return rules.DecodeTriggers(e.triggers) }

// ForSubjects returns, by id, the lessons with a trigger that any of the subjects may matter to, and
// for each id the indexes of those subjects. The caller matches their [Entry.Triggers] in full.
func (ix *Index) ForSubjects(subjects []*rules.Subject) (entries []Entry, subjectsOf map[string][]int) {
	subjectsOf = map[string][]int{}
	entries = read(ix, func() []Entry {
		ofDoc := make([]map[int][]int, len(ix.segments))
		for i, subject := range subjects {
			keys := subject.Keys()
			for at, s := range ix.segments {
				for _, doc := range s.candidates(keys, subject) {
					if ofDoc[at] == nil {
						ofDoc[at] = map[int][]int{}
					}
					ofDoc[at][doc] = append(ofDoc[at][doc], i)
				}
			}
		}
		var found []record
		for at, s := range ix.segments {
			for doc, indexes := range ofDoc[at] {
				r := s.record(doc)
				found, subjectsOf[r.ID] = append(found, r), indexes
			}
		}
		return ix.entries(found)
	})
	return entries, subjectsOf
}

// ForPaths returns, by id, the lessons that a read of any of these project-relative,
// slash-separated paths sets off.
func (ix *Index) ForPaths(paths []string, letters glob.Case) []Entry {
	subjects := make([]*rules.Subject, len(paths))
	for i, path := range paths {
		subjects[i] = rules.About(rules.Read, path)
	}
	entries, subjectsOf := ix.ForSubjects(subjects)
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return !slices.ContainsFunc(e.Triggers(), func(t *rules.Trigger) bool {
			return slices.ContainsFunc(subjectsOf[e.ID], func(i int) bool { return t.Match(subjects[i], letters).Fires })
		})
	})
}

// NeedsText reports whether the text of an edit of a file may matter to some lesson.
func (ix *Index) NeedsText(path string) bool {
	keys := rules.About(rules.Edit, path).Keys()
	return read(ix, func() bool {
		return slices.ContainsFunc(ix.segments, func(s *segment) bool { return len(s.textTriggers(keys)) > 0 })
	})
}

// textTriggers returns the lists of the documents that have a trigger with literals under one of the keys.
func (s *segment) textTriggers(keys []string) (lists []postingList) {
	for _, key := range keys {
		if row := s.find(keyTextTrigger.of(key)); row.count > 0 {
			lists = append(lists, s.postings(row))
		}
	}
	return lists
}

// candidates returns the documents with a trigger that a subject, which has these keys, may matter to.
func (s *segment) candidates(keys []string, subject *rules.Subject) (docs []int) {
	for _, key := range keys {
		docs = append(docs, s.docsWith(keyTrigger.of(key))...)
	}
	if lists := s.textTriggers(keys); len(lists) > 0 {
		for literal := range s.literalsIn(subject.Searchable()) {
			for _, doc := range s.docsWith(literal) {
				if slices.ContainsFunc(lists, func(list postingList) bool { return list.has(doc) }) {
					docs = append(docs, doc)
				}
			}
		}
	}
	slices.Sort(docs)
	return slices.Compact(docs)
}

// literalsIn returns the keys under which the literals that a text holds may be filed.
func (s *segment) literalsIn(text string) map[uint64]bool {
	literals := map[uint64]bool{keyLiteral.of(""): true}
	// Most offsets start no literal, and a text repeats itself, so the misses are remembered.
	var missed [1 << 12]uint64
	for ; len(text) >= literalLengths[0]; text = text[1:] {
		for _, n := range literalLengths {
			if n > len(text) {
				break
			}
			start := keyLiteralStart.of(text[:n])
			if slot := &missed[start%uint64(len(missed))]; *slot == start || s.find(start).count == 0 {
				*slot = start
				break
			}
			literals[keyLiteral.of(text[:n])] = true
		}
	}
	return literals
}
