package main

import (
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/importer"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
)

// A projectImport is what init did with the notes and rules that the project already has.
type projectImport struct {
	Found           []importer.Source `json:"found,omitempty"`
	FromProject     *importer.Report  `json:"imported_from_project,omitempty"`
	Example         *recallExample    `json:"example,omitempty"`
	alreadyImported bool
	lackTriggers    int // lessons, after the import
}

// A recallExample is a prompt, and the project's own lesson that it brings up.
type recallExample struct {
	Prompt string `json:"prompt"`
	ID     string `json:"id"`
	text   string
}

// importFromProject imports what the project has, if that was asked for or a person agrees.
func (e *env) importFromProject(m *memory.Memory, take bool, f jsonFlag) (projectImport, error) {
	var d projectImport
	if m.Project.Bare {
		return d, nil
	}
	var left []importer.Skip
	d.Found, left = importer.Find(e.ctx, m.Project.Root)
	if len(d.Found) == 0 && (!take || len(left) == 0) {
		return d, nil
	}
	if !take {
		// A dry run also knows what a teammate has imported.
		plan, err := importer.Import(e.ctx, m, m.Project.Root, importer.Options{DryRun: true})
		d.alreadyImported = err == nil && plan.Unchanged > 0 && plan.Imported+plan.Updated+len(plan.Settings) == 0
		question := "This project has " + listSources(d.Found) + ". Import them as lessons? The files stay as they are."
		take = !d.alreadyImported && !f.JSON && e.confirm(question)
	}
	if !take {
		return d, nil
	}
	progress, finish := e.progress("Importing")
	defer finish()
	var err error
	d.FromProject, err = importer.Import(e.ctx, m, m.Project.Root, importer.Options{Progress: progress})
	if err != nil {
		return d, fmt.Errorf("the memory is set up, but the import failed: %w", err)
	}
	d.Example = e.findExample(m, d.FromProject.Lessons)
	d.lackTriggers = e.lessonsLackingTriggers(m)
	return d, nil
}

// findExample tries the new lessons' own descriptions as prompts, notes before
// instruction files, until the prompt hook's decision gives one of them.
func (e *env) findExample(m *memory.Memory, placed []importer.Placed) *recallExample {
	const maxTries = 10
	var notes, rules []memory.Item
	for _, p := range placed[:min(len(placed), 10*maxTries)] {
		item, err := m.Find(e.ctx, p.ID, memory.View{})
		switch {
		case err != nil || item.Private || !item.Current() || strings.HasSuffix(item.Description, " entries)"):
		case item.Pinned || strings.HasSuffix(item.ID, "-instructions"):
			rules = append(rules, item)
		default:
			notes = append(notes, item)
		}
	}
	items := slices.Concat(notes, rules)
	for _, item := range items[:min(len(items), maxTries)] {
		prompt := strings.ToLower(strings.TrimSuffix(textutil.Shorten(item.Description, 100), "…"))
		event := recall.Event{Moment: recall.AtPrompt, Dir: m.Project.Root, Prompt: prompt}
		page, err := recall.Preview(e.ctx, m.Library, event)
		if shown := page.Lessons(); err == nil && len(shown) > 0 && shown[0].ID == item.ID {
			return &recallExample{prompt, item.ID, page.Text}
		}
	}
	return nil
}

func listSources(sources []importer.Source) string {
	const named = 12
	// Those nearest the top of the project matter most.
	sources = slices.Clone(sources)
	slices.SortStableFunc(sources, func(a, b importer.Source) int {
		return strings.Count(a.Path, "/") - strings.Count(b.Path, "/")
	})
	var names []string
	for _, s := range sources {
		names = append(names, s.Path+when(s.Files > 1, " ("+count(s.Files, "file")+")"))
	}
	return joinFirst(names, named)
}

func (e *env) printProjectImport(d projectImport) {
	switch {
	case d.FromProject != nil:
		e.printf("\n")
		e.printImport(d.FromProject)
	case len(d.Found) > 0 && !d.alreadyImported:
		e.printf("\nThis project already has %s.\n`gitmem import .` makes lessons of them.\n", listSources(d.Found))
	}
	if d.Example != nil {
		e.printExample(d.Example)
	}
	e.pointToTriggers(d.lackTriggers)
}

func (e *env) printExample(example *recallExample) {
	const maxLines = 8
	lines := slices.DeleteFunc(strings.Split(example.text, "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "  ")
	})
	e.printf("\nFrom now on, a prompt such as %q brings up:\n", example.Prompt)
	for _, line := range lines[:min(len(lines), maxLines)] {
		e.printf("  %s\n", textutil.ShortenBytes(line, 240))
	}
}
