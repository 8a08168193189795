package catalog

import (
	"slices"
	"strings"

	"gitmem/internal/lesson"
)

// CoreMaxBytes is about where Claude Code stops reading the core, MEMORY.md.
const CoreMaxBytes = 25000

// The comments around the generated block of the core:
//
//	<!-- TOP-INSTINCTS:BEGIN remark -->
//	1. (0.85) trigger → action [id](id.md)
//	<!-- TOP-INSTINCTS:END -->
//
// Its numbered lines with a link are generated. Any others are kept.
const (
	InstinctsBegin = "<!-- TOP-INSTINCTS:BEGIN"
	InstinctsEnd   = "<!-- TOP-INSTINCTS:END -->"
)

// InstinctBlock returns the lines of the two comments. An unclosed one is ordinary text.
func InstinctBlock(lines []string) (begin, end int, found bool) {
	begin = -1
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, InstinctsBegin):
			begin = i
		case line == InstinctsEnd && begin >= 0:
			return begin, i, true
		}
	}
	return 0, 0, false
}

// HasInstincts reports whether a core has the block.
func HasInstincts(core string) bool {
	_, _, found := InstinctBlock(strings.Split(core, "\n"))
	return found
}

// WithoutInstincts takes the block out of a core, but for the lines that a person put in it.
func WithoutInstincts(core string) string {
	lines := strings.Split(core, "\n")
	begin, end, found := InstinctBlock(lines)
	if !found {
		return core
	}
	kept := slices.DeleteFunc(slices.Clone(lines[begin+1:end]), func(line string) bool {
		_, generated := InstinctTarget(line)
		isHeading := strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
		return generated || isHeading || strings.TrimSpace(line) == ""
	})
	return strings.Join(slices.Concat(lines[:begin], kept, lines[end+1:]), "\n")
}

// InstinctTarget returns the lesson that a generated line names.
func InstinctTarget(line string) (string, bool) {
	number, _, _ := strings.Cut(line, ". ")
	links := lesson.Links(strings.ReplaceAll(line, "`", ""))
	if number == "" || strings.Trim(number, "0123456789") != "" || len(links) == 0 {
		return "", false
	}
	return strings.TrimSuffix(links[len(links)-1].Target, ".md"), true
}
