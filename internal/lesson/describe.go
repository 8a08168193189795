package lesson

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

const maxDerivedDescription = 200

// describe fills in the title and description from the body.
func (l *Lesson) describe() {
	if l.Description != "" && (l.Title != "" || !strings.Contains(l.Body, "#")) {
		return
	}
	blocks := markdown.Blocks(l.Body)
	if l.Description == "" && l.Title == "" && l.Trigger == "" && l.name() != "" {
		if l.Entries = countEntries(blocks); l.Entries > 0 {
			name := textutil.Shorten(l.name(), maxDerivedDescription/2)
			l.Description = fmt.Sprintf("%s (%d entries)", name, l.Entries)
			return
		}
	}
	l.describeByOpening(blocks)
}

// Opening returns the description that the start of a body gives, though the body may have many entries.
func Opening(id, body string) string {
	l := &Lesson{ID: id, Body: body}
	l.describeByOpening(markdown.Blocks(body))
	return l.Description
}

// countEntries returns how many entries a body has, if they are many and nothing above them
// says what they are about. Otherwise it returns zero.
func countEntries(blocks []markdown.Block) int {
	const minDated, minHeadings, minItems = 2, 3, 8
	start := slices.IndexFunc(blocks, func(b markdown.Block) bool { return opening([]markdown.Block{b}) != "" })
	if start < 0 {
		return 0
	}
	first, count, dated := blocks[start], 0, 0
	if first.Item {
		for _, b := range blocks[start:] {
			if b.Item && b.Depth == 1 {
				count++
			}
		}
		if count < minItems {
			return 0
		}
		return count
	}
	for _, b := range blocks[start:] {
		if b.Kind == markdown.Heading && b.Depth == 0 && b.Level == first.Level && !IsLabel(b.Text) {
			count++
			if strings.HasPrefix(strings.TrimLeft(b.Text, "[("), "20") {
				dated++
			}
		}
	}
	// The first of several top headings is most often the title.
	many := dated >= minDated && dated == count || first.Level > 1 && count >= minHeadings
	if first.Kind == markdown.Heading && many {
		return count
	}
	return 0
}

// name returns what a lesson's name or file calls it, in words.
func (l *Lesson) name() string {
	return cmp.Or(l.Name, strings.TrimPrefix(strings.NewReplacer("-", " ", "_", " ").Replace(path.Base("/"+l.ID)), "/"))
}

func (l *Lesson) describeByOpening(blocks []markdown.Block) {
	named := l.Title
	isHeading := func(b markdown.Block) bool { return b.Kind == markdown.Heading && b.Depth == 0 && b.Text != "" }
	if i := slices.IndexFunc(blocks, isHeading); i >= 0 && l.Title == "" {
		l.Title = textutil.Squeeze(blocks[i].Text)
		if blocks[i].Level == 1 {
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
		description = cmp.Or(opening(blocks), l.Action, l.outline(blocks))
	}
	l.Description = textutil.Shorten(description, maxDerivedDescription)
}

// stockOpening starts every instruction file that an agent client has generated.
const stockOpening = "This file provides guidance to "

// opening returns the first heading or line of a body that says something.
func opening(blocks []markdown.Block) string {
	inComment := false
	for _, b := range blocks {
		if b.Kind == markdown.Fenced {
			continue
		}
		lines := strings.Split(b.Text, "\n")
		for i, line := range lines {
			line = strings.TrimSpace(line)
			if inComment || strings.HasPrefix(line, "<!--") {
				inComment = !strings.Contains(line, "-->")
			} else if !isMarkup(line) && !IsLabel(line) && !strings.HasPrefix(line, stockOpening) {
				return unwrap(line, lines[i+1:])
			}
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
func (l *Lesson) outline(blocks []markdown.Block) string {
	name := l.name()
	for _, b := range blocks {
		for line := range strings.Lines(b.Text) {
			if b.Kind == markdown.Fenced {
				return strings.TrimPrefix(name+": "+line, ": ")
			}
			if isTableRow(strings.TrimSpace(line)) {
				cells := strings.Split(line, "|")
				for i, cell := range cells {
					cells[i] = strings.Trim(cell, "*` \t\n")
				}
				return strings.TrimPrefix(name+": "+strings.Join(slices.DeleteFunc(cells, isBlank), ", "), ": ")
			}
		}
	}
	return cmp.Or(name, l.Title)
}

func isTableRow(line string) bool {
	return strings.HasPrefix(line, "|") || strings.Count(markdown.WithoutSpans(line), " | ") > 1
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
		"contents", "table of contents", "notes", "note", "problem", "issue", "symptom", "symptoms", "cause",
		"root cause",
		"solution", "fix", "resolution", "prevention", "lesson", "rule", "rules", "why", "what happened", "mistake",
		"claude.md", "agents.md", "gemini.md", "example", "examples", "decision", "consequences", "references",
		"related", "see also", "tl", "tl;dr",
		"обзор", "контекст", "проблема", "причина", "решение", "заметки":
		return true
	}
	return colon && len(strings.Fields(label)) <= 2
}
