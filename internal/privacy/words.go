package privacy

import (
	"hash/maphash"
	"iter"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
)

// A word is what stands between spaces, without case or punctuation, so that a
// path or a URL is one word. In scripts that use no spaces each character is one.
type word struct {
	hash   uint64
	weight int
}

const (
	wordWeight      = 2
	characterWeight = 1
)

func (x *Index) words(text string) []word {
	var words []word
	var letters []byte
	end := func(weight int) {
		if len(letters) > 0 {
			words = append(words, word{maphash.Bytes(x.seed, letters), weight})
			letters = letters[:0]
		}
	}
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			end(wordWeight)
		case r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			end(wordWeight)
			letters = append(letters, string(r)...)
			end(characterWeight)
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			letters = append(letters, string(unicode.ToLower(r))...)
		}
	}
	end(wordWeight)
	return words
}

// Paragraphs yields the paragraphs, list items and table rows of a Markdown
// text, and whether each is in a code fence. A short heading is left out, since
// lessons share their outline.
func Paragraphs(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		var lines []string
		isProse, n, fenced := proseLines(text), 0, false
		end := func() bool {
			paragraph := strings.Join(lines, "\n")
			lines = lines[:0]
			return paragraph == "" || yield(paragraph, fenced)
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			content, isItem := cutBullet(line)
			isHeading := strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
			isBreak := line == "" || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "```") ||
				strings.HasPrefix(line, "~~~")
			if (isItem || isHeading || isBreak) && !end() {
				return
			}
			n++
			fenced = !isProse[n]
			if isBreak || isHeading && len(strings.Fields(line))*wordWeight <= runWeight {
				continue
			}
			lines = append(lines, content)
		}
		end()
	}
}

// proseLines tells, by number from one, which lines are outside code fences. A fence that
// never closes may be a mere ornament, so what follows it is prose, which is guarded more closely.
func proseLines(text string) []bool {
	isProse := make([]bool, strings.Count(text, "\n")+3)
	last := 0
	for last = range lesson.Prose(text + "\n") {
		isProse[last] = true
	}
	for n := last; n < len(isProse); n++ {
		isProse[n] = true
	}
	return isProse
}

// isMostlyCode reports whether most of a paragraph's words are in code spans or
// the labels of links.
func isMostlyCode(paragraph string) bool {
	inSpan, inLink, balance := false, false, 0
	for field := range strings.FieldsSeq(paragraph) {
		ticks := strings.Count(field, "`")
		inLink = inLink || strings.HasPrefix(field, "[") && strings.Contains(paragraph, "](")
		if inSpan || inLink || ticks > 0 {
			balance++
		} else if strings.ContainsFunc(field, unicode.IsLetter) {
			balance--
		}
		inSpan = inSpan != (ticks%2 == 1)
		inLink = inLink && !strings.Contains(field, "]")
	}
	return balance >= 0
}

func cutBullet(line string) (content string, isItem bool) {
	marker, content, _ := strings.Cut(line, " ")
	switch strings.TrimLeft(marker, "0123456789") {
	case "-", "*", "+", "|", ".", ")":
		return content, true
	}
	return line, false
}
