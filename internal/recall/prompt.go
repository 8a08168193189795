package recall

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/words"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// decidePrompt takes the notes of the lessons that the prompt names, of rules, of
// the paths that it names, and of its words.
func (d *decider) decidePrompt() {
	prompt := Typed(d.event.Prompt)
	if prompt == "" {
		return
	}
	d.Closes = d.rules.Closes(prompt)
	byName, request := d.forNames(withoutPlaceholders(prompt))
	byLesson := d.forPrompt(prompt)
	byRule := d.rulesOnText(rules.Prompt, prompt)
	byPath := d.forMentions(prompt)
	byWords := d.forRequest(request)
	var bySteps []Note
	if d.rules.Settings.Recall.Enabled {
		bySteps = d.forSteps(rules.StepsAskedFor(prompt))
	}
	for i, note := range byPath {
		confident := slices.ContainsFunc(byWords, func(n Note) bool { return n.sameAs(note) && !n.Brief })
		byPath[i].Brief = note.Brief && !confident
	}
	// A folder with hundreds of lessons must not crowd out those that the words
	// ask for, nor yield a new page each time that it is named.
	kept := len(byPath)
	if limit := d.rules.Settings.Recall.Limit; limit > 0 {
		kept = min(kept, limit)
	}
	for i := kept; i < len(byPath); i++ {
		byPath[i].Surplus = byPath[i].Rule == ""
	}
	d.Matched = merge(byName, byRule, byLesson, byPath[:kept], byWords, bySteps, byPath[kept:])
	d.show(d.Matched)
}

// forPrompt returns the lessons whose when names the prompt's words, or a step that it asks for.
func (d *decider) forPrompt(prompt string) []Note {
	notes := merge(d.forSubject(rules.Prompt, prompt))
	if !d.rules.Settings.Recall.Enabled {
		return nil
	}
	// A step's lessons are not limited, since any that is left out would pause the step.
	byWords := 0
	for i, note := range notes {
		if limit := d.rules.Settings.Recall.Limit; note.Trigger.Kind() != rules.Step && limit > 0 {
			byWords++
			notes[i].Surplus = byWords > limit
		}
	}
	return notes
}

// maxNames bounds the look-ups for a prompt that lists many Markdown files.
const maxNames = 20

// forNames returns the lessons whose files a person names, and the prompt without
// those names, whose words would call up every lesson that links to them.
func (d *decider) forNames(prompt string) (notes []Note, rest string) {
	if !d.rules.Settings.Recall.Enabled || !strings.Contains(prompt, ".md") {
		return nil, prompt
	}
	rest = prompt
	for _, file := range markdownFiles(prompt) {
		name := path.Base(file)
		item, found := d.lessonIn(file)
		if !found {
			continue
		}
		notes = append(notes, Note{Lesson: &item, Why: "the prompt names its file"})
		rest = strings.ReplaceAll(strings.ReplaceAll(rest, file, " "), name, " ")
	}
	return notes, rest
}

// markdownFiles returns the Markdown files that a prompt names outside pasted text.
func markdownFiles(prompt string) (files []string) {
	var typed strings.Builder
	for stretch, pasted := range words.Stretches(prompt) {
		// A link or a path's folders are set apart within their line, and belong to the name.
		if !pasted || !strings.Contains(stretch, "\n") {
			typed.WriteString(stretch)
		}
	}
	for _, file := range shell.MentionedPaths(typed.String()) {
		if ext := path.Ext(file); (ext == ".md" || ext == ".mdc") && len(files) < maxNames {
			files = append(files, file)
		}
	}
	return files
}

// lessonIn finds the lesson that is, or was imported from, a file of this name.
// Its folders only choose between lessons of one name.
func (d *decider) lessonIn(file string) (memory.Item, bool) {
	parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	for from := max(0, len(parts)-3); from < len(parts); from++ {
		items := d.lessons(func(ix *index.Index) (entries []index.Entry) {
			for _, id := range ix.Resolve(path.Join(parts[from:]...)) {
				if e, ok := ix.Get(id); ok {
					entries = append(entries, e)
				}
			}
			return entries
		})
		if len(items) == 1 {
			return items[0], true
		}
	}
	return memory.Item{}, false
}

// forMentions returns the notes for the project's files that a prompt names.
// Naming a file is not yet touching it, so a wide pattern says little.
func (d *decider) forMentions(prompt string) (notes []Note) {
	named := mentions(d.lib, d.event.Dir, prompt)
	all := merge(d.rulesOnPaths(rules.Read, named), d.forReads(named), d.rulesOnPaths(rules.Edit, named))
	for _, note := range all {
		if note.Trigger != nil {
			patterns := slices.DeleteFunc(note.Trigger.Globs(), func(pattern string) bool {
				return index.ForEveryFile(pattern) ||
					!slices.ContainsFunc(named, func(file string) bool { return d.rules.Case.Match(pattern, file) })
			})
			if len(patterns) == 0 {
				continue
			}
			note.Brief = !slices.ContainsFunc(patterns, namesPlace)
		}
		notes = append(notes, note)
	}
	return notes
}

// namesPlace reports whether a pattern is about some folder or file, and not just a kind of file.
func namesPlace(pattern string) bool {
	return !strings.HasPrefix(strings.TrimPrefix(pattern, "**/"), "*")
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
	for _, file := range mentioned[:min(len(mentioned), maxMentions)] {
		if filepath.IsAbs(file) {
			if rel, ok := project.Innermost(roots, file); ok {
				paths = append(paths, rel)
			}
			continue
		}
		// People name files from the top of the project, or from where they are.
		for _, from := range slices.Compact([]string{".", cmp.Or(here, ".")}) {
			if rel := filepath.Join(from, file); filepath.IsLocal(rel) {
				paths = append(paths, filepath.ToSlash(rel))
			}
		}
	}
	return paths
}
