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
