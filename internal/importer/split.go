package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// An entry is a section of a file that makes sense as a lesson by itself.
type entry struct{ title, body string }

// entriesOf cuts a body into its entries. A part such as "Problem" or "Fix"
// stays with the entry above it, and a heading that only groups entries is
// looked through.
func entriesOf(body string) []entry {
	var entries []entry
	for _, s := range markdown.Sections(body) {
		if lesson.IsLabel(s.Heading) && len(s.Parents) > 0 {
			parent := s.Parents[len(s.Parents)-1]
			if len(entries) == 0 || entries[len(entries)-1].title != parent && len(s.Parents) > 1 {
				entries = append(entries, entry{title: parent})
			}
			last := &entries[len(entries)-1]
			last.body = strings.TrimSpace(last.body + "\n\n" + s.Text)
			continue
		}
		text := s.Body()
		if strings.HasPrefix(text, "#") && len(text) < len(strings.TrimSpace(s.Text)) {
			if inner := markdown.Sections(text); len(inner) > 0 && !slices.ContainsFunc(inner, func(s markdown.Section) bool { return lesson.IsLabel(s.Heading) }) {
				entries = append(entries, entriesOf(text)...)
				continue
			}
		}
		entries = append(entries, entry{s.Heading, text})
	}
	return entries
}

// split returns a lesson for each entry of an item, or nil if it has fewer than least.
// Each keeps the file's header, and so its paths.
func split(it item, l *lesson.Lesson, least int) ([]item, error) {
	entries := entriesOf(l.Body)
	if len(entries) < least {
		return nil, nil
	}
	header, err := lesson.Update(it.data, lesson.Set("description", "entry"), lesson.Delete("name"), lesson.Delete("title"))
	if err == nil {
		header, err = lesson.SetBody(header, "")
	}
	if err != nil {
		return nil, err
	}
	uses := map[string]int{}
	for _, e := range entries {
		uses[lesson.Slug(e.title)]++
	}
	var parts []item
	taken := map[string]bool{}
	for _, e := range entries {
		description := e.title
		// Such a title does not tell entries apart, and their order may change.
		if uses[lesson.Slug(e.title)] > 1 || lesson.IsLabel(e.title) || !strings.ContainsFunc(e.title, unicode.IsLetter) {
			if opening, err := lesson.Parse(it.id, []byte("\n---\n---\n"+e.body)); err == nil {
				description = strings.TrimPrefix(strings.TrimRight(e.title, ": ")+": "+opening.Description, ": ")
			}
		}
		slug := lesson.Slug(description)
		for n := 2; taken[slug] || lesson.IsIndexFile(slug+".md"); n++ {
			slug = textutil.Numbered(lesson.Slug(description), n)
		}
		taken[slug] = true
		data, err := lesson.Update(header, lesson.Set("description", textutil.Shorten(description, 200)))
		if err == nil {
			data, err = lesson.SetBody(data, cmp.Or(strings.TrimSpace(strings.TrimSuffix(e.body, "\n---")), e.title))
		}
		if err != nil {
			return nil, err
		}
		part := it
		part.id, part.section, part.data, part.origin = it.id+"/"+slug, slug, data, nil
		parts = append(parts, part)
	}
	return parts, nil
}

// wasSplit reports whether an earlier import split a file, so that it stays so.
func (r *reader) wasSplit(f *sourceFile) bool {
	return r.ledger.Split[f.path] ||
		slices.ContainsFunc(r.past.recordsOf(f), func(r *record) bool { return r.stamp.section != "" })
}

// areStored reports whether the store has the sections of a file that it does not
// know by name: the file has been moved, or was split before lessons named their source.
func (r *reader) areStored(f *sourceFile, parts []item) bool {
	stored := 0
	for _, part := range parts {
		if f.committed != "" && r.past.byFolder[f.id+"/"][part.section] != nil {
			return true
		}
		if len(r.past.byText()[textDigest(part.data)]) > 0 {
			stored++
		}
	}
	return 2*stored > len(parts)
}

// settleSplit removes the lesson that a file was before it was split, unless it
// has been edited, and names the lessons whose sections have left the file.
func (p *placer) settleSplit(f *sourceFile) error {
	if f.kind == graphFile || p.behind[f] {
		return nil
	}
	file := p.name(f.path)
	for _, r := range f.left {
		stored := p.past.present(r.version)
		if stored == nil || p.claimed[stored.Path] != nil {
			continue
		}
		id, _ := store.LessonID(stored.Path)
		m := &match{item: item{from: f, file: file, private: f.private != ""}, record: r, stored: stored}
		private, err := p.staysOrTurnsPrivate(m)
		switch {
		case err != nil:
		case r.stamp.section != "":
			p.report.note("%s no longer has the section that became %s; retire that lesson if it no longer holds",
				file, id)
			err = p.keepAsItIs(m, private)
		case p.past.text(stored) != r.stamp.text || p.lostPart(file) || m.private && !private:
			p.report.note("%s, the whole of %s, stays beside its sections, since they cannot take its place", id, file)
			err = p.keepAsItIs(m, private)
		default:
			p.report.note("%s is replaced by the sections of %s", id, file)
			if p.tx != nil {
				err = p.tx.Remove(stored.Path)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *placer) lostPart(file string) bool {
	return slices.ContainsFunc(p.report.Skipped, func(s Skip) bool { return s.File == file && s.Reason == Unreadable })
}
