package textutil

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns at most the first limit characters of text, with no mark.
func Head(text string, limit int) string { return fmt.Sprintf("%.*s", limit, text) }

// Squeeze returns text on one line, with one space between its words.
func Squeeze(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// Shorten returns text on one line of at most limit characters, the mark included.
// It reads no further than it needs to, so text may be huge.
func Shorten(text string, limit int) string {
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

// ShortenBytes returns at most limit bytes of text, and the mark if that is not all.
func ShortenBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
