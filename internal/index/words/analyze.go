package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTerm is the longest word or identifier that gives a term, in bytes. It
// has room for a SHA-512 in hex; anything longer is data.
const maxTerm = 160

// A Term is a unit of search.
type Term struct {
	Text string
	// Whole marks an identifier whose parts came just before it. It is spelled
	// without joiners, so that user_id, userID and user-id are one term.
	Whole bool
	// Stem marks another term for the word just before it: its stem in the text's own
	// language, or one character of a run.
	Stem bool
}

// Analyze returns the terms of one token from Split; none for a stop word.
func Analyze(token string) []Term { return Stems(nil).Analyze(token) }

// Stems remembers the stem of each word that it has met, also as a part of an
// identifier. A nil Stems remembers nothing.
type Stems map[string]string

func (s Stems) of(word string) string {
	found, known := s[word]
	if !known {
		if found = stem(word); s != nil {
			s[word] = found
		}
	}
	return found
}

// Analyze is the function [Analyze].
func (s Stems) Analyze(token string) []Term {
	if !isASCII(token) {
		token = norm.NFKC.String(strings.ToValidUTF8(token, ""))
		if r, _ := utf8.DecodeRuneInString(token); unspaced(r) {
			return pairs(token)
		}
		token = strings.ReplaceAll(token, "’", "'")
	}
	if strings.Contains(token, "'") {
		token = dropClitic(token)
	}
	var terms []Term
	for name := range strings.SplitSeq(token, ".") {
		parts := 0
		for part := range identifierParts(name) {
			terms = s.appendTerm(terms, part, false)
			parts++
		}
		if parts > 1 {
			terms = s.appendTerm(terms, name, true)
		}
	}
	if strings.Contains(token, ".") {
		terms = s.appendTerm(terms, token, true)
	}
	return terms
}

func (s Stems) appendTerm(terms []Term, word string, whole bool) []Term {
	if len(word) > maxTerm {
		return terms
	}
	folded := fold(word)
	onlyLooksEnglish := isASCII(folded) && !isASCII(word) // as số and thẻ do without their accents
	if utf8.RuneCountInString(folded) < 2 || isStopWord(folded) && !onlyLooksEnglish {
		return terms
	}
	if whole { // few of these come twice
		return append(terms, Term{Text: stem(folded), Whole: true})
	}
	return append(terms, Term{Text: s.of(folded)})
}

// dropClitic removes what an apostrophe attaches: user's, we'll, l'erreur.
// A negated auxiliary such as don't is a stop word altogether.
func dropClitic(token string) string {
	at := strings.LastIndexByte(token, '\'')
	switch strings.ToLower(token[at+1:]) {
	case "t":
		return ""
	case "s", "d", "m", "ll", "re", "ve":
		token = token[:at]
	}
	if len(token) > 2 && token[1] == '\'' {
		token = token[2:]
	}
	return strings.ReplaceAll(token, "'", "")
}

// identifierParts cuts name at joiners, at changes of case (HTTPServer,
// but not URLs), and between a word and a number (TS2345, but not a hash).
func identifierParts(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for piece := range strings.FieldsFuncSeq(name, isJoiner) {
			cutDigits := digitBorders(piece) == 1
			start, last := 0, rune(0)
			for i, r := range piece {
				if i > start && (cutDigits && unicode.IsDigit(r) != unicode.IsDigit(last) ||
					unicode.IsUpper(r) && startsHump(last, piece[i+utf8.RuneLen(r):])) {
					if !yield(piece[start:i]) {
						return
					}
					start = i
				}
				last = r
			}
			if !yield(piece[start:]) {
				return
			}
		}
	}
}

func isJoiner(r rune) bool { return r == '_' || r == '-' }

// startsHump reports whether a capital between last and rest starts a word.
func startsHump(last rune, rest string) bool {
	if unicode.IsLower(last) {
		return true
	}
	next, size := utf8.DecodeRuneInString(rest)
	after, _ := utf8.DecodeRuneInString(rest[size:])
	return unicode.IsLower(next) && (next != 's' || unicode.IsLower(after))
}

func digitBorders(piece string) int {
	n, last := 0, false
	for i, r := range piece {
		digit := unicode.IsDigit(r)
		if i > 0 && digit != last {
			n++
		}
		last = digit
	}
	return n
}

// fold removes the differences of spelling that a searcher cannot know: case,
// accents, and joiners, except those between digits (1.23 is not 12.3).
func fold(word string) string {
	if isFolded(word) {
		return word
	}
	out := make([]byte, 0, 64)
	for i, r := range word {
		r = unicode.ToLower(r)
		switch {
		case r == '.' || isJoiner(r):
			if i > 0 && i+1 < len(word) && word[i-1]-'0' < 10 && word[i+1]-'0' < 10 {
				out = append(out, '.')
			}
			continue
		case r < utf8.RuneSelf || isRussian(r):
		case r == 'ё':
			r = 'е'
		case r == 'ı': // Turkish writes its capital as I
			r = 'i'
		case r == 'ς':
			r = 'σ'
		case r == 'ß':
			out, r = append(out, 's'), 's'
		case r == 'أ' || r == 'إ' || r == 'آ':
			r = 'ا'
		case 0x300 <= r && r <= 0x36F, 0xFE00 <= r && r <= 0xFE0F:
			continue
		case r == 'ـ', 0x591 <= r && r <= 0x670 && unicode.IsMark(r): // Hebrew and Arabic mostly leave vowels out
			continue
		case unicode.In(r, unicode.Latin, unicode.Greek):
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		}
		out = utf8.AppendRune(out, r)
	}
	return string(out)
}

// isFolded reports whether a word has only small ASCII letters and digits, as most have.
func isFolded(word string) bool {
	for i := range len(word) {
		if c := word[i]; c-'a' >= 26 && c-'0' >= 10 {
			return false
		}
	}
	return true
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
