package index

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
)

// Limits that keep a pasted log from costing more than one pass over it.
const (
	maxQueryWords = 10_000 // distinct words that are stemmed and looked up
	queryTail     = 4096   // bytes at the end that are read first: the request is often there
	maxSentence   = 60     // distinct terms after which text without stops is cut anyway
)

// A queryTerm is a distinct term of the query, or a synonym of one.
type queryTerm struct {
	text  string
	word  string  // as first written
	share float64 // less than one for the pieces of an identifier
	code  bool    // an identifier or error code, which nobody writes by chance

	partOf *queryTerm // the identifier that it first came in, if any
	typed  bool       // not only in pasted logs or code

	common  float64    // words.Commonness
	lessons int        // how many have it
	force   float64    // its share, lowered if it is pasted or chatter
	weight  float64    // that times its rarity among the lessons
	meaning *queryTerm // itself, or the term it is a synonym of
	slot    int        // place in plan.terms plus one; zero if it is not scored
	lastIn  int        // the last sentence it was seen in, plus one
}

// scoresIn returns the slot that a scored term shares with its synonyms.
func (t *queryTerm) scoresIn() int { return t.meaning.slot - 1 }

// saturation is the weighted count at which a term earns half its weight.
func (t *queryTerm) saturation() float64 {
	if t.code {
		return codeSaturation
	}
	return saturation
}

// An occurrence is a term as one word of the query gives it.
type occurrence struct {
	term  *queryTerm
	whole bool
}

// A queryText is the text of a query, cut into terms.
type queryText struct {
	terms []*queryTerm // distinct
	// The words in order, as places in analyses, with sentenceEnd between
	// sentences. This is compact, since a prompt can be megabytes.
	sequence []int32
	analyses [][]occurrence
	dropped  bool // some word gave no term
	language words.Language

	byText map[string]*queryTerm
	byWord map[string]int32
}

const sentenceEnd = -1

func readQuery(text string) *queryText {
	q := &queryText{byText: map[string]*queryTerm{}, byWord: map[string]int32{}, language: words.Detect(text)}
	if len(text) > queryTail {
		for word := range words.Split(text[len(text)-queryTail:]) {
			q.analyze(word)
		}
	}
	for stretch, pasted := range words.Stretches(text) {
		q.read(stretch, pasted)
		if strings.HasSuffix(stretch, "\n") {
			q.sequence = append(q.sequence, sentenceEnd)
		}
	}
	q.sequence = append(q.sequence, sentenceEnd)
	return q
}

func (q *queryText) read(stretch string, pasted bool) {
	for word, gap := range words.Split(stretch) {
		if gap > words.Space {
			q.sequence = append(q.sequence, sentenceEnd)
		}
		n, ok := q.analyze(word)
		if !ok || len(q.analyses[n]) == 0 {
			q.dropped = true
			continue
		}
		q.sequence = append(q.sequence, n)
		if !pasted {
			for _, o := range q.analyses[n] {
				o.term.typed = true
			}
		}
	}
}

// analyze returns the word's place in q.analyses, or false if there is no room.
func (q *queryText) analyze(word string) (int32, bool) {
	n, ok := q.byWord[word]
	if ok || len(q.byWord) >= maxQueryWords || len(q.terms) >= 2*maxQueryWords {
		return n, ok
	}
	var found []occurrence
	// A run of Chinese is one word, however long; its start must do.
	head := word[:min(len(word), queryTail)]
	// Stems in other languages are tried later, as synonyms.
	terms := slices.DeleteFunc(q.language.Analyze(strings.ToValidUTF8(head, "")), func(t words.Term) bool {
		return t.Stem
	})
	identifier := slices.ContainsFunc(terms, func(t words.Term) bool { return t.Whole })
	for _, term := range terms {
		t := q.byText[term.Text]
		if t == nil {
			t = &queryTerm{text: term.Text, word: word, share: pieceWeight}
			t.meaning, q.byText[term.Text], q.terms = t, t, append(q.terms, t)
		}
		if !identifier && len(terms) == 1 {
			t.share = 1
		}
		t.code = t.code || isCode(head, term)
		found = append(found, occurrence{t, term.Whole})
	}
	var whole *queryTerm
	for _, o := range slices.Backward(found) {
		if o.term.partOf == nil && o.term != whole {
			o.term.partOf = whole
		}
		if o.whole {
			whole = o.term
		}
	}
	n = int32(len(q.analyses))
	q.byWord[word], q.analyses = n, append(q.analyses, found)
	return n, true
}

// isCode tells max_retries, PROJ-12, E0382 and ENOENT from well-known and 300.
func isCode(word string, term words.Term) bool {
	hasDigit := strings.ContainsFunc(term.Text, unicode.IsDigit)
	if term.Whole {
		return hasDigit || !strings.Contains(word, "-")
	}
	return hasDigit && len(term.Text) >= 4 ||
		len(word) >= 6 && !strings.ContainsFunc(word, func(r rune) bool { return r < 'A' || r > 'Z' })
}
