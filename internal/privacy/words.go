package privacy

import (
	"iter"
	"strings"
	"unicode"

	"gitmem/internal/markdown"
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

// The constants of the FNV-1a hash.
const fnvOffset, fnvPrime = 14695981039346656037, 1099511628211

func wordsOf(text string) (words []word) {
	hash := uint64(fnvOffset)
	add := func(r rune) { hash = (hash ^ uint64(r)) * fnvPrime }
	end := func(weight int) {
		if hash != fnvOffset {
			words, hash = append(words, word{hash, weight}), fnvOffset
		}
	}
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			end(wordWeight)
		case r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			end(wordWeight)
			add(r)
			end(characterWeight)
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			add(unicode.ToLower(r))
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
		fenced := false
		end := func() bool {
			paragraph := strings.Join(lines, "\n")
			lines = lines[:0]
			return paragraph == "" || yield(paragraph, fenced)
		}
		// Prose is guarded more closely than code, so what may be either is prose.
		for l := range markdown.Lines(text, markdown.SureFences(text)) {
			line := strings.TrimSpace(l.Text)
			content, isItem := cutBullet(line)
			isHeading := strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
			isBreak := line == "" || strings.HasPrefix(line, "---") || markdown.LooksLikeFence(line)
			if (isItem || isHeading || isBreak) && !end() {
				return
			}
			fenced = l.Code != nil
			if isBreak || isHeading && len(strings.Fields(line))*wordWeight <= runWeight {
				continue
			}
			lines = append(lines, content)
		}
		end()
	}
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
