package importer

import (
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

// mergeCore adds to MEMORY.md the lines that it has never been given. A line
// that was imported and then removed stays removed.
func (p *placer) mergeCore(it item) error {
	path := store.LessonPath("MEMORY")
	var ours []byte
	if file, exists := p.past.current[path]; exists {
		var err error
		ours, err = p.store.Blob(file.Blob)
		if err != nil {
			return err
		}
	}
	core, _ := lesson.Decode(ours)
	source, _ := lesson.Decode(it.data)
	var moves []string
	for _, link := range lesson.Links(source) {
		if given, ok := p.renamed[strings.TrimSuffix(link.Target, ".md")]; ok && !link.Wiki {
			moves = append(moves, "]("+link.Target, "]("+given+".md")
		}
	}
	text := strings.NewReplacer(moves...).Replace(source)
	// That block is generated, and a core has room for one.
	if upkeep.HasInstincts(core) {
		text = upkeep.WithoutInstincts(text)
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
		removed := !inCore[line] && p.ledger.Lines[digest(line)] && !p.opts.Again
		if !inCore[line] && !removed {
			added++
		}
		return removed
	})
	if added > 0 {
		theirs := it.data
		text = strings.Join(lines, "\n")
		if text != source {
			theirs = []byte(text)
		}
		if ok, err := p.write(it, path, lesson.MergeIndex(nil, ours, theirs)); !ok {
			return err
		}
	}
	p.report.CoreLines += added
	for _, line := range offered {
		p.ledger.Lines[digest(line)] = true
	}
	return nil
}
