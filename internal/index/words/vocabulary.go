package words

import (
	_ "embed"
	"iter"
	"strings"
	"unicode/utf8"
)

// The lists hold plain words, and are searched as they stand so that start-up
// costs nothing. Each line starts with a space; "#" starts a comment line.
var (
	//go:embed chatter.txt
	chatter string
	//go:embed synonyms.txt
	synonyms string
)

// IsChatter reports whether a term is a greeting, assent or filler, which names no subject.
func IsChatter(term string) bool {
	for range linesWith(chatter, term) {
		return true
	}
	return false
}

// Synonyms returns other terms that programmers use for the same thing, in
// English and Russian.
func Synonyms(term string) []string {
	var others []string
	for line := range linesWith(synonyms, term) {
		for word := range strings.FieldsSeq(line) {
			if other := stem(word); other != term {
				others = append(others, other)
			}
		}
	}
	return others
}

// linesWith yields the lines of a list that hold a word whose stem is term.
// Stemming changes at most the last two letters of what it keeps, so only words
// that start like the term need stemming.
func linesWith(list, term string) iter.Seq[string] {
	return func(yield func(string) bool) {
		prefix := term
		for range 2 {
			if _, size := utf8.DecodeLastRuneInString(prefix); utf8.RuneCountInString(prefix) > 2 &&
				mayBeRespelled(prefix) {
				prefix = prefix[:len(prefix)-size]
			}
		}
		prefix = " " + prefix
		for at := 0; ; {
			i := strings.Index(list[at:], prefix)
			if i < 0 {
				return
			}
			start := at + i + 1
			at = start + strings.IndexAny(list[start:], " \r\n")
			if stem(list[start:at]) != term {
				continue
			}
			line, _, _ := strings.Cut(list[strings.LastIndexByte(list[:start], '\n')+1:], "\n")
			if line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

// mayBeRespelled reports whether stem ends in a letter that stemming can
// write: tri for try, make for making, списк for список.
func mayBeRespelled(stem string) bool {
	last, _ := utf8.DecodeLastRuneInString(stem)
	return strings.ContainsRune("ielкцй", last)
}
