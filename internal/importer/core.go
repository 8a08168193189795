package importer

import (
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

// mergeCore adds to MEMORY.md the lines that it has never been given. A line
// that was imported and then removed stays removed.
func (w *writer) mergeCore(f *file) error {
	path := store.LessonPath("MEMORY")
	var ours []byte
	if file, exists := w.history.present[path]; exists {
		var err error
		ours, err = w.memory.Store.Blob(file.Blob)
		if err != nil {
			return err
		}
	}
	core, _ := lesson.Decode(ours)
	source, _ := lesson.Decode(f.data)
	var moves []string
	for _, link := range lesson.Links(source) {
		if given, ok := w.renamed[strings.TrimSuffix(link.Target, ".md")]; ok && !link.Wiki {
			moves = append(moves, "]("+link.Target, "]("+given+".md")
		}
	}
	text := strings.NewReplacer(moves...).Replace(source)
	// That block is generated, and a core has room for one.
	if memory.HasInstincts(core) {
		text = memory.WithoutInstincts(text)
	}
	inCore := map[string]bool{}
	for line := range strings.SplitSeq(core, "\n") {
		inCore[line] = true
	}
	var offered []string
	added := 0
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		if strings.TrimSpace(line) == "" {
			return false
		}
		offered = append(offered, line)
		removed := !inCore[line] && w.state.Carried[digest(line)] && !w.opts.Again
		if !inCore[line] && !removed {
			added++
		}
		return removed
	})
	if added > 0 {
		theirs := f.data
		text = strings.Join(lines, "\n")
		if text != source {
			theirs = []byte(text)
		}
		if ok, err := w.put(f, path, lesson.MergeIndex(nil, ours, theirs)); !ok {
			return err
		}
	}
	w.report.CoreLines += added
	for _, line := range offered {
		w.state.Carried[digest(line)] = true
	}
	return nil
}
