package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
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
			isPart := func(s markdown.Section) bool { return lesson.IsLabel(s.Heading) }
			if inner := markdown.Sections(text); len(inner) > 0 && !slices.ContainsFunc(inner, isPart) {
				entries = append(entries, entriesOf(text)...)
				continue
			}
		}
		entries = append(entries, entry{s.Heading, text})
	}
	return entries
}

// sections returns a lesson for each entry of a note, or nil if it has fewer than least.
// Each keeps the file's header, and so its paths.
func (c *conversion) sections(least int) (sections []*item) {
	if c.note == nil {
		return nil
	}
	whole, entries := c.items[0], entriesOf(c.note.Body)
	if len(entries) < least {
		return nil
	}
	header, err := lesson.Update(whole.data,
		lesson.Set("description", "entry"), lesson.Delete("name"), lesson.Delete("title"))
	if err == nil {
		header, err = lesson.SetBody(header, "")
	}
	if !c.check(err) {
		return nil
	}
	uses, taken := map[string]int{}, map[string]bool{}
	for _, e := range entries {
		uses[lesson.Slug(e.title)]++
	}
	for _, e := range entries {
		description := e.title
		// Such a title does not tell entries apart, and their order may change.
		hasWords := strings.ContainsFunc(e.title, unicode.IsLetter)
		if uses[lesson.Slug(e.title)] > 1 || lesson.IsLabel(e.title) || !hasWords {
			opening := lesson.Opening(whole.id, e.body)
			description = strings.TrimPrefix(strings.TrimRight(e.title, ": ")+": "+opening, ": ")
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
		if it := (&item{id: whole.id + "/" + slug, file: c.file, section: slug}); c.check(err) && c.fill(it, data) {
			sections = append(sections, it)
		}
	}
	return sections
}

// splitIfDue replaces a note by its sections, if that is asked for or was done before.
func (im *importer) splitIfDue(c *conversion) {
	if c.note == nil {
		return
	}
	f, records := c.file, im.history.recordsOf(c.file)
	var sections []*item
	switch {
	case im.state.Split[f.path], slices.ContainsFunc(records, func(r *record) bool { return r.stamp.section != "" }):
		sections = c.sections(1)
	case im.opts.Split && (f.alone || !c.oneSubject):
		sections = c.sections(2)
	case len(records) == 0 && im.history.hasSections && (f.named || !c.oneSubject):
		// If most of its sections are in the store, it is a split file that has been moved.
		trial := *c
		all, stored := trial.sections(2), 0
		for _, it := range all {
			stored += min(1, len(im.history.byText()[it.text]))
		}
		if 2*stored > len(all) {
			sections = c.sections(2)
		}
	}
	if sections != nil {
		c.items = sections
	} else if len(records) == 0 && !c.oneSubject && f.tool.format == nil {
		c.entries = journalEntries(c.note)
	}
	c.leftWhole = im.opts.Split && sections == nil && c.oneSubject && !f.alone
}

// journalEntries returns how many entries a note has, or zero if its sections are parts of one subject.
func journalEntries(l *lesson.Lesson) int {
	entries := entriesOf(l.Body)
	dated := len(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !hasDate(e.title) }))
	isCollection := hasWordOf(path.Base(l.ID)+" "+l.Title, "lessons learnings gotchas pitfalls errors journal memory")
	if len(entries) > 1 && (l.Entries > 0 || dated > 1 || isCollection && len(entries) > 2) {
		return cmp.Or(l.Entries, len(entries))
	}
	return 0
}
