package lesson

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An entry is one "key: value" of a header with the lines that continue it.
type entry struct {
	key    string // folded
	name   string // as written
	row    *key   // never nil
	parent string // the folded keys above it, each followed by "."; metadata is left out
	depth  int
	indent int
	start  int // index of its first line
	end    int // index past its last line; the keys nested in it are not included
	column int // offset in the first line just past the colon
	value
	items  []value // a block list
	inline bool    // written between braces, so it has no lines of its own
}

// A scanner reads a header line by line. Real headers look like YAML and often
// are not: "description: Cache: clear it", "globs: **/*.ts", "PR #12". So a
// value is the rest of its line, and what that means is left to its key.
type scanner struct {
	lines    []string
	entries  []entry
	warnings []Problem
}

// maxDepth bounds nesting, and with it the work that one header can ask for.
const maxDepth = 16

func (s *scanner) scan(i int) *Problem {
	var parents []entry
	if s.entries == nil {
		s.entries = make([]entry, 0, min(len(s.lines)-i, 32))
	}
	for i < len(s.lines) {
		indent, text := splitIndent(s.lines[i])
		if text == "" || text[0] == '#' {
			i++
			continue
		}
		e, ok := splitKey(text)
		if text[0] == '{' {
			// The whole header is JSON or a flow mapping.
			e, ok = entry{key: "metadata", row: &unknown, value: value{raw: text}}, true
		}
		if !ok {
			e, ok = splitKey(strings.TrimLeft(text, "-*? "))
			if !ok || !e.hides() {
				s.warnings = append(s.warnings, Problem{Line: i + 1, Cause: `this header line is not "key: value"`})
				i++
				continue
			}
			e.column = len(text) - len(e.raw)
		}
		for len(parents) > 0 && parents[len(parents)-1].indent >= indent {
			parents = parents[:len(parents)-1]
		}
		if len(parents) > 0 {
			e.nestIn(parents[len(parents)-1])
		}
		e.indent, e.start, e.column = indent, i, indent+e.column
		if problem := s.continueEntry(&e); problem != nil {
			return problem
		}
		s.add(e)
		if e.raw == "" && e.items == nil && e.depth < maxDepth {
			parents = append(parents, e)
		}
		i = e.end
	}
	return nil
}

func (e *entry) nestIn(parent entry) {
	e.depth, e.parent = parent.depth+1, parent.parent
	if parent.key != "metadata" {
		e.parent += parent.key + "."
	}
}

// add records an entry and the keys of its {flow: mapping}.
func (s *scanner) add(e entry) {
	s.entries = append(s.entries, e)
	if !e.isMapping() || e.depth >= maxDepth {
		return
	}
	for _, field := range e.fields() {
		field.nestIn(e)
		field.start, field.end, field.inline = e.start, e.end, true
		s.add(field)
	}
}

func (e entry) isMapping() bool {
	return strings.HasPrefix(e.raw, "{") && e.row.kind == unknownKey && len(e.fields()) > 0
}

// continueEntry takes in the lines that belong to the entry's value.
func (s *scanner) continueEntry(e *entry) *Problem {
	e.end = e.start + 1
	if isComment(e.raw) {
		e.raw = ""
	}
	if e.raw != "" {
		return s.continueValue(&e.value, e.indent, &e.end)
	}
	for i := s.nextContent(e.end); i < len(s.lines); i = s.nextContent(e.end) {
		indent, text := splitIndent(s.lines[i])
		if !isItem(text) || indent < e.indent {
			if _, isKey := splitKey(text); e.items != nil || indent <= e.indent ||
				isKey && (e.row.kind != textKey || isKnownKey(text)) {
				break
			}
			e.raw, e.end = text, i+1
			return s.continueValue(&e.value, e.indent, &e.end)
		}
		for isItem(text) {
			text = strings.TrimSpace(text[1:])
		}
		item := value{raw: text, item: true}
		e.end = i + 1
		if problem := s.continueValue(&item, indent, &e.end); problem != nil {
			return problem
		}
		item.past = e.end
		e.items = append(e.items, item)
	}
	return nil
}

// continueValue extends v, whose first line is end-1, over the following lines.
func (s *scanner) continueValue(v *value, indent int, end *int) *Problem {
	first := *end
	v.block = isBlockHeader(v.raw)
	quoted := v.raw != "" && isQuote(v.raw[0]) && closingQuote(v.raw) < 0
	open := v.raw != "" && (v.raw[0] == '[' || v.raw[0] == '{') && closingBracket(v.raw) < 0
	_, keyed := splitKey(v.raw)
	holdsKeys := v.block || quoted || open || v.item && (keyed || v.raw == "")
	for i := first; i < len(s.lines); i++ {
		n, text := splitIndent(s.lines[i])
		if text == "" || text[0] == '#' && !quoted && (!v.block || n <= indent) {
			continue
		}
		_, isKey := splitKey(text)
		if n <= indent && (isKey && v.raw != "{" || isItem(text) || !quoted && !open) {
			break
		}
		// A key that is indented by mistake is still a key, not more text.
		if !holdsKeys && (isKnownKey(text) || v.item && isItem(text)) {
			break
		}
		*end = i + 1
		if quoted && closingQuote(v.raw[:1]+text) >= 0 {
			break
		}
	}
	if *end > first {
		v.more = s.lines[first:*end]
	}
	if quoted {
		if all := v.joined(); closingQuote(all) < 0 && (len(all) == 1 || all[len(all)-1] != all[0]) {
			return &Problem{Line: first, Cause: "the quote that opens this value is never closed"}
		}
	}
	return nil
}

func (s *scanner) nextContent(i int) int {
	for ; i < len(s.lines); i++ {
		if _, text := splitIndent(s.lines[i]); text != "" && text[0] != '#' {
			break
		}
	}
	return i
}

func splitIndent(line string) (int, string) {
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	return len(line) - len(text), strings.TrimSpace(text)
}

// splitKey reads "key: value". A known key may lack the space or use "=".
func splitKey(text string) (entry, bool) {
	i := strings.IndexAny(text[:min(len(text), 80)], ":=")
	if i <= 0 {
		return entry{}, false
	}
	name := strings.TrimSpace(text[:i])
	quoted := len(name) > 2 && isQuote(name[0]) && name[len(name)-1] == name[0]
	if quoted {
		name = name[1 : len(name)-1]
	}
	if name == "" || name[0] == '-' || strings.Count(name, " ") > 2 || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. /$", r)
	}) {
		return entry{}, false
	}
	key, rest := foldKey(name), text[i+1:]
	spaced := text[i] == ':' && (quoted || endsToken(rest))
	row := rowOf(key)
	if !spaced && row.kind == unknownKey {
		return entry{}, false
	}
	return entry{key: key, name: name, row: row, column: i + 1, value: value{raw: strings.TrimSpace(rest)}}, true
}

func isKnownKey(text string) bool {
	e, ok := splitKey(text)
	return ok && (e.row.kind != unknownKey || e.key == "metadata")
}

func isItem(text string) bool {
	return strings.HasPrefix(text, "-") && endsToken(text[1:])
}

// endsToken reports whether rest is empty or starts with a space of any kind,
// since text pasted from a page has no-break ones.
func endsToken(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || unicode.IsSpace(r)
}

// isComment tells "# remark" from "#12 broke the build".
func isComment(text string) bool { return text == "#" || strings.HasPrefix(text, "# ") }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isBlockHeader(text string) bool {
	if text == "" || text[0] != '|' && text[0] != '>' {
		return false
	}
	head, _ := cutComment(text)
	return len(head) <= 3 && strings.Trim(head[1:], "+-123456789") == ""
}
