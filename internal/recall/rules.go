package recall

import (
	"errors"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

// A Hit is the firing of a rule, with its cause.
type Hit struct {
	rules.Firing
	Trigger rules.Kind `json:"trigger"`
	Path    string     `json:"path,omitempty"` // for read and edit
	Change  int        `json:"-"`              // for an edit, its index in [Call.Changes]
}

// SameAction reports whether two hits come from one action of one rule.
func (h Hit) SameAction(other Hit) bool {
	return h.File == other.File && h.Line == other.Line && h.Rule == other.Rule &&
		h.Action == other.Action && h.Text == other.Text && slices.Equal(h.Lessons, other.Lessons)
}

// rulesOnText returns the notes of the rules that match a prompt or an error.
func (d *decider) rulesOnText(trigger rules.Kind, text string) []Note {
	return d.rulesOn([]*rules.Subject{rules.About(trigger, text)})
}

// rulesOnPaths returns the notes of the rules that match any of these paths.
func (d *decider) rulesOnPaths(trigger rules.Kind, paths []string) []Note {
	var hits []Hit
	for _, path := range paths {
		hits = append(hits, d.match(rules.About(trigger, path), Hit{Trigger: trigger, Path: path})...)
	}
	return d.notesOf(hits)
}

// match returns the firings on a subject, each with the cause that is given.
func (d *decider) match(subject *rules.Subject, cause Hit) (hits []Hit) {
	subject = withPast(subject, d.Progress, d.event.Earlier)
	for _, cause.Firing = range d.rules.Match(subject) {
		if d.event.Moment == AtPrompt {
			cause.Action = rules.Show // naming a file is not yet touching it
		}
		hits = append(hits, cause)
	}
	d.Hits = append(d.Hits, hits...)
	if d.event.Explain {
		for _, cause.Firing = range d.rules.Excepted(subject) {
			d.Excepted = append(d.Excepted, cause)
		}
	}
	return hits
}

// notesOf gives each action its notes once, however many files set it off.
func (d *decider) notesOf(hits []Hit) (notes []Note) {
	for len(hits) > 0 {
		first := hits[0]
		var files []string
		for _, hit := range hits {
			if hit.Path != "" && first.SameAction(hit) {
				files = append(files, hit.Path)
			}
		}
		notes = append(notes, d.notesOfAction(first, textutil.Unique(files))...)
		hits = slices.DeleteFunc(hits, first.SameAction)
	}
	return notes
}

// notesOfAction returns a rule's text and lessons. The rule holds even when a
// lesson that it names cannot be had.
func (d *decider) notesOfAction(hit Hit, files []string) []Note {
	messages := templates.MessagesFor(&d.rules.Settings)
	base := Note{
		Action: hit.Action, Rule: hit.Rule, Files: files, ByEdit: hit.Trigger == rules.Edit,
		Why: "rule " + rules.Quote(hit.Rule) + " matches " + hit.Pattern,
	}
	texts := []string{hit.Text}
	var lessons []Note
	for _, ref := range hit.Lessons {
		item, shown := d.lessonOfRule(ref)
		if shown {
			note := base
			note.Lesson = &item
			note.Whole = hit.Action != rules.Show
			lessons = append(lessons, note)
		} else if hit.Action != rules.Show && item.ID == "" {
			texts = append(texts, messages.Text("notes.missing", "id", ref))
		} else if hit.Action == rules.Deny && !item.Sensitive {
			texts = append(texts, messages.Text("notes.closed", "id", item.ID, "description", item.Description))
		}
	}
	if hit.Action == rules.Deny && hit.Text == "" && len(lessons) == 0 {
		texts[0] = messages.Text("notes.forbids", "pattern", hit.Pattern)
	}
	base.Heading = messages.Text("notes.rule", "rule", hit.Rule)
	base.Text = strings.TrimSpace(strings.Join(texts, "\n"))
	if base.Text == "" && hit.Action != rules.Deny {
		return lessons
	}
	return append([]Note{base}, lessons...)
}

// lessonOfRule returns the lesson that a rule names, or the one that has replaced it, and
// whether a note may show it. The item is empty if there is no such lesson.
func (d *decider) lessonOfRule(ref string) (item memory.Item, shown bool) {
	item, err := d.lib.Find(d.ctx, ref, memory.View{})
	if err == nil {
		item, shown, err = d.lib.Successor(d.ctx, item)
	}
	if !errors.Is(err, memory.ErrNotFound) {
		d.fail(err)
	}
	return item, shown && !item.Sensitive || d.event.AnyLesson && item.ID != ""
}

// rulesOnChanges returns the notes of the rules that match any of the call's changes.
func (d *decider) rulesOnChanges() []Note {
	var hits []Hit
	for i, change := range d.changeSubjects(d.event.changes()) {
		hits = append(hits, d.match(change, Hit{Trigger: rules.Edit, Path: change.Path(), Change: i})...)
	}
	return d.notesOf(hits)
}

// rulesOn returns the notes of the rules that match any of some subjects.
func (d *decider) rulesOn(subjects []*rules.Subject) []Note {
	var hits []Hit
	for _, s := range subjects {
		hits = append(hits, d.match(s, Hit{Trigger: s.Kind(), Path: s.Path()})...)
	}
	return d.notesOf(hits)
}
