// Package shorten cuts text between characters and marks the cut with "…".
// Call [Line] for a length that people see, and [Bytes] for a size.
package shorten

import (
	"unicode"
	"unicode/utf8"
)

// Line returns text on one line of at most limit characters, the mark included.
// It reads no further than it needs to, so text may be huge.
func Line(text string, limit int) string {
	line := make([]rune, 0, min(limit, len(text)))
	gap := false
	for _, r := range text {
		if unicode.IsSpace(r) {
			gap = len(line) > 0
			continue
		}
		if gap {
			line, gap = append(line, ' '), false
		}
		line = append(line, r)
		if len(line) > limit {
			return string(line[:max(limit-1, 0)]) + "…"
		}
	}
	return string(line)
}

// Bytes returns at most limit bytes of text, and the mark if that is not all.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
