package markdown

import (
	"iter"
	"slices"
	"strings"
)

// Fences returns the fenced blocks of a text.
func Fences(source string) []Block {
	if !strings.Contains(source, "```") && !strings.Contains(source, "~~~") {
		return nil
	}
	return slices.DeleteFunc(Blocks(source), func(b Block) bool { return b.Kind != Fenced })
}

// SureFences returns the fenced blocks that a text's writer surely meant as code.
// It is for checks that are easier on code than on prose. One stray fence swaps
// the two in all that follows it, so the list ends before the first block that is
// unclosed, starts in the middle of a line, or has a stray fence above or in it.
func SureFences(source string) []Block {
	fences, end := Fences(source), 0
	for i, b := range fences {
		opening, above := strings.TrimSpace(source[b.Start:b.End]), source[end:b.Start]
		mark := opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]
		if b.Unclosed || !LooksLikeFence(mark) || startsALine(b.Text, mark) ||
			startsALine(above, "```") || startsALine(above, "~~~") {
			return fences[:i]
		}
		end = b.End
	}
	return fences
}

// LooksLikeFence reports whether a line starts as a fence does, wherever it stands.
func LooksLikeFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

func startsALine(text, prefix string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), prefix) {
			return true
		}
	}
	return false
}

// A Line is one line of a text.
type Line struct {
	Text   string // without its "\n"
	Number int    // from one
	Start  int    // its offset
	Code   *Block // the block that it is part of, or nil
}

// Lines yields the lines of a text, each with the one of its blocks of code that holds it.
func Lines(source string, code []Block) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		rest, number, start := code, 0, 0
		for text := range strings.Lines(source) {
			number++
			line := Line{Text: strings.TrimSuffix(text, "\n"), Number: number, Start: start}
			for len(rest) > 0 && rest[0].End <= start {
				rest = rest[1:]
			}
			if len(rest) > 0 && rest[0].Start <= start {
				line.Code = &rest[0]
			}
			if !yield(line) {
				return
			}
			start += len(text)
		}
	}
}

// Prose yields the lines outside fenced blocks, numbered from one and without their code spans.
func Prose(source string) iter.Seq2[int, string] { return prose(source, Fences(source)) }

// PossibleProse is [Prose] that leaves out only [SureFences].
func PossibleProse(source string) iter.Seq2[int, string] { return prose(source, SureFences(source)) }

func prose(source string, code []Block) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for line := range Lines(source, code) {
			if line.Code == nil && !yield(line.Number, WithoutSpans(line.Text)) {
				return
			}
		}
	}
}

// WithoutFences returns a text with a blank line in place of each fenced block.
func WithoutFences(source string) string {
	var out strings.Builder
	end := 0
	for _, b := range Fences(source) {
		out.WriteString(source[end:b.Start] + "\n")
		end = b.End
	}
	return out.String() + source[end:]
}

// WithoutSpans returns a line with a space in place of each `code span`.
func WithoutSpans(line string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(line, '`')
		if i < 0 {
			return out.String() + line
		}
		rest := strings.TrimLeft(line[i:], "`")
		out.WriteString(line[:i] + " ")
		if _, after, closed := strings.Cut(rest, line[i:len(line)-len(rest)]); closed {
			rest = after
		}
		line = rest
	}
}
