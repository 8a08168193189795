package lesson

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An entry is a key of a header with its value, or an item of a list.
type entry struct {
	name string // the key as written; empty for an item
	key  string // folded
	row  *key   // never nil
	// dashed is set for an item of a block list.
	dashed bool

	first string   // the value's first line
	more  []string // its further lines
	items []*entry // of a block list
	keys  []*entry // those that are nested in it

	path  string // the folded keys above it, each followed by "."; metadata is left out
	depth int
	// start and end are the indexes of its first line and past its last, nested keys included.
	start, end int
	indent     int
	column     int    // the offset in its first line just past the colon
	braces     *entry // the outermost {a: b} that it stands in, whose lines it shares
}

// A splitter cuts a header's lines at its keys, by their indent.
//
// A header cannot go to a YAML parser whole. Real ones are often invalid, as with
// "description: Cache: clear it" and "globs: **/*.ts", or valid and misread, as with
// "Fixed in PR #12". So a value or an item is the rest of its line, with the lines
// that continue it, and its key's row says how that is read.
type splitter struct {
	lines   []string
	at      int // the next line
	entries []*entry
	stray   []int
	problem *Problem
}

// maxDepth bounds nesting, and with it the work that one header can ask for.
const maxDepth = 16

// peek returns the next line that is neither blank nor a comment. Its text is empty if there is none.
func (s *splitter) peek() (at, indent int, text string) {
	for at = s.at; at < len(s.lines); at++ {
		if indent, text = splitIndent(s.lines[at]); text != "" && text[0] != '#' {
			return at, indent, text
		}
	}
	return at, -1, ""
}

// readKeys reads the keys that are nested in parent, or with nil all that are left.
func (s *splitter) readKeys(parent *entry) {
	for s.problem == nil {
		at, indent, text := s.peek()
		e := keyLine(text)
		if text == "" || e != nil && parent != nil && indent <= parent.indent {
			return
		}
		s.at = at + 1
		if e == nil {
			s.stray = append(s.stray, at)
			continue
		}
		e.start, e.indent, e.column = at, indent, indent+e.column
		s.add(e, parent)
		s.readValue(e)
		s.addBraced(e)
		if parent != nil {
			parent.end = e.end
		}
	}
}

// keyLine reads a line of a header as a key, or returns nil.
func keyLine(text string) *entry {
	if strings.HasPrefix(text, "{") { // the whole header is JSON or a flow mapping
		return &entry{key: "metadata", row: &unknown, first: text}
	}
	if e := splitKey(text); e != nil {
		return e
	}
	// A key of privacy counts even after a stray bullet.
	if e := splitKey(strings.TrimLeft(text, "-*? ")); e != nil && e.hides() {
		e.column = len(text) - len(e.first)
		return e
	}
	return nil
}

func (s *splitter) add(e, parent *entry) {
	s.entries = append(s.entries, e)
	if parent == nil {
		return
	}
	parent.keys, e.depth, e.path = append(parent.keys, e), parent.depth+1, parent.path
	if parent.key != "metadata" {
		e.path += parent.key + "."
	}
}

// addBraced adds the keys of a value such as {a: b}. Under a known key, braces are text.
func (s *splitter) addBraced(e *entry) {
	if e.row.kind != unknownKey || !strings.HasPrefix(e.first, "{") || e.depth >= maxDepth {
		return
	}
	for _, pair := range e.pairs() {
		pair.start, pair.end, pair.braces = e.start, e.end, e.braces
		if pair.braces == nil {
			pair.braces = e
		}
		s.add(pair, e)
		s.addBraced(pair)
	}
}

// readValue reads what follows a key's colon: text, a block list or more keys.
func (s *splitter) readValue(e *entry) {
	e.end = s.at
	if e.first != "" && !isComment(e.first) {
		s.readText(e)
		return
	}
	e.first = ""
	for s.problem == nil {
		at, indent, text := s.peek()
		if !isItem(text) || indent < e.indent {
			break
		}
		for isItem(text) {
			text = strings.TrimSpace(text[1:])
		}
		item := &entry{row: &unknown, dashed: true, first: text, start: at, indent: indent}
		s.at = at + 1
		s.readText(item)
		e.items, e.end = append(e.items, item), item.end
	}
	switch at, indent, text := s.peek(); {
	case e.items != nil:
	case indent > e.indent && (splitKey(text) == nil || e.row.kind == textKey && !isKnownKey(text)):
		e.first, s.at = text, at+1
		s.readText(e)
	case e.depth < maxDepth:
		s.readKeys(e)
	}
}

// readText takes in the lines that continue a value, whose first line has just been read.
func (s *splitter) readText(e *entry) {
	from, isBlock := s.at, e.isBlock()
	inQuotes := e.isQuoted() && closingQuote(e.first) < 0
	inBrackets := e.opensWith("[{") && closingBracket(e.first) < 0
	mayHoldKeys := isBlock || inQuotes || inBrackets || e.dashed && (e.first == "" || splitKey(e.first) != nil)
	for i := from; i < len(s.lines); i++ {
		indent, text := splitIndent(s.lines[i])
		outside := indent <= e.indent
		if text == "" || text[0] == '#' && !inQuotes && (!isBlock || outside) {
			continue
		}
		if outside && (!inQuotes && !inBrackets || isItem(text) || e.first != "{" && splitKey(text) != nil) {
			break
		}
		// A key or an item that is indented by mistake is not more text.
		if !mayHoldKeys && (isKnownKey(text) || e.dashed && isItem(text)) {
			break
		}
		s.at = i + 1
		if inQuotes && closingQuote(e.first[:1]+text) >= 0 {
			break
		}
	}
	e.more, e.end = s.lines[from:s.at], s.at
	if all := e.joined(); inQuotes && closingQuote(all) < 0 && (len(all) == 1 || all[len(all)-1] != all[0]) {
		s.problem = &Problem{Line: from, Cause: "the quote that opens this value is never closed"}
	}
}

func splitIndent(line string) (int, string) {
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	return len(line) - len(text), strings.TrimSpace(text)
}

// splitKey reads "key: value", or returns nil. A known key may lack the space or use "=".
func splitKey(text string) *entry {
	const maxKey = 80
	i := strings.IndexAny(text[:min(len(text), maxKey)], ":=")
	if i <= 0 {
		return nil
	}
	name, rest := strings.TrimSpace(text[:i]), text[i+1:]
	quoted := len(name) > 2 && isQuote(name[0]) && name[len(name)-1] == name[0]
	if quoted {
		name = name[1 : len(name)-1]
	}
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. /$", r)
	}
	if name == "" || name[0] == '-' || strings.Count(name, " ") > 2 || strings.ContainsFunc(name, isOdd) {
		return nil
	}
	key := foldKey(name)
	row := rowOf(key)
	if isYAML := text[i] == ':' && (quoted || endsToken(rest)); !isYAML && row.kind == unknownKey {
		return nil
	}
	return &entry{name: name, key: key, row: row, column: i + 1, first: strings.TrimSpace(rest)}
}

func isKnownKey(text string) bool {
	e := splitKey(text)
	return e != nil && (e.row.kind != unknownKey || e.key == "metadata")
}

func isItem(text string) bool { return strings.HasPrefix(text, "-") && endsToken(text[1:]) }

// endsToken reports whether rest is empty or starts with a space of any kind,
// since text pasted from a page has no-break ones.
func endsToken(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || unicode.IsSpace(r)
}
