package importer

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"gitmem/internal/importer/section"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/secret"
)

// An item is a lesson on its way in.
type item struct {
	id         string
	file       *file
	section    string // which part of that file it is; empty for the whole
	data       []byte
	text       string   // the digest of data
	learnedIn  []string // the origin_files that it gets if it is new
	private    bool     // by itself, as a graph's people are
	supersedes bool     // has either key of a supersession

	// From match.
	record *record // nil if it is new
	isCopy bool    // it only repeats a lesson that has another source, or none
}

func (it *item) isPrivate() bool { return it.private || it.file.private != "" }

// A conversion is what one version of a file gives.
type conversion struct {
	file     *file
	format   *format // for the report
	items    []*item
	rules    []hookifyRule
	skipped  []Skip
	warnings []lesson.Problem

	note       *lesson.Lesson // nil unless the one item is a note, which may be split
	oneSubject bool           // the note has a title of its own, or is a decision record
	leftWhole  bool           // for that reason, though a split was asked for
	entries    int            // how many it has, if a split is worth offering
	pinned     int            // characters of always-on rules
}

// convertAll converts the files on every core, and reports on them in order.
func (im *importer) convertAll() error {
	all, done := make([]*conversion, len(im.files)), atomic.Int64{}
	progress := func(done int64) {
		if im.opts.Progress != nil {
			im.opts.Progress(done, int64(len(all)))
		}
	}
	local.InParts(len(all), func(from, to int) {
		for i := from; i < to && im.ctx.Err() == nil; i++ {
			all[i] = im.convert(im.files[i], im.files[i].data)
			im.splitIfDue(all[i])
			if count := done.Add(1); from == 0 {
				progress(count - 1)
			}
		}
	})
	progress(int64(len(all)))
	if err := im.ctx.Err(); err != nil {
		return err
	}
	pinned := 0
	var journals []string
	for _, c := range all {
		c.file.items, c.file.isCore = c.items, c.file.hasCoreName() && c.skipped == nil
		if c.items != nil || c.rules != nil || c.file.isCore {
			im.report.found(c.format)
		}
		if c.leftWhole {
			im.report.note("notes with a title of their own and decision records were left whole; " +
				"name such a file to split it")
		}
		if c.entries > 0 {
			journals = append(journals, fmt.Sprintf("%s (%d)", c.file.name, c.entries))
		}
		pinned += c.pinned
		im.rules = append(im.rules, c.rules...)
		im.report.Skipped = append(im.report.Skipped, c.skipped...)
		im.report.Warnings = append(im.report.Warnings, c.warnings...)
	}
	if journals != nil {
		const named = 8
		if len(journals) > named {
			journals = append(journals[:named], fmt.Sprintf("and %d more", len(journals)-named))
		}
		im.report.note("these files hold many entries, and `gitmem import FILE --split` makes a lesson of each: %s",
			strings.Join(journals, ", "))
	}
	if room := im.memory.Rules().Settings.Recall.Budget / 2; room > 0 && pinned > room {
		im.report.note("the always-on rules hold %d characters, and a session start has room for about %d; "+
			"keep the originals, and give `paths` to those that need not load every time", pinned, room)
	}
	return nil
}

// convert returns what a file gives, unsplit, if it holds data.
func (im *importer) convert(f *file, data []byte) *conversion {
	c := &conversion{file: f, format: f.folder.format}
	switch {
	case f.hasCoreName():
		if _, err := lesson.Decode(data); c.check(err) {
			c.hasNoSecret(data)
		}
	case f.format.convert != nil:
		c.format = f.format
		f.format.convert(c, data)
	default:
		var importedFrom []string
		if rel, inside := im.inProject(f.path); inside && f.tool.format != nil {
			importedFrom = append([]string{rel}, f.copies...)
		}
		c.addNote(section.Without(data), importedFrom)
	}
	return c
}

// addNote says in gitmem's keys what a file means to the tool that it was written for.
func (c *conversion) addNote(data []byte, importedFrom []string) {
	f, rule := c.file, c.file.tool
	l, err := lesson.Parse(f.id, data)
	if !c.check(err) || !c.hasNoSecret(data) {
		return
	}
	if rule.format == &instructionFiles && onlyPoints(l.Body) {
		c.skip(Pointer, "")
		return
	}
	if f.format == &cursorRules {
		rule.format = cmp.Or(rule.format, f.format)
	}
	header := lesson.ReadHeader(data)
	changes := rule.read(header, l)
	if importedFrom != nil {
		changes = append(changes, lesson.SetList("imported_from", importedFrom))
	}
	if rule.off {
		c.skip(NoEquivalent, "is switched off, and so is kept as a retired lesson")
	}
	for _, lost := range rule.lost {
		c.skip(NoEquivalent, "imported without "+lost)
	}
	it := &item{id: f.id, file: f}
	c.oneSubject = header.Has("title") || header.Has("description")
	switch {
	case rule.format != nil:
		c.format = rule.format
		if rule.alwaysOn {
			c.pinned = utf8.RuneCountInString(l.Body)
		}
	case isDecisionRecord(path.Join(filepath.Base(f.folder.dir), f.rel)):
		changes, c.oneSubject = append(changes, decisionChanges(l)...), true
	}
	if rule.format == nil && cue.TakesOriginFiles(l) {
		it.learnedIn = f.learnedIn
	}
	if c.format == &autoMemory && l.Trigger != "" && l.Confidence > 0 {
		c.format = &memoryAgent
	}
	for _, warning := range l.Warnings {
		warning.File = f.name
		c.warnings = append(c.warnings, warning)
	}
	if changes != nil {
		data, err = lesson.Update(data, changes...)
	}
	if c.check(err) && c.fill(it, data) {
		c.items, c.note = []*item{it}, l
	}
}

// fill gives an item its text. It checks the lesson as the store will, so that a dry run says the same.
func (c *conversion) fill(it *item, data []byte) bool {
	l, err := lesson.ParseKeys(it.id, data)
	if !c.check(err) || !c.check(lesson.CheckID(it.id)) {
		return false
	}
	it.data, it.text = data, textDigest(data)
	it.private, it.supersedes = l.Private, len(l.Supersedes)+len(l.SupersededBy) > 0
	return true
}

func (c *conversion) skip(reason Reason, cause string) {
	c.skipped = append(c.skipped, Skip{File: c.file.name, Reason: reason, Cause: cause})
}

// check reports an error as a skip, and returns whether there was none.
func (c *conversion) check(err error) bool {
	if err != nil {
		c.skipped = append(c.skipped, unreadable(c.file.name, err))
	}
	return err == nil
}

// hasNoSecret reports a secret as a skip, and returns whether there was none.
func (c *conversion) hasNoSecret(data []byte) bool {
	text, _ := lesson.Decode(data)
	found := secret.Find(text)
	if found != nil {
		c.skipped = append(c.skipped, Skip{c.file.name, found[0].Line, Secret, fmt.Sprintf(
			"looks like a secret (%s); remove it, or add %q to that line if it is none",
			found[0].Kind, secret.AllowMarker)})
	}
	return found == nil
}
