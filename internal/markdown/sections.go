package markdown

import (
	"slices"
	"strings"
)

const (
	// maxSection is the size, in bytes, from which a section is cut again at its subheadings.
	maxSection = 3000
	// minEntries is the fewest list items or paragraphs that are taken for sections.
	minEntries = 8
	maxLabel   = 80 // characters of a line that stands in for a heading
)

// A Section is a part of a text that can be read by itself.
type Section struct {
	// Heading is the section's heading without its marks, or the start of an
	// entry that has none. It is empty for untitled text at the top.
	Heading string
	Level   int      // of the heading; zero if the section has no such line
	Parents []string // the headings above it, outermost first
	Start   int      // the offset of Text in the source
	Text    string   // as written, with the heading's line
}

// Body returns the section's text without its heading's line.
func (s Section) Body() string {
	text := s.Text
	if s.Level > 0 {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

// Sections cuts a text at its outermost headings, and cuts again each section
// that is still long. Long text without headings is cut at its rules (---),
// else at its list items, else at its paragraphs. Code blocks stay whole.
//
// The sections are in order and leave out only blank text and headings that
// have nothing but other sections under them. A blank text has none.
func Sections(source string) []Section {
	return cut(nil, Section{Text: source}, Blocks(source), true)
}

// cut appends the sections of s, given its blocks apart from its own heading.
// Unless always is set, a short section stays whole.
func cut(sections []Section, s Section, blocks []Block, always bool) []Section {
	var starts []int
	if always || len(s.Text) > maxSection {
		starts = outermostHeadings(blocks)
	}
	if len(starts) == 0 && len(s.Text) > maxSection {
		starts = entryStarts(blocks)
	}
	if len(starts) == 0 {
		if strings.TrimSpace(s.Text) != "" {
			sections = append(sections, s)
		}
		return sections
	}
	top := s
	top.Text = s.Text[:blocks[starts[0]].Start-s.Start]
	if top.Body() != "" {
		sections = cut(sections, top, blocks[:starts[0]], false)
	}
	parents := s.Parents
	if s.Heading != "" {
		parents = append(slices.Clip(parents), s.Heading)
	}
	for i, at := range starts {
		first, next, end := blocks[at], len(blocks), len(s.Text)
		if i+1 < len(starts) {
			next = starts[i+1]
			end = blocks[next].Start - s.Start
		}
		part := Section{Parents: parents, Start: first.Start, Text: s.Text[first.Start-s.Start : end]}
		if first.Kind != Heading {
			part.Heading = entryLabel(first)
			sections = append(sections, part)
			continue
		}
		part.Heading, part.Level = first.Text, first.Level
		// A lone heading is a title, and what it covers has yet to be cut.
		sections = cut(sections, part, blocks[at+1:next], always && len(starts) == 1)
	}
	return sections
}

// outermostHeadings returns the indexes of the headings that are under no other.
func outermostHeadings(blocks []Block) (starts []int) {
	outermost := 6
	for i, b := range blocks {
		if b.Kind == Heading && b.Depth == 0 && b.Level <= outermost {
			outermost = b.Level
			starts = append(starts, i)
		}
	}
	return starts
}

// entryStarts returns the indexes of the blocks that begin the entries of a text without headings.
func entryStarts(blocks []Block) []int {
	var afterRules, items, paragraphs []int
	for i, b := range blocks {
		switch {
		case b.Kind != Paragraph:
		case i > 0 && blocks[i-1].Kind == Rule:
			afterRules = append(afterRules, i)
		case b.Item && b.Depth == 1:
			items = append(items, i)
		case i > 0 && blocks[i-1].End == b.Start && blocks[i-1].Kind != Heading: // no blank line parts them
		case b.Depth == 0, isQuote(b) && (i == 0 || !isQuote(blocks[i-1])):
			paragraphs = append(paragraphs, i)
		}
	}
	switch {
	case len(afterRules) >= 2:
		return afterRules
	case len(items) >= minEntries && len(items) >= 4*len(paragraphs):
		return items
	case len(paragraphs) >= minEntries:
		return paragraphs
	}
	return nil
}

func isQuote(b Block) bool { return strings.HasPrefix(b.Text, ">") }

// entryLabel names an entry by its bold lead-in, or else by its first words.
func entryLabel(first Block) string {
	line, _, _ := strings.Cut(strings.TrimSpace(first.Text), "\n")
	if first.Item {
		_, line, _ = strings.Cut(line, " ")
	}
	line = strings.TrimSpace(line)
	if rest, bold := strings.CutPrefix(line, "**"); bold {
		if lead, _, closed := strings.Cut(rest, "**"); closed && lead != "" {
			line = strings.TrimRight(lead, ":.")
		}
	}
	if letters := []rune(line); len(letters) > maxLabel {
		line = string(letters[:maxLabel])
		if space := strings.LastIndexByte(line, ' '); space > 0 {
			line = line[:space]
		}
	}
	return line
}
