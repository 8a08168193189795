package chats

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/index/words"
)

// A stemmer remembers the terms of the words it has seen. Conversations
// repeat a few thousand words, and stemming is most of the cost of reading.
// The zero value is ready for use.
type stemmer struct {
	known map[string]*stemmed
	texts int // how many appendTerms has read
}

// stemmed is what a stemmer knows of one word.
type stemmed struct {
	terms  []string
	lastIn int // the last text that had the word
}

// maxRemembered bounds a stemmer's memory, and so does maxWordLength: a longer word is seldom repeated.
const maxRemembered, maxWordLength = 100_000, 40

// of returns the terms of one space-free word, each a single FTS5 token.
func (s *stemmer) of(word string) []string { return s.find(word).terms }

func (s *stemmer) find(word string) *stemmed {
	if found := s.known[word]; found != nil {
		return found
	}
	word = strings.Clone(word) // or the map would hold on to whole messages
	found := &stemmed{terms: words.Terms(word)}
	for i, term := range found.terms {
		found.terms[i] = token(term)
	}
	if len(word) <= maxWordLength {
		if s.known == nil || len(s.known) >= maxRemembered {
			s.known = map[string]*stemmed{}
		}
		s.known[word] = found
	}
	return found
}

// appendTerms appends the terms of a text, each after a space. It passes over
// a word that it meets again, since the index keeps no counts.
func (s *stemmer) appendTerms(list []byte, text string) []byte {
	s.texts++
	for word := range strings.FieldsSeq(text) {
		if found := s.find(word); found.lastIn != s.texts {
			found.lastIn = s.texts
			for _, term := range found.terms {
				list = append(append(list, ' '), term...)
			}
		}
	}
	return list
}

// token spells a term without ASCII punctuation, which FTS5 would split at or
// read as syntax.
func token(term string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, term)
}
