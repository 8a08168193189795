// Package words turns text into search terms.
//
// Most callers want Terms. One that reads much text can take the two steps
// apart: Split cuts text into tokens without allocating, and Analyze, whose
// result depends on the token alone and so can be cached, gives their terms.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version changes whenever some text would give other terms. Whatever stores
// terms must store it too, and start afresh when it differs.
const Version = 5

// Terms returns the search terms of text in order: normalised and stemmed,
// without stop words. An identifier gives its parts and then itself whole;
// scripts written without spaces give overlapping pairs of characters.
func Terms(text string) []string { return Cache{}.Terms(text) }

// A Cache holds the terms of each token that it has met. Stemming is most of the work
// of [Terms], so a caller with many texts keeps one Cache for them all.
type Cache map[string][]Term

// Terms is the function [Terms].
func (c Cache) Terms(text string) []string {
	var terms []string
	for token := range Split(text) {
		found, ok := c[token]
		if !ok {
			found = Analyze(token)
			c[token] = found
		}
		for _, t := range found {
			terms = append(terms, t.Text)
		}
	}
	return terms
}

// A Gap says what stands between a token and the one before it.
type Gap uint8

// The gaps, from the narrowest.
const (
	Space     Gap = iota // spaces or punctuation within a sentence
	Line                 // a line break
	Sentence             // a full stop, question mark or the like
	Paragraph            // an empty line
)

// Split yields each word or identifier of text as written, with the gap
// before it.
func Split(text string) iter.Seq2[string, Gap] {
	return func(yield func(string, Gap) bool) {
		gap, breaks := Space, 0
		for i := 0; i < len(text); {
			r, size := rune(text[i]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRuneInString(text[i:])
			}
			switch {
			case inWord(r):
				end := tokenEnd(text, i, unspaced(r))
				if !yield(text[i:end], gap) {
					return
				}
				gap, breaks, size = Space, 0, end-i
			case r == '\n':
				gap = max(gap, Line)
				breaks++
				if breaks > 1 {
					gap = Paragraph
				}
			case r == '.' || r == '!' || r == '?' || r == ';':
				if i+1 == len(text) || text[i+1] <= ' ' {
					gap = max(gap, Sentence)
				}
			case r == '。' || r == '！' || r == '？':
				gap = max(gap, Sentence)
			}
			i += size
		}
	}
}

// tokenEnd finds the end of the token that starts at i. A token stays on one
// side of the border between spaced and unspaced scripts.
func tokenEnd(text string, i int, dense bool) int {
	start := i
	for i < len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[i:])
			inner := r == '’' && !dense && startsWord(text[i+size:])
			if !inner && !isMark(r) && (!inWord(r) || unspaced(r) != dense) {
				return i
			}
			i += size
			continue
		}
		switch {
		case dense:
			return i
		case isAlnum(c):
			i++
		case (c == '_' || c == '-' || c == '.' || c == '\'') && startsWord(text[i+1:]):
			i++
		case strings.HasPrefix(text[i:], "__") && startsWord(text[i+2:]):
			i += 2
		case i-start == 1 && strings.HasPrefix(text[i:], "++") && text[start]|0x20 == 'c':
			return i + 2
		case i-start == 1 && c == '#' && (text[start]|0x20 == 'c' || text[start]|0x20 == 'f'):
			return i + 1
		default:
			return i
		}
	}
	return i
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return inWord(r) && !unspaced(r)
}

func isAlnum(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return isRussian(r) || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isRussian(r rune) bool { return 'А' <= r && r <= 'я' }

func isMark(r rune) bool { return r >= 0x300 && !isRussian(r) && unicode.IsMark(r) }

// unspaced reports whether r belongs to a script in which spaces do not mark
// words. Korean has spaces, but glues particles to its words.
func unspaced(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || 0xFF66 <= r && r <= 0xFF9F || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
