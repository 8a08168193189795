package recall

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// decidePrompt takes the notes of rules, of the paths that the prompt names, and
// of its words.
func (d *decider) decidePrompt() {
	prompt := d.event.Prompt
	if FromClient(prompt) {
		return
	}
	d.Closes = d.rules.Closes(prompt)
	byRule := d.rulesOnText(rules.Prompt, prompt)
	named := mentions(d.lib, d.event.Dir, prompt)
	byPath := Merge(d.rulesOnPaths(rules.Read, named), d.forPaths(rules.Read, named), d.rulesOnPaths(rules.Edit, named))
	byWords := d.forWords(prompt, d.event.Touched)
	// A folder with hundreds of lessons must not crowd out those that the words
	// ask for, nor yield a new page each time that it is named.
	kept := len(byPath)
	if limit := d.rules.Settings.Recall.Limit; limit > 0 {
		kept = min(kept, limit)
	}
	for i := kept; i < len(byPath); i++ {
		byPath[i].Surplus = byPath[i].Rule == ""
	}
	d.Matched = Merge(byRule, byPath[:kept], byWords, forMeaning(d.ctx, d.lib, prompt, byWords), byPath[kept:])
	d.show(d.Matched)
}

// FromClient reports whether a prompt is the client's news of a finished
// background task, which it sends as if the user had typed it.
func FromClient(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>")
}

// maxMentions bounds the work on a pasted log.
const maxMentions = 500

// mentions returns the project-relative paths that a text typed in dir may name.
func mentions(lib *memory.Library, dir, text string) []string {
	mentioned := shell.MentionedPaths(text)
	if len(mentioned) == 0 || lib.Project == nil {
		return nil
	}
	here, _ := lib.Project.Rel(dir)
	roots := lib.Project.Roots()
	var paths []string
	for _, path := range mentioned[:min(len(mentioned), maxMentions)] {
		if filepath.IsAbs(path) {
			if rel, ok := project.Innermost(roots, path); ok {
				paths = append(paths, rel)
			}
			continue
		}
		// People name files from the top of the project, or from where they are.
		for _, from := range slices.Compact([]string{".", cmp.Or(here, ".")}) {
			if rel := filepath.Join(from, path); filepath.IsLocal(rel) {
				paths = append(paths, filepath.ToSlash(rel))
			}
		}
	}
	return paths
}

// maxCounted bounds the count of matches beyond the limit.
const maxCounted = 1000

// forWords returns the lessons that match a text well enough to show unasked.
func (d *decider) forWords(text string, touched []string) (notes []Note) {
	settings := d.rules.Settings.Recall
	if !settings.Enabled {
		return nil
	}
	items, err := d.lib.Search(d.ctx, memory.Query{
		Filter: memory.Filter{Unasked: true}, Text: text, Files: touched, Limit: maxCounted, OnlyConfident: true,
	})
	d.fail(err)
	for i := range items {
		notes = append(notes, Note{Lesson: &items[i], Why: "its words match", Surplus: settings.Limit > 0 && i >= settings.Limit})
	}
	return notes
}
