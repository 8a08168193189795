package recall

import (
	"hash/adler32"
	"strconv"

	"gitmem/internal/markdown"
	"gitmem/internal/memory"
)

// A Part is the section of a long lesson that matched.
type Part struct {
	markdown.Section
	// Alone is set if the note is about this section and not the lesson, as with
	// one entry of a file of many. Each such section is shown once.
	Alone bool
}

// name returns the section's heading, or "" if there is no Part.
func (p *Part) name() string {
	if p == nil {
		return ""
	}
	return p.Heading
}

// sectionKey names a section by its text, since an entry that is added at the
// top of the file would change its number.
func sectionKey(item *memory.Item, s markdown.Section) string {
	return item.Key() + "#" + strconv.FormatUint(uint64(adler32.Checksum([]byte(s.Text))), 36)
}

// wholeKey records that a context has been given all of a lesson's text.
func wholeKey(item *memory.Item) string { return item.Key() + "#" }

// bySection turns a note on a long lesson into notes on the sections that matched.
func (d *decider) bySection(note Note) []Note {
	item := note.Lesson
	alone := item.BySection && !d.seen.Shown[wholeKey(item)]
	if len(item.Sections) == 0 || !alone && (note.Brief || d.seen.Shown[item.Key()]) {
		return []Note{note}
	}
	detail, err := d.lib.Load(*item)
	if err != nil {
		d.fail(err)
		return []Note{note}
	}
	sections := markdown.Sections(detail.Body)
	var notes []Note
	for _, number := range item.Sections {
		if number < len(sections) && (alone || len(notes) == 0) {
			note.Part = &Part{Section: sections[number], Alone: alone}
			notes = append(notes, note)
		}
	}
	return notes
}
