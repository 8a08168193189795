package chats

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/index/words"
)

// A stemmer remembers the terms of the words it has seen. Conversations
// repeat a few thousand words, and stemming is most of the cost of reading.
type stemmer map[string][]string

const maxRemembered = 100_000

// of returns the terms of one space-free word, each a single FTS5 token.
func (s stemmer) of(word string) []string {
	terms, ok := s[word]
	if ok {
		return terms
	}
	word = strings.Clone(word) // or the map would hold on to whole messages
	terms = words.Terms(word)
	for i, term := range terms {
		terms[i] = token(term)
	}
	if len(word) <= 40 {
		if len(s) >= maxRemembered {
			clear(s)
		}
		s[word] = terms
	}
	return terms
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

// distinct returns the terms of text in order of first use.
func (s stemmer) distinct(text string) []string {
	var terms []string
	seen := make(map[string]bool, min(len(text)/8, 1024))
	for word := range strings.FieldsSeq(text) {
		for _, term := range s.of(word) {
			if !seen[term] {
				seen[term] = true
				terms = append(terms, term)
			}
		}
	}
	return terms
}
