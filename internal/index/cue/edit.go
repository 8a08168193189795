package cue

import (
	"slices"
	"strings"
)

// maxEditText is how much of each side of an edit is looked at. It bounds the
// time that a hook spends on a generated file.
const maxEditText = 64 << 10

// An Edit is a change to one file, or with no text a mere touch of it.
type Edit struct {
	File string // relative to the project
	// Removed and Added are the names that only one side has, in order. Kept are
	// those that stay on a line that changes, as a setting does when its value is changed.
	Removed, Added, Kept []string
	// Lines is the code in the lines that only one side has. Prose is like a lesson whatever it does.
	Lines string
}

// NewEdit compares the text that an edit replaces with what it puts there. Lines
// that both have, such as a patch's context, do not count.
func NewEdit(file, before, after string) Edit {
	if isChangeLog(file) {
		return Edit{File: file}
	}
	removed := linesOnlyIn(before, after)
	added := linesOnlyIn(after, before)
	e := Edit{File: file, Lines: removed + added}
	e.Removed, e.Added = namesOnlyIn(removed, added), namesOnlyIn(added, removed)
	e.Kept = namesOnlyIn(removed, strings.Join(e.Removed, " "))
	if IsProse(file) {
		e.Lines = codeIn(e.Lines)
		for _, names := range [...]*[]string{&e.Removed, &e.Added, &e.Kept} {
			*names = withoutProseWords(*names, e.Lines)
		}
	}
	return e
}

// WithoutMoves takes out of some edits the names that only go from one file of code to another.
func WithoutMoves(edits []Edit) []Edit {
	if len(edits) < 2 {
		return edits
	}
	moved := map[string]bool{} // has every name that is removed
	for _, e := range edits {
		for _, name := range e.Removed {
			moved[name] = false
		}
	}
	for _, e := range edits {
		if !IsProse(e.File) && !IsTest(e.File) {
			for _, name := range e.Added {
				if _, removed := moved[name]; removed {
					moved[name] = true
				}
			}
		}
	}
	for i := range edits {
		edits[i].Removed = slices.DeleteFunc(edits[i].Removed, func(name string) bool { return moved[name] })
	}
	return edits
}

func linesOnlyIn(text, other string) string {
	if text == "" {
		return ""
	}
	unmatched := map[string]int{}
	for line := range strings.Lines(other) {
		unmatched[strings.TrimSpace(line)]++
	}
	var only strings.Builder
	only.Grow(min(len(text)+1, maxEditText))
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if unmatched[line] > 0 {
			unmatched[line]--
		} else if room := maxEditText - only.Len(); room > 0 {
			only.WriteString(line[:min(len(line), room)])
			only.WriteByte('\n')
		}
	}
	return only.String()
}

// namesOnlyIn takes a name that is commented out as gone.
func namesOnlyIn(text, other string) []string {
	if text == "" {
		return nil
	}
	const bytesPerName = 12 // in ordinary code
	inCode, inComment := make(map[string]bool, (len(text)+len(other))/bytesPerName), map[string]bool{}
	for line := range strings.Lines(other) {
		has := inCode
		if isComment(line) {
			has = inComment
		}
		for name := range Names(line) {
			has[name] = true
		}
	}
	var names []string
	for line := range strings.Lines(text) {
		for name := range Names(line) {
			if !inCode[name] && (!inComment[name] || !isComment(line)) {
				inCode[name] = true // so that it is listed once
				names = append(names, name)
			}
		}
	}
	return names
}

func isComment(line string) bool {
	for _, mark := range [...]string{"//", "# ", "/*", "* ", "-- ", "<!--"} {
		if strings.HasPrefix(line, mark) {
			return true
		}
	}
	return false
}
