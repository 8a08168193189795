package lesson

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A value is a scalar or a flow collection as written.
type value struct {
	raw   string   // its first line
	more  []string // its further lines
	block bool     // a "|" or ">" scalar
	item  bool     // stands in a block list
	past  int      // of such an item, the index past its last line
}

func (v value) joined() string {
	if v.more == nil {
		return v.raw
	}
	parts := []string{v.raw}
	for _, line := range v.more {
		line = strings.TrimSpace(line)
		if line != "" && (!isComment(line) || v.quoted()) {
			if v.raw != "" && (v.raw[0] == '[' || v.raw[0] == '{') {
				line, _ = cutRemark(line)
			}
			parts = append(parts, line)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (v value) quoted() bool { return v.raw != "" && isQuote(v.raw[0]) }

// text reads the value as prose, which keeps a "#" and all that follows it.
func (v value) text() string {
	if v.block {
		return v.blockText()
	}
	s := v.joined()
	if text, ok := v.unquoted(s); ok {
		return text
	}
	if isNull(s) {
		return ""
	}
	return s
}

// word reads the value without a trailing comment.
func (v value) word() string {
	if v.block || v.quoted() {
		return strings.TrimSpace(v.text())
	}
	s, _ := cutComment(v.joined())
	if isNull(s) {
		return ""
	}
	return s
}

func (v value) blockText() string {
	lines := make([]string, len(v.more))
	for i, line := range v.more {
		lines[i] = strings.TrimSpace(line)
	}
	if v.raw[0] == '>' {
		return oneLine(strings.Join(lines, " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// unquoted reads s, the joined value, if it is one quoted string. In `"Done"
// means merged` the quotes are part of the text.
func (v value) unquoted(s string) (string, bool) {
	if len(s) < 2 || !isQuote(s[0]) {
		return "", false
	}
	end := closingQuote(s)
	if end < 0 || !onlyComment(s[end+1:]) {
		// 'Don't' and "C:\dir\" are wrong, but what they mean is plain.
		if s[len(s)-1] == s[0] && (end < 0 || s[0] == '\'' && s[end+1] != ' ' && s[end+1] != ',') {
			return s[1 : len(s)-1], true
		}
		return "", false
	}
	inner := s[1:end]
	if s[0] == '\'' {
		return strings.ReplaceAll(inner, "''", "'"), true
	}
	if !strings.Contains(inner, `\`) {
		return inner, true
	}
	source := s[:end+1]
	if v.more != nil {
		source = v.raw + "\n" + strings.Join(v.more, "\n")
	}
	var text string
	if yaml.Unmarshal([]byte(source), &text) != nil {
		return strings.ReplaceAll(inner, `\"`, `"`), true
	}
	return text, true
}

// fields reads {a: b, c: d}, or the "a: b" lines of a list item.
func (v value) fields() []entry {
	var parts []string
	switch {
	case v.block:
	case strings.HasPrefix(v.raw, "{"):
		s := v.joined()
		if end := closingBracket(s); end > 0 {
			s = s[:end]
		}
		parts = splitCommas(s[1:])
	case v.item:
		parts = append([]string{v.raw}, v.more...)
	}
	var fields []entry
	for _, part := range parts {
		if field, ok := splitKey(strings.TrimLeft(strings.TrimSpace(part), "- ")); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

// flow returns the items of [a, b]. "[id]/page.tsx" is not a list.
func (v value) flow() ([]value, bool) {
	if !strings.HasPrefix(v.raw, "[") {
		return nil, false
	}
	s := v.joined()
	if end := closingBracket(s); end > 0 {
		if !onlyComment(s[end+1:]) {
			return nil, false
		}
		s = s[:end]
	}
	return valuesOf(splitCommas(s[1:])), true
}

func valuesOf(parts []string) []value {
	values := make([]value, 0, len(parts))
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part != "" {
			values = append(values, value{raw: part})
		}
	}
	return values
}

// rawItems returns the items of a block or flow list, and nil for a scalar.
func (e entry) rawItems() []value {
	if e.items != nil {
		return e.items
	}
	items, _ := e.flow()
	return items
}

// list returns the entry's items. A scalar is one item or, with commas set,
// as many as it has commas outside braces and brackets.
func (e entry) list(commas bool) []value {
	if items := e.rawItems(); items != nil {
		return items
	}
	switch {
	case !commas:
		return []value{e.value}
	case e.block:
		return valuesOf(splitCommas(strings.ReplaceAll(e.blockText(), "\n", ",")))
	}
	s := e.joined()
	if text, ok := e.unquoted(s); ok {
		if parts := splitCommas(text); len(parts) > 1 {
			return valuesOf(parts)
		}
		return []value{e.value}
	}
	s, _ = cutRemark(s)
	return valuesOf(splitCommas(s))
}

func (e entry) text() string {
	if e.items == nil {
		return e.value.text()
	}
	return strings.Join(collect(e.items, value.text), "; ")
}

func (e entry) word() string {
	if items := e.rawItems(); items != nil {
		return strings.Join(collect(items, value.word), ", ")
	}
	return e.value.word()
}

func (e entry) empty() bool {
	switch e.raw {
	case "", `""`, "''", "[]", "{}":
		return e.items == nil && e.more == nil
	}
	return isNull(e.raw)
}

// collect reads each value and drops the empty ones.
func collect(values []value, read func(value) string) []string {
	var texts []string
	for _, v := range values {
		if text := read(v); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func isNull(s string) bool { return s == "~" || s == "null" || s == "Null" || s == "NULL" }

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

func cutHash(s string, starts func(string) bool) (text, comment string) {
	i := 1
	if s != "" && isQuote(s[0]) {
		i = max(i, closingQuote(s))
	}
	for ; i < len(s); i++ {
		if s[i] == '#' && (s[i-1] == ' ' || s[i-1] == '\t') && starts(s[i:]) {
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

// walkFlow calls visit with each byte outside quoted items and the depth of
// brackets after it, until visit returns false.
func walkFlow(s string, visit func(i, depth int) bool) {
	depth, last, quotes := 0, byte(','), true
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case quotes && isQuote(c) && strings.IndexByte(",[{:", last) >= 0:
			end := closingQuote(s[i:])
			quotes = end > 0
			i += max(end, 0)
		}
		if !visit(i, depth) {
			return
		}
		if c != ' ' && c != '\t' {
			last = c
		}
	}
}

// closingBracket returns the index of the bracket that closes s[0], or -1.
func closingBracket(s string) int {
	end := -1
	walkFlow(s, func(i, depth int) bool {
		if depth == 0 {
			end = i
		}
		return end < 0
	})
	return end
}

// splitCommas leaves "*.{ts,tsx}" and quoted items whole.
func splitCommas(s string) []string {
	var parts []string
	start := 0
	walkFlow(s, func(i, depth int) bool {
		if depth == 0 && s[i] == ',' {
			parts = append(parts, s[start:i])
			start = i + 1
		}
		return true
	})
	return append(parts, s[start:])
}

func oneLine(s string) string {
	if !strings.ContainsAny(s, "\n\r\t") && !strings.Contains(s, "  ") && !strings.Contains(s, "\u00a0") {
		return strings.TrimSpace(s)
	}
	return strings.Join(strings.Fields(s), " ")
}
