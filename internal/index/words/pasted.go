package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/markdown"
)

// Stretches cuts a prompt into what a person typed and what they pasted, and
// yields each stretch in order with true if it is pasted. Pasted text is a
// fenced block, or a paragraph's lines from its first that looks like code or a
// log to its last, if there are at least two. So are a link, and the folders of
// a long path.
func Stretches(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		done := 0
		for from, to := range pastedRanges(text) {
			if !yieldTyped(text[done:from], yield) || !yield(text[from:to], true) {
				return
			}
			done = to
		}
		yieldTyped(text[done:], yield)
	}
}

// yieldTyped yields typed text with the links and folders in it set apart.
func yieldTyped(text string, yield func(string, bool) bool) bool {
	for at := 0; ; {
		slash := strings.IndexByte(text[at:], '/')
		if slash < 0 {
			return text == "" || yield(text, false)
		}
		from := at + strings.LastIndexAny(text[at:at+slash], " \t\n") + 1
		at = len(text)
		if length := strings.IndexAny(text[from:], " \t\n"); length >= 0 {
			at = from + length
		}
		piece := text[from:at]
		if strings.Count(piece, "/") < 2 || !isASCII(piece) {
			continue
		}
		to := at
		if !strings.Contains(piece, "://") {
			to = from + strings.LastIndexByte(strings.TrimRight(piece, "/"), '/') + 1
		}
		if from > 0 && !yield(text[:from], false) || to > from && !yield(text[from:to], true) {
			return false
		}
		text, at = text[to:], at-to
	}
}

func pastedRanges(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		var from, to, found int
		endRun := func() bool {
			long := found >= 2
			found = 0
			return !long || yield(from, to)
		}
		for line := range markdown.Lines(text, markdown.Fences(text)) {
			if line.Code == nil && strings.TrimSpace(line.Text) == "" && !endRun() {
				return
			} else if line.Code == nil && !looksPasted(line.Text) {
				continue
			}
			if found == 0 {
				from = line.Start
			}
			to = min(line.Start+len(line.Text)+1, len(text))
			found++
		}
		endRun()
	}
}

// looksPasted reports whether a line is more like code or a program's output than a sentence.
func looksPasted(line string) bool {
	const enough = 200 // bytes to judge by
	trimmed := strings.TrimLeft(line[:min(len(line), enough)], " \t")
	first, _ := utf8.DecodeRuneInString(trimmed)
	switch {
	case strings.TrimSpace(trimmed) == "":
		return false
	case strings.ContainsRune("$❯➜│├└✓✗×{}", first):
		return true
	case line[0] == '\t' || strings.HasPrefix(line, "  "):
		return !strings.ContainsRune("-*0123456789", first) || fewPlainWords(trimmed) // not an item of a nested list
	}
	return fewPlainWords(trimmed)
}

// fewPlainWords reports whether under two thirds of a line's pieces are words.
func fewPlainWords(line string) bool {
	plain, all := 0, 0
	for piece := range strings.FieldsSeq(strings.TrimSuffix(strings.TrimSpace(line), ":")) {
		if strings.ContainsFunc(piece, unspaced) {
			return false
		}
		word := strings.Trim(piece, `.,?!"'()*`)
		if all == 0 && len(word) <= 2 && !strings.ContainsFunc(word, unicode.IsLetter) {
			continue // a bullet or an item's number
		}
		all++
		if !strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && r != '\'' && r != '’' && r != '-'
		}) {
			plain++
		}
	}
	return 3*plain < 2*all
}
