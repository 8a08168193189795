package lesson

import (
	"cmp"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDerivedDescription = 200

// describe fills in the title and description from the body.
func (l *Lesson) describe() {
	named := l.Title
	if l.Title == "" {
		var level int
		level, l.Title = firstHeading(l.Body)
		if level == 1 {
			named = l.Title
		}
	}
	if l.Description != "" {
		return
	}
	if IsLabel(named) {
		named = ""
	}
	description := cmp.Or(named, l.Trigger)
	if description == "" {
		description = cmp.Or(opening(l.Body), l.Action, l.outline())
	}
	l.Description = clipTo(oneLine(description), maxDerivedDescription)
}

func firstHeading(body string) (level int, text string) {
	for _, line := range proseLines(body) {
		if level, text := parseHeading(strings.TrimSpace(line)); level > 0 {
			return level, oneLine(text)
		}
	}
	return 0, ""
}

// stockOpening starts every instruction file that an agent client has generated.
const stockOpening = "This file provides guidance to "

// opening returns the first heading or line of a body that says something.
func opening(body string) string {
	inComment := false
	for n, line := range proseLines(body) {
		line = strings.TrimSpace(line)
		if inComment || strings.HasPrefix(line, "<!--") {
			inComment = !strings.Contains(line, "-->")
			continue
		}
		if level, text := parseHeading(line); level > 0 {
			line = text
		}
		if !isMarkup(line) && !IsLabel(line) && !strings.HasPrefix(line, stockOpening) {
			return unwrap(line, strings.SplitN(body, "\n", n+maxWrapped)[n:])
		}
	}
	return ""
}

// maxWrapped is more lines than a description has room for.
const maxWrapped = 5

// unwrap finishes a sentence that was broken at the margin.
func unwrap(line string, following []string) string {
	const margin = 60
	for _, next := range following[:min(len(following), maxWrapped-1)] {
		first, _ := utf8.DecodeRuneInString(next)
		if len(line) < margin || strings.HasSuffix(line, ".") || !unicode.IsLower(first) {
			break
		}
		next = strings.TrimSpace(next)
		if rest, _, ends := strings.Cut(next, ". "); ends {
			next = rest + "."
		}
		line += " " + next
	}
	return line
}

// outline describes a lesson that has no prose by its name, and by the
// columns of its table or the first line of its code.
func (l *Lesson) outline() string {
	name := cmp.Or(l.Name, strings.NewReplacer("-", " ", "_", " ").Replace(path.Base("/"+l.ID)))
	name = strings.TrimPrefix(name, "/")
	for _, line := range proseLines(l.Body) {
		if isTableRow(strings.TrimSpace(line)) {
			columns := collect(valuesOf(strings.Split(line, "|")), func(cell value) string { return strings.Trim(cell.raw, "*`") })
			return strings.TrimPrefix(name+": "+strings.Join(columns, ", "), ": ")
		}
	}
	if _, code, fenced := strings.Cut(l.Body, "```"); fenced {
		if lines := strings.SplitN(code, "\n", 3); len(lines) == 3 {
			return strings.TrimPrefix(name+": "+lines[1], ": ")
		}
	}
	return cmp.Or(name, l.Title)
}

func isTableRow(line string) bool {
	return strings.HasPrefix(line, "|") || strings.Count(dropCode(line), " | ") > 1
}

// isMarkup reports whether a line is a table row, rule, image, lone tag or @import.
func isMarkup(line string) bool {
	return strings.Trim(line, "-=*_|:> ") == "" || isTableRow(line) ||
		strings.HasPrefix(line, "![") || strings.HasPrefix(line, "[![") ||
		line[0] == '<' && line[len(line)-1] == '>' ||
		line[0] == '@' && !strings.Contains(line, " ")
}

// IsLabel reports whether a heading or line only names a part of a document
// ("Problem", "**Fix:**") or gives a fact about it ("Date: 2026-03-01").
func IsLabel(line string) bool {
	label, rest, colon := strings.Cut(line, ":")
	label = strings.ToLower(strings.TrimFunc(label, func(r rune) bool { return !unicode.IsLetter(r) }))
	switch label {
	case "date", "status", "author", "authors", "deciders", "owner", "created", "updated", "last updated", "version",
		"tags", "category", "severity", "priority", "confidence", "source", "дата", "статус", "автор":
		return true
	}
	if strings.Trim(rest, "*_ ") != "" {
		return false
	}
	switch label {
	case "overview", "summary", "introduction", "intro", "background", "context", "purpose", "description", "details",
		"contents", "table of contents", "notes", "note", "problem", "issue", "symptom", "symptoms", "cause", "root cause",
		"solution", "fix", "resolution", "prevention", "lesson", "rule", "rules", "why", "what happened", "mistake",
		"claude.md", "agents.md", "gemini.md", "example", "examples", "decision", "consequences", "references", "related", "see also", "tl", "tl;dr",
		"обзор", "контекст", "проблема", "причина", "решение", "заметки":
		return true
	}
	return colon && len(strings.Fields(label)) <= 2
}
