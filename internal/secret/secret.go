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
	found := slices.Concat(tokens(text), privateKeys(text), urlSecrets(text),
		assignments(text), arguments(text), statements(text))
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

// run returns the length of the letters, digits and extra bytes that s starts with.
func run(s, extra string) int {
	n := 0
	for n < len(s) && (isAlnum(s[n]) || strings.IndexByte(extra, s[n]) >= 0) {
		n++
	}
	return n
}
