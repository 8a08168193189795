package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gitmem/internal/index/words"
)

// A text is a string with the forms that matching needs, each made once and
// only if asked for. Offsets in the normal and the folded form agree.
type text struct {
	original    string
	prepared    bool
	ascii       bool
	normalForm  string
	foldedForm  string
	stemmedForm string
}

func (t *text) normal() string {
	if !t.prepared {
		t.normalForm, t.prepared = normalize(t.original), true
		t.ascii = isASCII(t.normalForm)
	}
	return t.normalForm
}

func (t *text) folded() string {
	if t.foldedForm == "" {
		t.foldedForm = fold(t.normal())
	}
	return t.foldedForm
}

// stems returns the stems of the text's words, but for articles, with a space before and after each.
func (t *text) stems() string {
	if t.stemmedForm == "" {
		stemmed, known := []byte{' '}, map[string]string{}
		for word := range strings.FieldsFuncSeq(t.folded(), func(r rune) bool { return !isWordRune(r) || isUnspaced(r) }) {
			if word == "a" || word == "an" || word == "the" {
				continue
			}
			if known[word] == "" {
				known[word] = words.Stem(word)
			}
			stemmed = append(append(stemmed, known[word]...), ' ')
		}
		t.stemmedForm = string(stemmed)
	}
	return t.stemmedForm
}

// normalText returns the text of a string that is in the normal form already.
func normalText(s string) text {
	return text{original: s, normalForm: s, ascii: isASCII(s), prepared: true}
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// normalize makes texts that look the same compare equal: it composes accents, and
// replaces curly apostrophes and no-break spaces.
func normalize(s string) string {
	if isASCII(s) {
		return s
	}
	s = norm.NFC.String(strings.ToValidUTF8(s, "\ufffd"))
	return strings.ReplaceAll(strings.ReplaceAll(s, "’", "'"), "\u00a0", " ")
}

// fold makes text lower case and turns "ё" into "е", since Russian writers use
// either. Byte offsets must not move, so the few letters whose lower case has
// another length in UTF-8 are left as they are.
func fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		folded := unicode.ToLower(unicode.ToUpper(r))
		switch {
		case folded == 'ё':
			return 'е'
		case utf8.RuneLen(folded) != utf8.RuneLen(r):
			return r
		}
		return folded
	}, s)
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// isUnspaced reports whether r's script runs words together (or, for Korean,
// joins particles to them), so that a word may end at any character.
func isUnspaced(r rune) bool {
	const firstThai, katakanaLongVowel = 0x0e00, 'ー'
	return r >= firstThai && (r == katakanaLongVowel || unicode.In(r, unicode.Han, unicode.Hiragana,
		unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// sameWord reports whether two neighbouring runes surely belong to one word.
func sameWord(before, after rune) bool {
	return isWordRune(before) && isWordRune(after) && !isUnspaced(before) && !isUnspaced(after)
}

// isBoundary is \b for every script.
func isBoundary(before, after rune) bool {
	return (isWordRune(before) || isWordRune(after)) && !sameWord(before, after)
}

func splitsWord(s string, offset int) bool {
	return sameWord(lastRune(s[:offset]), firstRune(s[offset:]))
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
