package lesson

import (
	"iter"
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

// A Section is a part of a lesson's body that can be read by itself.
type Section struct {
	// Heading is the section's heading without its marks, or the start of an
	// entry that has none. It is empty for untitled text at the top.
	Heading string
	Parents []string // the headings above it, outermost first
	Start   int      // the offset of Text in the body
	Text    string   // as written, with the heading's line
}

// Body returns the section's text without its heading's line.
func (s Section) Body() string {
	first, rest, _ := strings.Cut(s.Text, "\n")
	if level, _ := parseHeading(first); level > 0 {
		return strings.TrimSpace(rest)
	}
	return strings.TrimSpace(s.Text)
}

// Sections cuts a body at its outermost headings, and cuts again each section
// that is still long. Long text without headings is cut at its rules (---),
// else at its list items, else at its paragraphs. Code blocks stay whole.
//
// The sections are in order and leave out only blank text and headings that
// have nothing but other sections under them. A blank body has none.
func Sections(body string) []Section {
	var lines []bodyLine
	start, next := 0, 1
	for n, text := range proseLines(body) {
		for ; next < n; next++ {
			start += strings.IndexByte(body[start:], '\n') + 1
		}
		line := bodyLine{text: text, start: start}
		line.level, line.heading = parseHeading(text)
		lines = append(lines, line)
	}
	var sections []Section
	cutSection(Section{Text: body}, lines, true, func(s Section) { sections = append(sections, s) })
	return sections
}

// A bodyLine is a line outside code blocks.
type bodyLine struct {
	text, heading string
	start, level  int
}

// cutSection emits the sections of s, given its lines apart from its own heading.
func cutSection(s Section, lines []bodyLine, always bool, emit func(Section)) {
	var cuts []int
	if always || len(s.Text) > maxSection {
		cuts = outermostHeadings(lines)
	}
	if len(cuts) == 0 && len(s.Text) > maxSection {
		cuts = entryStarts(lines)
	}
	if len(cuts) == 0 {
		if strings.TrimSpace(s.Text) != "" {
			emit(s)
		}
		return
	}
	top := s
	top.Text = s.Text[:lines[cuts[0]].start-s.Start]
	if top.Body() != "" {
		cutSection(top, lines[:cuts[0]], false, emit)
	}
	parents := s.Parents
	if s.Heading != "" {
		parents = append(slices.Clip(parents), s.Heading)
	}
	for i, at := range cuts {
		first, end, endLine := lines[at], s.Start+len(s.Text), len(lines)
		if i+1 < len(cuts) {
			endLine = cuts[i+1]
			end = lines[endLine].start
		}
		part := Section{Heading: first.heading, Parents: parents, Start: first.start, Text: s.Text[first.start-s.Start : end-s.Start]}
		if first.level == 0 {
			part.Heading = entryLabel(first.text)
			emit(part)
			continue
		}
		// A lone heading is a title, and what it covers has yet to be cut.
		cutSection(part, lines[at+1:endLine], always && len(cuts) == 1, emit)
	}
}

// parseHeading returns the level and text of a line such as "## Title", or zero.
func parseHeading(line string) (level int, text string) {
	rest := strings.TrimLeft(line, "#")
	level = len(line) - len(rest)
	if level == 0 || level > 6 || rest == "" || !endsToken(rest) {
		return 0, ""
	}
	text = strings.TrimSpace(rest)
	if open := strings.TrimRight(text, "#"); strings.HasSuffix(open, " ") {
		text = strings.TrimSpace(open)
	}
	return level, text
}

// outermostHeadings returns the places of the headings that are under no other.
func outermostHeadings(lines []bodyLine) (cuts []int) {
	outermost := 6
	for i, line := range lines {
		if line.level > 0 && line.level <= outermost {
			outermost = line.level
			cuts = append(cuts, i)
		}
	}
	return cuts
}

// entryStarts finds where the entries of a text without headings begin.
func entryStarts(lines []bodyLine) []int {
	var afterRules, items, paragraphs []int
	for i, before := range textLines(lines) {
		text := lines[i].text
		switch {
		case before == afterRule:
			afterRules = append(afterRules, i)
		case isListItem(text):
			items = append(items, i)
		case before == afterBlank && text[0] != ' ' && text[0] != '\t':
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

// A lineGap is what stands between a line of text and the one before it.
type lineGap int

const (
	afterText lineGap = iota
	afterBlank
	afterRule
)

// textLines yields the place of each line that is neither blank nor a rule.
func textLines(lines []bodyLine) iter.Seq2[int, lineGap] {
	return func(yield func(int, lineGap) bool) {
		before := afterBlank
		for i, line := range lines {
			switch text := strings.TrimSpace(line.text); {
			case text == "":
				before = max(before, afterBlank)
			case before != afterText && len(text) >= 3 && strings.Trim(text, "-*_") == "":
				before = afterRule
			case yield(i, before):
				before = afterText
			default:
				return
			}
		}
	}
}

// isListItem reports whether a line starts an item of an outermost list.
func isListItem(line string) bool {
	marker, _, found := strings.Cut(line, " ")
	if marker == "-" || marker == "*" || marker == "+" {
		return found
	}
	sign := strings.TrimLeft(marker, "0123456789")
	return found && sign != marker && (sign == "." || sign == ")")
}

// entryLabel names an entry by its bold lead-in, or else by its first words.
func entryLabel(line string) string {
	if isListItem(line) {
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
