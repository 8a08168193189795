// Package privacy recognises private text in a file that is about to be
// published. It is pure. Fill an [Index] with what is private and call
// [Index.Find]; [Doubt] tells whether a file says of itself that it is private,
// and [Phrases] whether one text is an edit of another.
package privacy

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// The lengths of what counts as a repetition, in the weights of words.
const (
	// A run is a stretch of a longer paragraph. Two lessons on one subject
	// often share five or six words in a row by chance, and rarely eight.
	runWeight = 8 * wordWeight
	// Lessons of one project share commands, links and snippets all the time.
	codeRunWeight = 16 * wordWeight
	// A paragraph that is shorter than a run counts if it is repeated whole.
	paragraphWeight = 5 * wordWeight
	// A note that is shorter still counts only as a paragraph of its own.
	noteLetters = 10
)

// An Index holds private text and ids. The zero value is not usable; call [NewIndex].
type Index struct {
	phrases map[uint64]string // to the source
	ids     map[string]string // a folded id, to the source
	skipped map[uint64]bool   // see [Index.Except]
}

// A Hit is a piece of private text. It names the source and never quotes it.
type Hit struct {
	Source string
	ByID   bool // the text names the source; otherwise it repeats it
}

// NewIndex returns an empty Index.
func NewIndex() *Index {
	return &Index{map[uint64]string{}, map[string]string{}, nil}
}

// Except returns a view of x that adds to x, but leaves out what the quoted texts hold.
// It is for private text that repeats, in part, text which is not private.
func (x *Index) Except(quoted ...string) *Index {
	view := &Index{x.phrases, x.ids, map[uint64]bool{}}
	for _, text := range quoted {
		for key := range keysIn(text) {
			view.skipped[key] = true
		}
	}
	return view
}

// AddText makes the paragraphs of a Markdown text private.
func (x *Index) AddText(source, text string) {
	for paragraph, fenced := range Paragraphs(text) {
		x.AddParagraph(source, paragraph, fenced)
	}
}

// AddParagraph is AddText for one of [Paragraphs].
func (x *Index) AddParagraph(source, paragraph string, fenced bool) {
	of := prose
	if fenced || isMostlyCode(paragraph) {
		of = code
	}
	x.add(source, paragraph, of)
}

// AddNote is AddText for one description or one line of notes, which says
// something however short it is.
func (x *Index) AddNote(source, note string) { x.add(source, note, shortNote) }

func (x *Index) add(source, paragraph string, of kind) {
	for key := range keysOf(paragraph, of) {
		if !x.skipped[key] {
			x.phrases[key] = source
		}
	}
}

// Allow takes out all that a text holds, as when it has been published.
func (x *Index) Allow(text string) {
	for key := range keysIn(text) {
		delete(x.phrases, key)
	}
	for id := range mentions(text) {
		delete(x.ids, id)
	}
}

// Find returns a private id, or else the first piece of private text, in a text.
func (x *Index) Find(text string) (Hit, bool) {
	// A link often quotes the title too, and the id is the plainer reason.
	if len(x.ids) > 0 {
		for id := range mentions(text) {
			if source, found := x.ids[id]; found {
				return Hit{source, true}, true
			}
		}
	}
	if len(x.phrases) > 0 {
		for key := range keysIn(text) {
			if source, found := x.phrases[key]; found {
				return Hit{Source: source}, true
			}
		}
	}
	return Hit{}, false
}

// MostlyPrivate reports whether a text is a private one under another name: more
// than half of its phrases are private.
func (x *Index) MostlyPrivate(text string) bool {
	balance := 0
	for paragraph := range Paragraphs(text) {
		for key := range keysOf(paragraph, shortNote) {
			if _, private := x.phrases[key]; private {
				balance++
			} else {
				balance--
			}
		}
	}
	return balance > 0
}

type kind int

const (
	prose kind = iota
	code
	shortNote
)

// keysOf yields the keys under which a private paragraph is filed.
func keysOf(paragraph string, of kind) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		words := wordsOf(paragraph)
		whole, weight := sum(words)
		length := runWeight
		if of == code {
			length = codeRunWeight
		}
		switch {
		case weight >= length:
			for ; len(words) > 0; words = words[1:] {
				key, complete := firstRun(words, length)
				if !complete || !yield(key) {
					return
				}
			}
		case of == code, strings.HasSuffix(paragraph, ":"): // or only leads up to something
		case weight >= paragraphWeight:
			yield(whole)
		case of == shortNote && utf8.RuneCountInString(strings.TrimSpace(paragraph)) >= noteLetters:
			yield(asNote(whole))
		}
	}
}

// keysIn yields every key that a text could match, however it is laid out.
func keysIn(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		words := wordsOf(text)
		for start := range words {
			key, weight := uint64(0), 0
			for _, w := range words[start:] {
				key = extend(key, w)
				isKey := weight < runWeight && weight+w.weight >= paragraphWeight || weight+w.weight >= codeRunWeight
				weight += w.weight
				if isKey && !yield(key) {
					return
				}
				if weight >= codeRunWeight {
					break
				}
			}
		}
		for paragraph := range Paragraphs(text) {
			if whole, weight := sum(wordsOf(paragraph)); weight < paragraphWeight && !yield(asNote(whole)) {
				return
			}
		}
	}
}

func extend(key uint64, w word) uint64 { return key*0x9e3779b97f4a7c15 + w.hash }

func asNote(key uint64) uint64 { return ^key }

func sum(words []word) (key uint64, weight int) {
	for _, w := range words {
		key = extend(key, w)
		weight += w.weight
	}
	return key, weight
}

func firstRun(words []word, length int) (key uint64, complete bool) {
	weight := 0
	for _, w := range words {
		key = extend(key, w)
		weight += w.weight
		if weight >= length {
			return key, true
		}
	}
	return 0, false
}
