package rules

import (
	"encoding/binary"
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
	normalForm  string
	foldedForm  string
	stemmedForm string
	searches    int // see [text.mayHave]
	trigrams    trigramSet
}

func (t *text) normal() string {
	if !t.prepared {
		t.normalForm, t.prepared = normalize(t.original), true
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
	return text{original: s, normalForm: s, prepared: true}
}

// eachByte times a byte is eight of that byte.
const eachByte = 0x0101010101010101

// asciiLength returns the length of the ASCII that a text starts with. Whole files pass
// through it, so it takes eight bytes at a time.
func asciiLength(s string) (n int) {
	for n+8 <= len(s) && binary.LittleEndian.Uint64([]byte(s[n:n+8]))&(eachByte*utf8.RuneSelf) == 0 {
		n += 8
	}
	for n < len(s) && s[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// hasASCIIWords reports whether all that a text has outside ASCII is signs, such as dashes and
// arrows. Go's regexp then finds the same words in it as the slower [machine] does.
func hasASCIIWords(s string) bool {
	return !hasOutsideASCII(s, func(r rune, _ string) bool { return isWordRune(r) })
}

// hasOutsideASCII is [strings.ContainsFunc] for the characters outside ASCII. is also gets each one's bytes.
func hasOutsideASCII(s string, is func(r rune, encoded string) bool) bool {
	for s = s[asciiLength(s):]; s != ""; s = s[asciiLength(s):] {
		r, size := utf8.DecodeRuneInString(s)
		if is(r, s[:size]) {
			return true
		}
		s = s[size:]
	}
	return false
}

// mayChangeInNormalForm is false for a character that stays as it is, whatever stands before it.
func mayChangeInNormalForm(r rune, encoded string) bool {
	if r == utf8.RuneError || r == '’' || r == '\u00a0' {
		return true
	}
	properties := norm.NFC.PropertiesString(encoded)
	return !properties.BoundaryBefore() || properties.Decomposition() != nil
}

// normalize makes texts that look the same compare equal: it composes accents, and
// replaces curly apostrophes and no-break spaces.
func normalize(s string) string {
	if !hasOutsideASCII(s, mayChangeInNormalForm) {
		return s
	}
	s = norm.NFC.String(strings.ToValidUTF8(s, "\ufffd"))
	return strings.ReplaceAll(strings.ReplaceAll(s, "’", "'"), "\u00a0", " ")
}

// fold makes text lower case and turns "ё" into "е", since Russian writers use
// either. Byte offsets must not move, so the few letters whose lower case has
// another length in UTF-8 are left as they are.
func fold(s string) string {
	out := []byte(s)
	for i := 0; i < len(out); i++ {
		i += lowerASCII(out[i : len(out)-1])
		if c := out[i]; c-'A' < 26 {
			out[i] = c + 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(out[i:])
			folded := unicode.ToLower(unicode.ToUpper(r))
			if folded == 'ё' {
				folded = 'е'
			}
			if utf8.RuneLen(folded) == size {
				utf8.EncodeRune(out[i:], folded)
			}
			i += size - 1
		}
	}
	return string(out)
}

// lowerASCII makes the ASCII at the start of a text lower case, eight bytes at a time. It returns how far it got.
func lowerASCII(text []byte) (n int) {
	const highBits = eachByte * utf8.RuneSelf
	for ; n+8 <= len(text); n += 8 {
		eight := binary.LittleEndian.Uint64(text[n:])
		if eight&highBits != 0 {
			break
		}
		// The sums set the high bit of each byte from "A" on, and of each past "Z".
		capitals := (eight + eachByte*(utf8.RuneSelf-'A')) &^ (eight + eachByte*(utf8.RuneSelf-'Z'-1)) & highBits
		binary.LittleEndian.PutUint64(text[n:], eight|capitals>>2)
	}
	return n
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
