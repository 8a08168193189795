package index

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"path"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/rules"
)

// A field is a part of a lesson that has a weight of its own.
type field int

const (
	fieldTitle field = iota
	fieldDescription
	fieldKeywords
	fieldSymptoms
	fieldHeadings
	fieldOther
	fieldBody
	fieldKeys // not text: what the lesson is filed under
	fieldCount
)

func (f field) String() string {
	return [...]string{"title", "description", "keywords", "symptoms", "headings", "other", "body", "keys"}[f]
}

// headerWeight is what one occurrence adds to a posting's header count.
func (f field) headerWeight() uint8 {
	if f == fieldKeys {
		return 1
	}
	return uint8(math.Round(f.weight()))
}

// A token is one occurrence of a term: its number in the segment, and flags.
//
// A document's text is its fields in order, each a counted run of tokens as
// varints. It lets ranking look at word order in the few best candidates, and
// lets segments merge without going back to the store.
type token uint64

const (
	opensSentence token = 1 << iota
	sameWord            // an identifier whole after its parts, or a second stem of a word
	tokenFlagBits = iota
)

func (t token) term() uint32 { return uint32(t >> tokenFlagBits) }

func (t token) withTerm(number uint32) token {
	return token(number)<<tokenFlagBits | t&(1<<tokenFlagBits-1)
}

// A document is a lesson that is ready to be added to a segment.
type document struct {
	record, text   []byte
	counts         []termCount
	length         int // terms in the body
	idKey, version uint64
	readable       bool
}

type termCount struct {
	term         uint32
	header, body uint8
}

// A textBuilder gathers the tokens of one document after another.
type textBuilder struct {
	fields [fieldCount][]byte
	counts []termCount
	slots  []int32 // by term number: its place in counts, plus one
	length int
}

func (b *textBuilder) add(f field, t token) {
	b.fields[f] = binary.AppendUvarint(b.fields[f], uint64(t))
	term := t.term()
	if int(term) >= len(b.slots) {
		b.slots = append(b.slots, make([]int32, int(term)+1-len(b.slots))...)
	}
	if b.slots[term] == 0 {
		b.counts = append(b.counts, termCount{term: term})
		b.slots[term] = int32(len(b.counts))
	}
	c := &b.counts[b.slots[term]-1]
	if f == fieldBody {
		c.body = min(c.body+1, 127)
		b.length++
	} else {
		c.header = min(c.header+f.headerWeight(), 127)
	}
}

func (b *textBuilder) finish() document {
	size := 0
	for _, tokens := range b.fields {
		size += len(tokens) + 3
	}
	d := document{text: make([]byte, 0, size), counts: append([]termCount(nil), b.counts...), length: b.length}
	for f, tokens := range b.fields {
		d.text = append(appendInt(d.text, len(tokens)), tokens...)
		b.fields[f] = tokens[:0]
	}
	for _, c := range b.counts {
		b.slots[c.term] = 0
	}
	b.counts, b.length = b.counts[:0], 0
	return d
}

// maxRoughLength caps the length that postings are weighed by. A file of many
// entries must still become a candidate, and must not make all others seem short.
const maxRoughLength = 2000

// maxCachedTokens bounds an analyzer's memory on text that never repeats itself.
const maxCachedTokens = 200_000

// An analyzer turns files into documents. Each worker has its own.
type analyzer struct {
	textBuilder
	vocabulary *vocabulary
	language   words.Language // of the lesson in hand
	// The tokens of each word seen so far, since stemming costs thirty times a
	// look-up. Words are known by their hash, which spares a second cache miss
	// to compare them and leaves the collector nothing to scan.
	seed   maphash.Seed
	cache  map[uint64]span
	cached []token
}

type span struct{ from, to uint32 }

func newAnalyzer(v *vocabulary) *analyzer {
	return &analyzer{vocabulary: v, seed: maphash.MakeSeed(), cache: map[uint64]span{}}
}

