package importer

import (
	"cmp"
	"slices"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/store"
)

// A match is an item, with what an earlier import made of it.
type match struct {
	item
	record *record  // nil if the item is new
	stored *version // the lesson as it is now; nil if it has been deleted
	// isCopy is set if the item only repeats a lesson that has another source, or none.
	isCopy bool
}

func (m *match) storedID() string {
	id, _ := store.LessonID(m.stored.Path)
	return id
}

// match finds the lesson of each item: by the source and section that it names,
// else among the lessons whose sections have left the file, else by its exact text.
func (p *placer) match(files []*sourceFile) (matches []*match, err error) {
	for _, f := range files {
		own, err := p.matchSections(f)
		if err != nil {
			return nil, err
		}
		matches = append(matches, own...)
	}
	// A file's former name counts only if no file has that name now.
	slices.SortStableFunc(matches, func(a, b *match) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, m := range matches {
		if m.record != nil {
			p.claim(m, m.record)
		}
	}
	for _, m := range matches {
		if m.record == nil {
			p.matchText(m)
		}
	}
	return matches, nil
}

func (m *match) rank() int {
	if m.record != nil && m.record.stamp.name() != m.from.name() {
		return 1
	}
	return 0
}

// claim gives an item the lesson of a record, unless another item has it.
func (p *placer) claim(m *match, r *record) {
	m.record, m.stored = r, p.past.present(r.version)
	switch {
	case m.stored == nil:
	case p.claimed[m.stored.Path] != nil:
		m.record, m.stored = nil, nil
	default:
		p.claimed[m.stored.Path] = m
	}
}

func (p *placer) matchSections(f *sourceFile) (matches []*match, err error) {
	if len(f.items) == 0 || f.items[0].core {
		return nil, nil
	}
	unstamped, err := p.unstampedRecords(f, f.id, f.items[0].section != "")
	if err != nil {
		return nil, err
	}
	left := map[string]*record{} // by section
	for _, r := range slices.Concat(p.past.recordsOf(f), unstamped) {
		if r.movedTo == nil && left[r.stamp.section] == nil {
			left[r.stamp.section] = r
		}
	}
	var fresh []*match
	for _, it := range f.items {
		m := &match{item: it, record: left[it.section]}
		delete(left, it.section)
		matches = append(matches, m)
		if m.record == nil && it.section != "" {
			fresh = append(fresh, m)
		}
	}
	for _, r := range left {
		f.left = append(f.left, r)
	}
	slices.SortFunc(f.left, func(a, b *record) int { return a.order - b.order })
	if f.kind != graphFile {
		p.matchRenamed(f, fresh)
	}
	return matches, nil
}

// matchRenamed pairs the new sections of a file with those that have left it: first
// where the body is the same, then where the two would be called duplicates.
func (p *placer) matchRenamed(f *sourceFile, fresh []*match) {
	if len(fresh) == 0 {
		return
	}
	type section struct {
		body  string
		terms words.Set
	}
	read := func(data []byte) section {
		l, err := lesson.Parse("", data)
		if err != nil {
			return section{}
		}
		return section{l.Fingerprint(), words.SetOf(l.Body)}
	}
	type pair struct {
		match    *match
		record   *record
		likeness float64
	}
	var pairs []pair
	var now []section
	for _, r := range f.left {
		if r.stamp.section == "" {
			continue
		}
		data, _ := p.store.Blob(r.Blob) // readStamps has read it
		before := read(data)
		for i, m := range fresh {
			if i == len(now) {
				now = append(now, read(m.data))
			}
			if likeness := before.terms.Overlap(now[i].terms); before.body == now[i].body {
				pairs = append(pairs, pair{m, r, 2})
			} else if likeness >= words.NearlySame {
				pairs = append(pairs, pair{m, r, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, pair := range pairs {
		if at := slices.Index(f.left, pair.record); pair.match.record == nil && at >= 0 {
			pair.match.record, f.left = pair.record, slices.Delete(f.left, at, at+1)
		}
	}
}

// matchText looks for a lesson that says, or once said, exactly what an item says.
func (p *placer) matchText(m *match) {
	for _, v := range p.past.byText()[m.text] {
		stored := p.past.present(v)
		switch {
		case stored == nil && m.record != nil:
		case stored == nil:
			m.record = p.past.asRecord(v, m.section) // deleted, unless another version leads to a lesson
		case p.claimed[stored.Path] != nil && p.claimed[stored.Path].text != m.text:
			// That lesson is about to say something else.
		default:
			m.record, m.stored = p.past.asRecord(v, m.section), stored
			m.isCopy = p.claimed[stored.Path] != nil || !p.takesOver(m)
			if !m.isCopy {
				p.claimed[stored.Path] = m
			}
			return
		}
	}
}

// takesOver reports whether an item that repeats a lesson is that lesson's source from now on.
func (p *placer) takesOver(m *match) bool {
	old, f := m.stored.stamp, m.from
	switch {
	case isUnstampedImport(m.stored.trail.versions[0]) && !p.past.claimed[m.storedID()]:
		return true
	case m.private && !m.stored.Private:
		return false
	case old.project == "":
		return m.storedID() == m.id
	case f.place == "" || p.past.pooled && f.project != old.project || old.text != m.text:
		return false
	case old.name() == f.name():
		return old.owner != ""
	}
	return !p.projectNames()[old.name()] // the file has been moved
}

// listProject returns the names that stamps would give the project's files.
func (p *placer) listProject() map[string]bool {
	names := map[string]bool{}
	files, _ := p.project.Files(p.ctx) // at worst a copy is taken for a move
	for _, file := range files {
		if isNoteName(file) && has(p.project.Root, file) {
			names[digest(file)] = true
		}
	}
	return names
}
