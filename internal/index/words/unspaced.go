package words

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// pairs returns the overlapping character pairs of an unspaced run, without those that are all
// grammar: Chinese function words, and within Japanese text hiragana next to other hiragana.
func pairs(text string) []Term {
	run := []rune(text)
	grammar := grammarIn(run)
	if len(run) == 1 {
		if grammar[0] || isHiragana(run[0]) || unicode.Is(unicode.Hangul, run[0]) && isListed(text) {
			return nil
		}
		return []Term{{Text: text}}
	}
	mixed := slices.ContainsFunc(run, func(r rune) bool { return !isHiragana(r) })
	var terms []Term
	for i, at := 1, 0; i < len(run); i++ {
		size := utf8.RuneLen(run[i-1])
		pair := text[at : at+size+utf8.RuneLen(run[i])]
		isGrammar := grammar[i-1] && grammar[i] || mixed && isHiragana(run[i-1]) && isHiragana(run[i])
		if !isGrammar && !isStopWord(pair) {
			terms = append(terms, Term{Text: pair})
		}
		at += size
	}
	return terms
}

// singles returns the characters of an unspaced token that may be words by themselves, which
// its pairs would hide: any Chinese one, and a Korean syllable before a particle.
func singles(token string) (terms []Term) {
	if first, _ := utf8.DecodeRuneInString(token); !unspaced(first) {
		return nil
	}
	run := []rune(norm.NFKC.String(token))
	if len(run) < 2 {
		return nil
	}
	if unicode.Is(unicode.Hangul, run[0]) && isKoreanParticle(string(run[1:])) {
		return []Term{{Text: string(run[0]), Stem: true}}
	}
	for i, grammar := range grammarIn(run) {
		if !grammar && unicode.Is(unicode.Han, run[i]) {
			terms = append(terms, Term{Text: string(run[i]), Stem: true})
		}
	}
	return terms
}

// IsPair reports whether a term is from a script without spaces, and so may be no word.
func IsPair(term string) bool {
	r, _ := utf8.DecodeRuneInString(term)
	return unspaced(r)
}

func isHiragana(r rune) bool { return 0x3041 <= r && r <= 0x309F }
