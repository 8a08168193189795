package textutil

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// DidYouMean returns `did you mean "x"?` for the closest candidate, or "".
func DidYouMean(word string, candidates []string) string {
	if best := Closest(word, candidates); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return ""
}

// Closest returns the first of the candidates fewest edits away from word,
// ignoring case, or "" if each differs in more than about a third.
func Closest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, least := "", (len(typed)+1)/3+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(typed), len(typed)-len(other)) >= least {
			continue
		}
		if d := distance(typed, other); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// IsTypo reports whether a word is one edit away from the one meant.
func IsTypo(word, meant string) bool {
	return len(word) <= len(meant)+utf8.UTFMax && distance([]rune(word), []rune(meant)) == 1
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
