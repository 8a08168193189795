package cue

import (
	"slices"
	"strings"
	"unicode"
)

// codeIn returns the code among some lines of a document: its lines of code, and its code spans.
// An edit seldom holds the fences around it, so a line is judged by its looks.
func codeIn(lines string) string {
	var code strings.Builder
	for line := range strings.Lines(lines) {
		if looksLikeCode(line) {
			code.WriteString(line)
			continue
		}
		for i, part := range strings.Split(line, "`") {
			if i%2 == 1 && part != "" {
				code.WriteString(part + "\n")
			}
		}
	}
	return code.String()
}

// withoutProseWords drops the plain words that are not names in code. In a sentence they are only words.
func withoutProseWords(names []string, code string) []string {
	inCode := map[string]bool{}
	for name := range Names(code) {
		inCode[name] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return isPlainWord(name) && !inCode[name] })
}

// looksLikeCode reports whether a line has no markup of prose, and a third of its words have signs that prose lacks.
func looksLikeCode(line string) bool {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "`") || strings.Contains(line, "**") || strings.Contains(line, "](") ||
		strings.HasPrefix(line, "|") || strings.HasPrefix(line, ">") {
		return false
	}
	all, coded := 0, 0
	for word := range strings.FieldsSeq(line) {
		all++
		isFlag := len(word) > 1 && word[0] == '-' && unicode.IsLetter(rune(word[len(word)-1]))
		isCall := strings.IndexByte(word, '(') > 0
		if isFlag || isCall || strings.ContainsAny(word, `$=_{}<>|&\`) {
			coded++
		}
	}
	return coded > 0 && 3*coded >= all
}
