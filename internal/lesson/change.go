package lesson

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gitmem/internal/textutil"
)

// A Change sets or removes one header key. Pass it to New or Update.
type Change struct {
	name    string
	literal string   // a scalar, ready to write
	values  []string // a list
	copied  []string // whole lines from another file, without their indent
}

// Set gives a key a text value, quoted if YAML would misread it.
func Set(key, value string) Change {
	if _, err := ParseDate(value); err == nil && rowOf(foldKey(key)).kind.isWord() {
		return SetRaw(key, value)
	}
	return Change{name: key, literal: quote(value, false)}
}

// SetRaw gives a key a value that must not be quoted: a truth value, a number
// or a date.
func SetRaw(key, literal string) Change {
	if literal == "" || strings.ContainsFunc(literal, unicode.IsControl) {
		literal = strconv.Quote(literal)
	}
	return Change{name: key, literal: literal}
}

// SetList gives a key a list. An empty list removes the key.
func SetList(key string, values []string) Change {
	return Change{name: key, values: slices.DeleteFunc(slices.Clone(values), func(s string) bool { return s == "" })}
}

// Delete removes a key.
func Delete(key string) Change { return Change{name: key} }

func (c Change) deletes() bool { return c.literal == "" && len(c.values) == 0 && c.copied == nil }

// render returns the lines of a key that is new or had no block list. head
// is the line up to the colon.
func (c Change) render(indent, head, comment string) []string {
	if c.copied != nil {
		return indented(indent, c.copied)
	}
	if c.literal != "" {
		return []string{head + " " + c.literal + comment}
	}
	flow := make([]string, len(c.values))
	for i, v := range c.values {
		flow[i] = quote(v, true)
	}
	if line := head + " [" + strings.Join(flow, ", ") + "]"; len(line) <= 100 && !rowOf(foldKey(c.name)).onePerLine {
		return []string{line + comment}
	}
	lines := []string{head + comment}
	for _, v := range c.values {
		lines = append(lines, indent+"  - "+rowOf(foldKey(c.name)).quoteItem(v))
	}
	return lines
}

func indented(indent string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			out[i] = indent + line
		}
	}
	return out
}

// quote writes s so that both a YAML reader and Parse get s back. Go's escapes
// are all valid in YAML.
func quote(s string, inFlow bool) string {
	special := "*"
	if inFlow {
		special = `*,[]{}:?"'`
	}
	if needsQuotes(s, special) {
		return strconv.Quote(s)
	}
	return s
}

func needsQuotes(s, special string) bool {
	_, isBool := parseBool(s)
	return s == "" || isBool || isNone(s) || s != strings.TrimSpace(s) || looksNumeric(s) ||
		strings.ContainsAny(s[:1], "-?:,[]{}#&!|>'\"%@`<=") || strings.ContainsAny(s, special) ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") || strings.HasSuffix(s, ":") ||
		strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}

// quoteItem writes an item of a block list. A line of code is full of double quotes and
// backslashes, so it stands bare or in single quotes, where they need no escapes.
func (k *key) quoteItem(s string) string {
	switch {
	case k.kind != lineList || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }):
		return quote(s, false)
	case s == "never" || s != "" && s[0] != '*' && !needsQuotes(s, ""):
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}

// looksNumeric covers numbers in any base, dates and times.
func looksNumeric(s string) bool {
	return strings.ContainsAny(s[:1], "0123456789+.") &&
		strings.Trim(strings.ToLower(s), "0123456789abcdefinotxz+-_.: ") == ""
}

// New returns a lesson file. Keys with an empty value are left out.
func New(body string, keys ...Change) []byte {
	var header []string
	for i, c := range keys {
		replaced := slices.ContainsFunc(keys[i+1:], func(later Change) bool {
			return foldKey(later.name) == foldKey(c.name)
		})
		if !replaced && !c.deletes() && c.literal != `""` {
			header = append(header, c.render("", c.name+":", "")...)
		}
	}
	body = terminated(textutil.ToLF(body))
	if header == nil {
		return []byte(body)
	}
	return []byte("---\n" + strings.Join(header, "\n") + "\n---\n" + body)
}

func terminated(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "\n"
	}
	return text
}

// Extend returns the change that adds values to a list which now holds have, or
// none if it holds them all.
func Extend(key string, have []string, values ...string) []Change {
	if !slices.ContainsFunc(values, func(v string) bool { return !slices.Contains(have, v) }) {
		return nil
	}
	return []Change{SetList(key, textutil.Unique(slices.Concat(have, values)))}
}
