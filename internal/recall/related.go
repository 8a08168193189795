package recall

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/rules"
)

// Related returns the lessons that fit some work: its files, by their paths and
// their names, and some lines of text about it.
func Related(ctx context.Context, lib *memory.Library, files, texts []string) ([]memory.Item, error) {
	d := decider{ctx: ctx, lib: lib, rules: lib.Rules()}
	notes := d.forPaths(rules.Read, files)
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	for _, text := range append(slices.Clone(texts), strings.Join(names, " ")) {
		notes = append(notes, d.forWords(text, files)...)
	}
	return Page{Shown: Merge(notes)}.Lessons(), d.err
}

// ForWork returns the lessons that there is real evidence for in some work: those
// that a read of its files would give, and a confident match of its subject.
func ForWork(ctx context.Context, lib *memory.Library, files []string, subject string) ([]memory.Item, error) {
	d := decider{ctx: ctx, lib: lib, rules: lib.Rules(), event: Event{Call: Call{Read: files}}}
	notes := Merge(d.rulesOnPaths(rules.Read, files), d.forPaths(rules.Read, files), d.forCues(), d.forWords(subject, files))
	return Page{Shown: notes}.Lessons(), d.err
}
