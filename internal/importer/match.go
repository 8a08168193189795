package importer

import (
	"cmp"
	"slices"
	"sync"

	"gitmem/internal/importer/watch"
	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
)

// A matcher gives each item the record of the lesson that it became before.
type matcher struct {
	*importer
	claimed map[*storedLesson]*item
	// projectNames gives the names that stamps would give the project's files.
	projectNames func() map[string]bool
}

// match returns all items. It finds the lesson of each by the source and section that the
// lesson names, else among the lessons whose sections have left the file, else by its exact text.
func (im *importer) match() (items []*item) {
	m := &matcher{im, map[*storedLesson]*item{}, sync.OnceValue(im.listProject)}
	for _, f := range im.files {
		m.matchSections(f)
		items = append(items, f.items...)
	}
	// A file's former name counts only if no file has that name now.
	for _, byFormerName := range []bool{false, true} {
		for _, it := range items {
			if it.record != nil && byFormerName == (it.record.stamp.name() != it.file.stamp.name()) {
				m.claim(it)
			}
		}
	}
	for _, it := range items {
		if it.record == nil {
			m.matchText(it)
		}
	}
	for _, f := range im.files {
		f.left = slices.DeleteFunc(f.left, func(r *record) bool { return m.claimed[r.lesson] != nil })
	}
	return items
}

// claim lets an item keep its record, unless another item has that lesson.
func (m *matcher) claim(it *item) {
	if l := it.record.lesson; m.claimed[l] != nil {
		it.record = nil
	} else {
		m.claimed[l] = it
	}
}

func (m *matcher) matchSections(f *file) {
	if len(f.items) == 0 {
		return
	}
	left := map[string]*record{} // by section
	records := m.history.recordsOf(f)
	for _, r := range records {
		if !r.replaced && left[r.stamp.section] == nil {
			left[r.stamp.section] = r
		}
	}
	var fresh []*item
	for _, it := range f.items {
		it.record = left[it.section]
		delete(left, it.section)
		if it.record == nil && it.section != "" {
			fresh = append(fresh, it)
		}
	}
	for _, r := range slices.Backward(records) {
		if left[r.stamp.section] == r {
			f.left = append(f.left, r)
		}
	}
	if f.format == &memoryGraph {
		f.left = nil // an entity is known by its name alone, and one that has gone is not reported
	} else if len(fresh) > 0 {
		m.matchRenamed(f, fresh)
	}
}

// matchRenamed pairs the new sections of a file with those that have left it: first
// where the body is the same, then where the two would be called duplicates.
func (m *matcher) matchRenamed(f *file, fresh []*item) {
	type body struct {
		fingerprint string
		words       words.Set
	}
	read := func(data []byte) body {
		l, err := lesson.Parse("", data)
		if err != nil {
			return body{}
		}
		return body{l.Fingerprint(), words.SetOf(l.Body)}
	}
	before := map[*record]body{}
	for _, r := range f.left {
		if r.stamp.section != "" {
			before[r] = read(m.history.read(r.version))
		}
	}
	type pair struct {
		item     *item
		record   *record
		likeness float64
	}
	var pairs []pair
	for i := 0; i < len(fresh) && len(before) > 0; i++ {
		now := read(fresh[i].data)
		for _, r := range f.left {
			if was, isSection := before[r]; isSection && was.fingerprint == now.fingerprint {
				pairs = append(pairs, pair{fresh[i], r, 2})
			} else if likeness := was.words.Overlap(now.words).OfBoth(); isSection && likeness >= words.NearlySame {
				pairs = append(pairs, pair{fresh[i], r, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, pair := range pairs {
		if at := slices.Index(f.left, pair.record); pair.item.record == nil && at >= 0 {
			pair.item.record, f.left = pair.record, slices.Delete(f.left, at, at+1)
		}
	}
}

// matchText looks for a lesson that says, or was imported saying, exactly what an item says.
func (m *matcher) matchText(it *item) {
	for _, l := range m.history.byText()[it.text] {
		other := m.claimed[l]
		if l.now != nil && other != nil && other.text != it.text {
			continue // that lesson is about to say something else
		}
		it.record = &record{version: &version{stamp: stamp{section: it.section, text: it.text}}, lesson: l}
		if l.now == nil {
			continue // it was deleted, unless another lesson says the same
		}
		if it.isCopy = other != nil || !m.takesOver(it, l); !it.isCopy {
			m.claimed[l] = it
		}
		return
	}
}

// takesOver reports whether an item that repeats a lesson is that lesson's source from now on.
func (m *matcher) takesOver(it *item, l *storedLesson) bool {
	was, f := l.now.stamp, it.file
	switch {
	case it.isPrivate() && !l.now.Private:
		return false
	case was.project == "": // it has no source, or one outside the project
		return l.id() == it.id
	case f.place == "" || m.history.pooled && f.stamp.project != was.project || was.text != it.text:
		return false
	case was.name() == f.stamp.name(): // someone else's copy of a file that is not committed
		return was.owner != ""
	}
	return !m.projectNames()[was.name()] // the file has been moved
}

func (im *importer) listProject() map[string]bool {
	names := map[string]bool{}
	files, _ := im.project.Files(im.ctx) // at worst a copy is taken for a move
	for _, file := range files {
		if watch.IsNoteName(file) && has(im.project.Root, file) {
			names[digest(file)] = true
		}
	}
	return names
}
