package recall

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/index"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// This file chooses what a context starts with: the pinned lessons, and a list of one line a lesson.

const (
	// listSize is the most characters of the list. It is filled only to guessedSize with lessons
	// that are guessed to be of use, since every context pays for them.
	listSize, guessedSize = 2000, 1400
	// maxGist is the most characters of a description in the list.
	maxGist = 90
	// maxLines is more lessons than the list can hold, however short their lines.
	maxLines = 60
	// maxForWork is the most lessons that are listed for the work in progress.
	maxForWork = 3
)

func (d *decider) decideStart() {
	pinned := d.lessons((*index.Index).Pinned)
	for i := range pinned {
		d.Matched = append(d.Matched, Note{Lesson: &pinned[i], Whole: true, Why: "it is pinned"})
	}
	d.show(d.Matched)
	// What a resumed context has seen still takes its room, or each start would list the next lessons.
	d.show(slices.DeleteFunc(d.startList(), func(n Note) bool { return d.seen.Shown[n.Lesson.Key()] }))
}

// startList returns as many as fit of the lessons that say "always", those on the work in progress,
// and those on how to work. If all of the memory's lessons fit, it returns them all.
func (d *decider) startList() []Note {
	limit := maxLines + len(d.event.Core) // those that the core lists take no room
	ranked := d.lessons(func(ix *index.Index) []index.Entry { return ix.ForStart(limit) })
	always := slices.DeleteFunc(d.listed(ranked, "its when has always"), func(n Note) bool { return !n.Lesson.Always() })
	forWork := d.listed(d.forWork(), "it may bear on the work in progress")
	list := merge(always, forWork[:min(len(forWork), maxForWork)], d.listed(ranked, "it says how to work"))
	if d.lib.Size(d.ctx) <= limit {
		all := merge(list, d.listed(d.lessons((*index.Index).Entries), "the memory is small"))
		// A line that is cut short may lose half of a rule, so a short list has longer lines.
		roomy := slices.Clone(all)
		for i := range roomy {
			roomy[i].roomy = true
		}
		switch len(all) {
		case countFitting(roomy, guessedSize):
			return roomy
		case countFitting(all, listSize):
			return all
		}
	}
	return list[:max(countFitting(always, listSize), countFitting(list, guessedSize))]
}

// listed returns the list's notes for those lessons that the context does not get in another way.
func (d *decider) listed(items []memory.Item, why string) (notes []Note) {
	for i, item := range items {
		inCore := d.lib.Owns(item) && d.event.Core.Lists(item)
		isLoaded := d.event.Loads != nil && d.event.Loads(item)
		if !item.Pinned && !item.Never() && !inCore && !isLoaded {
			notes = append(notes, Note{Lesson: &items[i], Listed: true, Brief: true, Why: why})
		}
	}
	return notes
}

// countFitting returns how many of the first notes have lines that fit in so many characters.
func countFitting(notes []Note, room int) int {
	size := 0
	for i, note := range notes {
		size += utf8.RuneCountInString("- " + note.Lesson.Key() + ": " + gist(note) + "\n")
		if size > room {
			return i
		}
	}
	return len(notes)
}

// gist shortens a description for the list, at the end of a clause if it can.
// A lesson that says "always" has only this line, so it gets more room.
func gist(n Note) string {
	limit := maxGist
	if n.roomy || n.Lesson.Always() {
		limit = maxBrief
	}
	short := textutil.Shorten(n.Lesson.Description, limit)
	if !strings.HasSuffix(short, "…") {
		return short
	}
	for _, separator := range [...]string{". ", "; ", " — ", " -- ", " "} {
		if end := strings.LastIndex(short, separator); end > len(short)/2 {
			return short[:end] + "…"
		}
	}
	return short
}

// forWork returns the lessons that a read of the files in hand would show, and
// those that match the work's subject confidently.
func (d *decider) forWork() []memory.Item {
	files, subject := d.event.Touched, d.event.Subject
	if len(files) == 0 && subject == "" {
		return nil
	}
	work := decider{ctx: d.ctx, lib: d.lib, rules: d.rules, event: Event{Call: Call{Read: files}}}
	notes := merge(
		work.rulesOnPaths(rules.Read, files), work.forReads(files),
		work.forCues(nil), work.forWords(subject, files),
	)
	d.fail(work.err)
	return Page{Shown: notes}.Lessons()
}
