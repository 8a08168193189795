package words

import (
	_ "embed"
	"iter"
	"math/bits"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

// A Language is one that shares its script with English or Russian, so that only
// a whole text shows it. The zero Language is for text that Analyze serves alone.
type Language uint8

// languages describes each Language. Its code starts its lines in grammar.txt.
var languages = [...]struct {
	code string
	stem func(*snowballstem.Env) bool
}{
	{},
	{"es", spanish.Stem}, {"pt", portuguese.Stem}, {"fr", french.Stem}, {"de", german.Stem}, {"it", italian.Stem},
	{"nl", dutch.Stem},
	{"sv", swedish.Stem}, {"da", danish.Stem}, {"tr", turkish.Stem}, {"pl", nil}, {"id", nil}, {"uk", nil},
	{"cs", nil}, vietnamese: {"vi", nil},
}

const vietnamese Language = 14

// Languages yields every Language but the zero one.
func Languages() iter.Seq[Language] {
	return func(yield func(Language) bool) {
		for l := 1; l < len(languages); l++ {
			if !yield(Language(l)) {
				return
			}
		}
	}
}

// String returns the language's two-letter code.
func (l Language) String() string { return languages[l].code }

// The libraries that carry such lists compile regular expressions when the
// program starts, which every hook would pay for.
//
//go:embed grammar.txt
var grammarText string

var grammar struct {
	once  sync.Once
	words map[string]uint16 // a bit for each Language that has the word
}

// grammarOf returns a bit for each Language in which a folded word is grammar.
func grammarOf(word string) uint16 {
	grammar.once.Do(func() {
		grammar.words = make(map[string]uint16, len(grammarText)/6)
		for line := range strings.Lines(grammarText) {
			code, list, _ := strings.Cut(line, " ")
			for l := range Languages() {
				if l.String() != code {
					continue
				}
				for word := range strings.FieldsSeq(list) {
					grammar.words[word] |= 1 << l
				}
			}
		}
	})
	return grammar.words[word]
}

// grammarOfToken is grammarOf for a token as it is written.
func grammarOfToken(token string) uint16 { return grammarOfForm(grammarForm(token), token) }

// grammarOfForm is grammarOfToken for a caller that has the token's grammarForm.
func grammarOfForm(form, token string) uint16 {
	const accented = 1 << vietnamese
	in := grammarOf(form)
	if isASCII(token) {
		return in
	}
	return in&^accented | grammarOf(norm.NFC.String(strings.ToLower(token)))&accented
}

// Prepare loads what [Detect] may need, for a caller that has a processor to spare.
func Prepare() { grammarOf("") }

// Detect tells a text's language by the function words at its start.
func Detect(text string) Language {
	const enough, bytesPerWord = 1500, 12
	text = text[:min(len(text), enough)]
	// Both lead from a word's form to the word as it is written.
	others, stopWords := make(map[string]string, len(text)/bytesPerWord), map[string]string{}
	accented := false
	for token := range Split(strings.ToValidUTF8(text, "")) {
		word := grammarForm(token)
		if isStopWord(word) {
			stopWords[word] = token
		} else {
			others[word] = token
		}
		accented = accented || !isASCII(token) && strings.ContainsFunc(token, func(r rune) bool {
			return r > unicode.MaxASCII && unicode.Is(unicode.Latin, r)
		})
	}
	// Most prompts are plainly English or Russian, and need not load the lists.
	if !accented && len(stopWords) > 2 && 2*len(stopWords) > len(others) {
		return 0
	}
	var votes [len(languages)]int
	for word, token := range others {
		for in := grammarOfForm(word, token); in != 0; in &= in - 1 {
			votes[bits.TrailingZeros16(in)]++
		}
	}
	var best Language
	for l := range Languages() {
		if votes[l] > votes[best] {
			best = l
		}
	}
	// A path such as /usr/bin/os has two foreign function words by chance, among many other words.
	if votes[best] < 2 && !accented || 12*votes[best] < len(others) {
		return 0
	}
	against := 0
	for word, token := range stopWords {
		against += int(^grammarOfForm(word, token) >> best & 1)
	}
	if votes[best] <= against {
		return 0
	}
	return best
}

// grammarForm returns a token as grammar.txt would spell it. An abbreviation
// such as MIT or DER is no grammar, and gives "".
func grammarForm(token string) string {
	if len(token) > 1 && len(token) <= 3 && isASCII(token) && !strings.ContainsFunc(token, unicode.IsLower) {
		return ""
	}
	return fold(withoutClitic(token))
}

// withoutClitic is dropClitic for any token, with either apostrophe or none.
func withoutClitic(token string) string {
	if !strings.Contains(token, "'") && (isASCII(token) || !strings.Contains(token, "’")) {
		return token
	}
	return dropClitic(strings.ReplaceAll(token, "’", "'"))
}

// Analyze is like the function Analyze for a token of a text in l. Its function
// words give no term, and a plain word gives its stem in l too. In any language, an
// unspaced run also gives the characters that may be words by themselves.
func (l Language) Analyze(token string) []Term {
	if l == 0 || IsPair(token) {
		return append(Analyze(token), singles(token)...)
	}
	if at := strings.IndexAny(token, "'’"); at > 0 && l.String() == "tr" {
		token = token[:at] // a name's ending: API'yi
	}
	if grammarOfToken(token)>>l&1 == 1 {
		return nil
	}
	terms := Analyze(token)
	if len(terms) == 1 {
		if stem := l.Stem(token); stem != "" && stem != terms[0].Text {
			terms = append(terms, Term{Text: stem, Stem: true})
		}
	}
	return terms
}

// Stem returns the term for a word's stem in l, or "" if l has no stemmer or
// the token is no plain word in Latin letters.
func (l Language) Stem(token string) string {
	const shortest = 3
	rules := languages[l].stem
	if rules == nil || len(token) > maxTerm {
		return ""
	}
	token = withoutClitic(token)
	if strings.ContainsFunc(token, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
		return ""
	}
	lower := strings.ToLower(token)
	if l.String() == "tr" {
		lower = strings.ToLowerSpecial(unicode.TurkishCase, token)
	}
	if stem := fold(snowball(rules, lower)); len(stem) >= shortest {
		return stem
	}
	return ""
}
