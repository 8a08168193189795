// Package secret finds credentials in text. Call Find before text is stored
// and Mask before it is shown.
//
// It knows tokens by their issuers' prefixes, private keys, passwords in URLs
// and on command lines, and values assigned to names like api_key. It does not
// guess from entropy alone, because lessons are full of hashes.
package secret

import (
	"slices"
	"strings"
)

// AllowMarker on a line says that what looks like a secret there is none.
const AllowMarker = "gitmem:allow-secret"

// A Finding says where a secret is. It never holds the secret.
type Finding struct {
	Line int    `json:"line"`
	Kind string `json:"kind"`
}

// Find returns the secrets in text, in order, one of each kind a line.
func Find(text string) []Finding {
	var found []Finding
	line, at := 1, 0
	for _, s := range spans(text) {
		line += strings.Count(text[at:s.start], "\n")
		at = s.start
		if f := (Finding{line, s.kind}); len(found) == 0 || found[len(found)-1] != f {
			found = append(found, f)
		}
	}
	return found
}

// Mask replaces each secret that Find would report with "[redacted KIND]".
func Mask(text string) string {
	found := spans(text)
	if found == nil {
		return text
	}
	var out strings.Builder
	at := 0
	for _, s := range found {
		out.WriteString(text[at:s.start] + "[redacted " + s.kind + "]")
		at = s.end
	}
	out.WriteString(text[at:])
	return out.String()
}

type span struct {
	start, end int
	kind       string
}

// spans returns the secrets in order and without overlap.
func spans(text string) []span {
	found := slices.Concat(tokens(text), privateKeys(text), urlSecrets(text), assignments(text), arguments(text), statements(text))
	slices.SortStableFunc(found, func(a, b span) int { return a.start - b.start })
	var kept []span
	lineEnd, allowed := -1, false
	for _, s := range found {
		if s.start > lineEnd {
			lineStart := strings.LastIndexByte(text[:s.start], '\n') + 1
			line, _, _ := strings.Cut(text[lineStart:], "\n")
			lineEnd, allowed = lineStart+len(line), strings.Contains(line, AllowMarker)
		}
		switch last := len(kept) - 1; {
		case allowed:
		case last >= 0 && s.start < kept[last].end:
			kept[last].end = max(kept[last].end, s.end)
		default:
			kept = append(kept, s)
		}
	}
	return kept
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }

// run returns the length of the letters, digits and extra bytes that s starts with.
func run(s, extra string) int {
	n := 0
	for n < len(s) && (isAlnum(s[n]) || strings.IndexByte(extra, s[n]) >= 0) {
		n++
	}
	return n
}

// isPlaceholder reports whether a value only stands for a secret.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	for _, word := range [...]string{"example", "xxxxx", "your_", "your-", "yourtoken", "yourkey", "placeholder", "redacted", "changeme", "_here", "-here", "replace", "dummy", "sample", "change_me", "change-me"} {
		if strings.Contains(lower, word) {
			return true
		}
	}
	var seen [256]bool
	distinct := 0
	for i := range len(value) {
		if !seen[value[i]] {
			seen[value[i]] = true
			distinct++
		}
	}
	return distinct < 3
}

// looksRandom tells generated text from words joined by dashes or capitals: it
// keeps switching between digits and the two cases.
func looksRandom(s string) bool {
	switches, digits := 0, false
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		digits = digits || isDigit(b)
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			switches++
		}
	}
	return digits && switches*5 >= len(s) || switches*4 >= len(s) && len(s) >= 32
}
