package privacy

import (
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

// WithoutIndexLines returns an index such as MEMORY.md without its entries for
// some lessons. An entry is a list item that opens with a link or a file name and
// refers to nothing else. Any other line is the user's own text, and stays.
func WithoutIndexLines(text string, hidden func(ref string) bool) string {
	if !strings.Contains(text, ".md") && !strings.Contains(text, "[[") {
		return text
	}
	lines := slices.Collect(strings.Lines(text))
	goes := make([]bool, len(lines))
	for n := range markdown.PossibleProse(text) {
		refs := entryRefs(lines[n-1])
		goes[n-1] = len(refs) > 0 && !slices.ContainsFunc(refs, func(ref string) bool { return !hidden(ref) })
	}
	var kept strings.Builder
	for n, line := range lines {
		// An entry may be wrapped onto indented lines.
		content, isItem := cutBullet(strings.TrimSpace(line))
		if n > 0 && goes[n-1] && !isItem && strings.HasPrefix(line, "  ") && content != "" {
			goes[n] = true
		}
		if !goes[n] {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// entryRefs returns the lessons that an entry refers to, or nil for another line.
func entryRefs(line string) (refs []string) {
	content, isItem := cutBullet(strings.TrimSpace(line))
	content = strings.TrimLeft(content, " *_`")
	if !isItem {
		return nil
	}
	first, _, _ := strings.Cut(content, " ")
	isTask := strings.HasPrefix(content, "[ ]") || strings.HasPrefix(content, "[x]")
	if file := strings.TrimRight(first, "*_`:"); strings.HasSuffix(file, ".md") && !strings.ContainsAny(file, "[(") {
		refs = append(refs, file)
	} else if !strings.HasPrefix(content, "[") || isTask {
		return nil
	}
	for _, link := range lesson.Links(strings.ReplaceAll(content, "`", "")) {
		refs = append(refs, link.Target)
	}
	return refs
}
