package importer

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

// isUnfilled reports whether a note is only the form for one: placeholders, or the head of a journal without entries.
func isUnfilled(name string, l *lesson.Lesson) bool {
	headings, said, blanks, dated := 0, 0, 0, false
	for _, line := range markdown.Prose(l.Body) {
		line = strings.TrimSpace(line)
		dated = dated || hasDate(line)
		switch {
		case isPlaceholder(line):
			blanks++
		case strings.HasPrefix(line, "#"):
			headings++
		case strings.Trim(line, "-=*_|:> ") != "":
			said++
		}
	}
	fences := markdown.Fences(l.Body)
	showsForm := slices.ContainsFunc(fences, func(b markdown.Block) bool { return strings.Contains(b.Text, "YYYY") })
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	title := wordsOf(l.Title)
	namesJournal := len(title) > 0 && len(title) <= 4 &&
		isOneOf(title[len(title)-1], "journal log notes learnings learned memory")
	isJournal := namesJournal || slices.Equal(wordsOf(stem), title)
	const few = 3
	switch {
	case said == 0 && fences == nil && !strings.Contains(l.Body, "`"):
		return blanks > 0 || namesJournal && len(title) <= 3
	case blanks >= few && blanks > 2*said, hasWordOf(stem, "template") && (blanks > 0 || showsForm):
		return true
	}
	awaitsEntries := headings == 1 && said <= few && fences == nil &&
		strings.HasSuffix(strings.TrimSpace(l.Body), "\n---")
	return isJournal && !dated && (awaitsEntries || showsForm && strings.Contains(strings.ToLower(l.Body), "entr"))
}

// isPlaceholder reports whether a line, after its marks and its label, only stands for a text to come.
func isPlaceholder(line string) bool {
	line = strings.TrimLeft(line, "#-*_>0123456789. \t")
	if _, value, labelled := strings.Cut(line, ":"); labelled && !strings.ContainsAny(line[:1], "[({") {
		line = value
	}
	line = strings.Trim(line, "*_ \t")
	for _, marks := range [][2]string{{"[", "]"}, {"{{", "}}"}} {
		if inner, opens := strings.CutPrefix(line, marks[0]); opens && strings.HasSuffix(inner, marks[1]) {
			return len(inner) > 2 && !strings.ContainsAny(inner, `["`)
		}
	}
	const longest = 40 // bytes, with any marks around the words
	return len(line) <= longest &&
		isOneOf(strings.Join(wordsOf(line), "-"), "todo tbd none-yet nothing-yet no-entries-yet empty")
}

// hasDate reports whether a text has a day of this century, as 2026-03-01 or 20260301.
func hasDate(text string) bool {
	isOther := func(r rune) bool { return (r < '0' || r > '9') && r != '-' }
	for run := range strings.FieldsFuncSeq(text, isOther) {
		digits := strings.ReplaceAll(run, "-", "")
		if len(digits) >= len("20060102") && strings.HasPrefix(digits, "20") {
			return true
		}
	}
	return false
}