// document reads and analyzes a file. One that is no lesson becomes a document that holds only its problem.
func (a *analyzer) document(src Source, f File) document {
	data, readErr := src.Read(f.Rev)
	l, err := (*lesson.Lesson)(nil), readErr
	if err == nil {
		l, err = lesson.Parse(f.ID, data)
	}
	var r record
	if err == nil {
		if src.Mend != nil {
			src.Mend(l)
		}
		when := rules.OfLesson(l)
		l.Other = append(l.Other, when.Text...)
		r = newRecord(f, len(data), l, when)
		a.addLesson(l, when.Triggers)
		a.addKeys(triggerKeys(when.Triggers)...)
		a.addKeys(lessonKeys(&r, l)...)
		a.addKeys(r.addCues(l, when.Triggers)...)
	} else {
		problem := &lesson.Problem{File: f.ID + ".md", Cause: err.Error()}
		errors.As(err, &problem)
		r = record{Entry: Entry{ID: f.ID, Rev: f.Rev}, filePrivate: f.Private, problems: []lesson.Problem{*problem}}
	}
	a.addKeys(keyID.of(f.ID))
	if len(r.problems) > 0 {
		a.addKeys(keyProblem.of(""))
	}
	version := f.version()
	if readErr != nil {
		a.addKeys(keyUnread.of(""))
		version = 0 // equal to no file's, so that it is tried again
	}
	d := a.finish()
	d.length = min(d.length, maxRoughLength)
	d.record, d.readable, d.idKey, d.version = r.encode(), err == nil, keyID.of(f.ID), version
	return d
}

func (a *analyzer) addLesson(l *lesson.Lesson, triggers []*rules.Trigger) {
	a.language = words.Detect(l.Description + "\n" + l.Body[:min(len(l.Body), maxStoredBody)])
	if a.language != 0 {
		a.addKeys(keyLanguage.of(a.language.String()))
	}
	stem := path.Base(l.ID)
	number, name := splitNumber(stem)
	a.addText(fieldTitle, name) // first: see shareOfName
	a.addText(fieldOther, number)
	if slug(l.Name) != slug(stem) {
		a.addText(fieldTitle, l.Name)
	}
	if l.Title != l.Description {
		a.addText(fieldTitle, l.Title)
	}
	a.addText(fieldDescription, l.Texts(lesson.InDescription)...)
	a.addText(fieldKeywords, l.Texts(lesson.InKeywords)...)
	a.addText(fieldSymptoms, l.Texts(lesson.InSymptoms)...)
	a.addText(fieldOther, l.Texts(lesson.InOther)...)
	a.addText(fieldOther, path.Dir(l.ID))
	a.addText(fieldOther, l.Other...)
	for _, t := range triggers {
		if t.Key() == rules.WhenKey {
			a.addText(fieldOther, t.Words()...)
		}
	}
	for line := range markdown.Lines(l.Body, markdown.Fences(l.Body)) {
		if line.Code == nil && strings.HasPrefix(line.Text, "##") {
			a.addText(fieldHeadings, line.Text)
		}
	}
	a.addBody(l.Body)
}

// splitNumber parts a file's name from the date or number at its start or end.
func splitNumber(stem string) (number, name string) {
	const numeric, joiners = "0123456789-_. ", "-_. "
	if strings.Trim(stem, numeric) == "" {
		return "", stem
	}
	from := strings.LastIndexAny(stem[:len(stem)-len(strings.TrimLeft(stem, numeric))], joiners) + 1
	to := len(strings.TrimRight(stem, numeric))
	if joiner := strings.IndexAny(stem[to:], joiners); joiner >= 0 {
		to += joiner
	} else {
		to = len(stem) // the digits belong to a word, as in utf8
	}
	return stem[:from] + " " + stem[to:], stem[from:to]
}

func (a *analyzer) addText(f field, texts ...string) {
	for _, text := range texts {
		flags := opensSentence
		for word, gap := range words.Split(text) {
			if gap >= words.Sentence {
				flags = opensSentence
			}
			for _, t := range a.tokens(word) {
				a.add(f, t|flags)
				flags = 0
			}
		}
	}
}

func (a *analyzer) tokens(word string) []token {
	hash := maphash.String(a.seed, word) + uint64(a.language)
	if s, ok := a.cache[hash]; ok {
		return a.cached[s.from:s.to]
	}
	if len(a.cached) >= maxCachedTokens {
		clear(a.cache)
		a.cached = a.cached[:0]
	}
	from := len(a.cached)
	for _, term := range a.language.Analyze(word) {
		var t token
		if term.Whole || term.Stem {
			t = sameWord
		}
		a.cached = append(a.cached, t.withTerm(a.vocabulary.number(keyText.of(term.Text))))
	}
	a.cache[hash] = span{uint32(from), uint32(len(a.cached))}
	return a.cached[from:]
}

func (a *analyzer) addKeys(keys ...uint64) {
	for _, key := range keys {
		a.add(fieldKeys, token(0).withTerm(a.vocabulary.number(key)))
	}
}
