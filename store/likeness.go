package store

import (
	"bytes"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
)

// phrasesOf returns each run of three words in what a lesson says.
func phrasesOf(data []byte) map[string]bool {
	l, err := lesson.Parse("file", data)
	if err != nil {
		return nil
	}
	words := strings.FieldsFunc(strings.ToLower(l.Description+" "+l.Body), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	phrases := make(map[string]bool, len(words))
	for ; len(words) >= 3; words = words[1:] {
		phrases[words[0]+" "+words[1]+" "+words[2]] = true
	}
	return phrases
}

// likeness is the share of old's phrases that data still has.
func likeness(old, data []byte) float64 {
	if bytes.Equal(old, data) {
		return 1
	}
	return shareOf(phrasesOf(old), phrasesOf(data))
}

func shareOf(before, after map[string]bool) float64 {
	common := 0
	for phrase := range before {
		if after[phrase] {
			common++
		}
	}
	return float64(common) / float64(max(len(before), 1))
}

// probablyEdited is the likeness from which a text is taken for an edit of another.
const probablyEdited = 0.5

func alike(old, data []byte) bool { return likeness(old, data) >= probablyEdited }
