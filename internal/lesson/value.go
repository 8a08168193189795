package lesson

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"gitmem/internal/textutil"
)

// text reads a value as prose, which keeps a "#" and all that follows it.
func (e *entry) text() string {
	if e.items != nil {
		return strings.Join(collect(e.items, (*entry).text), "; ")
	}
	if text, isYAML := e.scalar(); isYAML {
		return text
	}
	return unlessNull(e.joined())
}

// word reads a value without the comment after it.
func (e *entry) word() string {
	if items := e.listed(); items != nil {
		return strings.Join(collect(items, (*entry).word), ", ")
	}
	if e.isBlock() || e.isQuoted() {
		return strings.TrimSpace(e.text())
	}
	word, _ := cutComment(e.joined())
	return unlessNull(word)
}

// scalar reads a "|" or ">" block, or a value that is one quoted string, as YAML does.
// In `"Done" means merged` the quotes are part of the text, so it is neither.
func (e *entry) scalar() (text string, ok bool) {
	if e.isBlock() {
		lines := make([]string, len(e.more))
		for i, line := range e.more {
			lines[i] = strings.TrimSpace(line) // YAML would refuse an uneven indent
		}
		if text = strings.TrimSpace(strings.Join(lines, "\n")); e.first[0] == '>' {
			text = textutil.Squeeze(text)
		}
		return text, true
	}
	s := e.joined()
	if len(s) < 2 || !isQuote(s[0]) {
		return "", false
	}
	switch end := closingQuote(s); {
	case end < 0 || !onlyComment(s[end+1:]):
		// 'Don't' and "C:\dir\" are wrong, but what they mean is plain.
		return s[1 : len(s)-1], s[len(s)-1] == s[0] && (end < 0 || s[0] == '\'' && s[end+1] != ' ' && s[end+1] != ',')
	case s[0] == '\'':
		return strings.ReplaceAll(s[1:end], "''", "'"), true
	case strings.Contains(s, `\`) && yaml.Unmarshal([]byte(e.first+"\n"+strings.Join(e.more, "")), &text) == nil:
		return text, true
	default:
		return strings.ReplaceAll(s[1:end], `\"`, `"`), true
	}
}

// joined returns the value's lines as one, without the comments between them.
func (e *entry) joined() string {
	parts := []string{e.first}
	for _, line := range e.more {
		line = strings.TrimSpace(line)
		if line == "" || isComment(line) && !e.isQuoted() {
			continue
		}
		if e.opensWith("[{") {
			line, _ = cutRemark(line)
		}
		parts = append(parts, line)
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// listed returns the items of a block list or of [a, b], and nil for any other value.
// "[id]/page.tsx" is not a list, and an item never is.
func (e *entry) listed() []*entry {
	if e.key == "" || !strings.HasPrefix(e.first, "[") {
		return e.items
	}
	inner, after := cutBrackets(e.joined())
	if !onlyComment(after) {
		return nil
	}
	return splitItems(inner)
}

// list returns the items of a list. Any other value is one item.
func (e *entry) list() []*entry {
	if items := e.listed(); items != nil {
		return items
	}
	return []*entry{{row: &unknown, first: e.first, more: e.more}}
}

// commaList is list for a key whose items may also be written as "a, b".
func (e *entry) commaList() []*entry {
	if items := e.listed(); items != nil {
		return items
	}
	text, isYAML := e.scalar()
	switch {
	case !isYAML:
		text, _ = cutRemark(e.joined())
	case e.isBlock():
		text = strings.ReplaceAll(text, "\n", ",")
	case len(splitCommas(text)) == 1:
		return e.list()
	}
	return splitItems(text)
}

// pairs reads {a: b, c: d}, or the "a: b" lines of an item of a block list.
func (e *entry) pairs() (pairs []*entry) {
	var parts []string
	if strings.HasPrefix(e.first, "{") {
		inner, _ := cutBrackets(e.joined())
		parts = splitCommas(inner)
	} else if e.dashed && !e.isBlock() {
		parts = append([]string{e.first}, e.more...)
	}
	for _, part := range parts {
		if pair := splitKey(strings.TrimLeft(strings.TrimSpace(part), "- ")); pair != nil {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (e *entry) empty() bool {
	switch e.first {
	case "", `""`, "''", "[]", "{}":
		return e.items == nil && len(e.more) == 0
	}
	return unlessNull(e.first) == ""
}

// isBraced reports whether the value is a mapping such as {a: b}.
func (e *entry) isBraced() bool { return e.first != "" && e.keys != nil }

func (e *entry) isQuoted() bool { return e.first != "" && isQuote(e.first[0]) }

// isBlock reports whether the value is a "|" or ">" scalar.
func (e *entry) isBlock() bool {
	if !e.opensWith("|>") {
		return false
	}
	mark, _ := cutComment(e.first)
	return len(mark) <= len("|2-") && strings.Trim(mark[1:], "+-123456789") == ""
}

// opensWith reports whether the value's first byte is one of the marks.
func (e *entry) opensWith(marks string) bool {
	return e.first != "" && strings.IndexByte(marks, e.first[0]) >= 0
}

// collect reads each entry and drops the empty results.
func collect(entries []*entry, read func(*entry) string) (texts []string) {
	for _, e := range entries {
		if text := read(e); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func unlessNull(s string) string {
	if s == "~" || s == "null" || s == "Null" || s == "NULL" {
		return ""
	}
	return s
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// isComment tells "# remark" from "#12 broke the build".
func isComment(text string) bool { return text == "#" || strings.HasPrefix(text, "# ") }

func onlyComment(rest string) bool {
	rest = strings.TrimSpace(rest)
	return rest == "" || rest[0] == '#'
}

// cutComment splits at YAML's comment, a "#" after a space. The comment is
// returned with the space before it.
func cutComment(s string) (text, comment string) {
	return cutHash(s, func(string) bool { return true })
}

// cutRemark is cutComment for values in which "#42" is meant.
func cutRemark(s string) (text, comment string) { return cutHash(s, isComment) }

func cutHash(s string, startsComment func(string) bool) (text, comment string) {
	i := 1
	if s != "" && isQuote(s[0]) {
		i = max(i, closingQuote(s))
	}
	for ; i < len(s); i++ {
		if s[i] == '#' && (s[i-1] == ' ' || s[i-1] == '\t') && startsComment(s[i:]) {
			text = strings.TrimRight(s[:i], " \t")
			return text, s[len(text):]
		}
	}
	return s, ""
}

// closingQuote returns the index of the quote that closes s[0], or -1.
func closingQuote(s string) int {
	for i := 1; i < len(s); i++ {
		switch {
		case s[0] == '"' && s[i] == '\\', s[0] == '\'' && strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == s[0]:
			return i
		}
	}
	return -1
}

// unnested yields the offsets of the bytes that are outside brackets and quoted items,
// and of the brackets that close the outermost ones.
func unnested(s string) iter.Seq[int] {
	return func(yield func(int) bool) {
		depth, last, quotesClose := 0, byte(','), true
		for i := 0; i < len(s); i++ {
			c := s[i]
			switch {
			case c == '[' || c == '{':
				depth++
			case c == ']' || c == '}':
				depth = max(depth-1, 0)
			case quotesClose && isQuote(c) && strings.IndexByte(",[{:", last) >= 0:
				end := closingQuote(s[i:])
				quotesClose = end > 0
				i += max(end, 0)
			}
			if depth == 0 && !yield(i) {
				return
			}
			if c != ' ' && c != '\t' {
				last = c
			}
		}
	}
}

// closingBracket returns the index of the bracket that closes s[0], or -1.
func closingBracket(s string) int {
	for i := range unnested(s) {
		return i
	}
	return -1
}

// cutBrackets returns what is within the brackets that s starts with, and what follows them.
func cutBrackets(s string) (inner, after string) {
	if end := closingBracket(s); end > 0 {
		return s[1:end], s[end+1:]
	}
	return s[1:], ""
}

// splitCommas leaves "*.{ts,tsx}" and quoted items whole.
func splitCommas(s string) (parts []string) {
	start := 0
	for i := range unnested(s) {
		if s[i] == ',' {
			parts, start = append(parts, s[start:i]), i+1
		}
	}
	return append(parts, s[start:])
}

func splitItems(s string) []*entry {
	items := []*entry{}
	for _, part := range splitCommas(s) {
		if part = strings.TrimSpace(part); part != "" {
			items = append(items, &entry{row: &unknown, first: part})
		}
	}
	return items
}
