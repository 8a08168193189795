package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/text/shorten"
	"gitmem/store"
)

// An entry is a section of a file that makes sense as a lesson by itself.
type entry struct{ title, body string }

// entriesOf cuts a body into its entries. A part such as "Problem" or "Fix"
// stays with the entry above it, and a heading that only groups entries is
// looked through.
func entriesOf(body string) []entry {
	var entries []entry
	for _, s := range lesson.Sections(body) {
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
			if inner := lesson.Sections(text); len(inner) > 0 && !slices.ContainsFunc(inner, func(s lesson.Section) bool { return lesson.IsLabel(s.Heading) }) {
				entries = append(entries, entriesOf(text)...)
				continue
			}
		}
		entries = append(entries, entry{s.Heading, text})
	}
	return entries
}

// split returns a lesson for each entry of an item, or nil if it has only one.
// Each keeps the file's header, and so its paths.
func split(it item, l *lesson.Lesson) ([]item, error) {
	entries := entriesOf(l.Body)
	if len(entries) < 2 {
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
			slug = fmt.Sprintf("%s-%d", lesson.Slug(description), n)
		}
		taken[slug] = true
		data, err := lesson.Update(header, lesson.Set("description", shorten.Line(description, 200)))
		if err == nil {
			data, err = lesson.SetBody(data, cmp.Or(strings.TrimSpace(strings.TrimSuffix(e.body, "\n---")), e.title))
		}
		if err != nil {
			return nil, err
		}
		part := it
		part.private = it.private || l.Private // its folder or a TOML header may have said so
		part.id, part.origin, part.data, part.partOf = it.id+"/"+slug, it.origin+"#"+slug, data, it.origin
		parts = append(parts, part)
	}
	return parts, nil
}

// settleSplit removes the lesson that a file was before it was split, unless it
// has been edited, and names the lessons whose sections have left the file.
func (p *placer) settleSplit(items []item) error {
	files, present := map[string]string{}, map[string]bool{}
	for _, it := range items {
		if it.partOf != "" {
			files[it.partOf] = it.file
			present[it.origin] = true
			p.ledger.Split[it.partOf] = true
		}
	}
	for origin, r := range p.ledger.Lessons {
		stored, exists := p.current[store.LessonPath(r.ID)]
		whole := origin[:max(0, strings.LastIndexByte(origin, '#'))]
		switch {
		case !exists:
		case files[whole] != "" && !present[origin]:
			p.report.note("%s no longer has the section that became %s; retire that lesson if it no longer holds", files[whole], r.ID)
		case files[origin] == "":
		case stored.Blob != cmp.Or(r.Base, r.Source) || p.lostPart(files[origin]):
			p.report.note("%s, the whole of %s, stays beside its sections, since it says more than they do", r.ID, files[origin])
		default:
			p.report.note("%s is replaced by the sections of %s", r.ID, files[origin])
			delete(p.ledger.Lessons, origin)
			if p.tx != nil {
				if err := p.tx.Remove(stored.Path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *placer) lostPart(file string) bool {
	return slices.ContainsFunc(p.report.Skipped, func(s Skip) bool { return s.File == file && s.Reason == Unreadable })
}
