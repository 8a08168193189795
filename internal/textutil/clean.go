// Package textutil has the small operations on text that many packages need: cleaning it for
// display, shortening it, comparing and merging it, and suggesting a word for a mistyped one.
package textutil

import (
	"fmt"
	"strings"
	"unicode"
)

// Clean replaces what a terminal would obey rather than show: control characters
// other than line ends and tabs, and the marks that reorder text. Every kind of
// line end becomes "\n". Front ends call it on the way out, so stored data stays exact.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unsafe(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// OneLine is [Clean] for a value within a line: its line ends become spaces.
func OneLine(s string) string { return strings.ReplaceAll(Clean(s), "\n", " ") }

func unsafe(r rune) bool {
	reorders := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
	return unicode.IsControl(r) && r != '\n' && r != '\t' || reorders
}

// CleanJSON escapes the unsafe characters that encoding/json leaves raw. The data stays the same.
func CleanJSON(encoded string) string {
	if !strings.ContainsFunc(encoded, unsafe) {
		return encoded
	}
	var out strings.Builder
	for _, r := range encoded {
		if unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
