package recall

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

// A Hit is the firing of a rule, with its cause.
type Hit struct {
	rules.Firing
	Trigger rules.Trigger `json:"trigger"`
	Path    string        `json:"path,omitempty"` // for read and edit
	Change  int           `json:"-"`              // for an edit, its index in [Call.Changes]
}

// SameAction reports whether two hits come from one action of one rule.
func (h Hit) SameAction(other Hit) bool {
	return h.File == other.File && h.Line == other.Line && h.Rule == other.Rule &&
		h.Action == other.Action && h.Text == other.Text && slices.Equal(h.Lessons, other.Lessons)
}

// rulesOnText returns the notes of the rules that match a prompt, an error, a
// command line or a tool's name.
func (d *decider) rulesOnText(trigger rules.Trigger, subjects ...string) []Note {
	return d.notesOf(d.match(trigger, "", subjects))
}

// rulesOnPaths returns the notes of the rules that match any of these paths.
func (d *decider) rulesOnPaths(trigger rules.Trigger, paths []string) []Note {
	var hits []Hit
	for _, path := range paths {
		hits = append(hits, d.match(trigger, path, []string{path})...)
	}
	return d.notesOf(hits)
}

func (d *decider) match(trigger rules.Trigger, path string, subjects []string) (hits []Hit) {
	var firings []rules.Firing
	if trigger == rules.Command {
		firings = d.rules.MatchCommands(d.event.Effects.Subjects)
	} else {
		firings = d.rules.Match(trigger, subjects...)
	}
	for _, firing := range firings {
		if d.event.Moment == AtPrompt {
			firing.Action = rules.Show // naming a file is not yet touching it
		}
		hits = append(hits, Hit{Firing: firing, Trigger: trigger, Path: path})
	}
	d.Hits = append(d.Hits, hits...)
	if d.event.Explain {
		for _, subject := range subjects {
			for _, firing := range d.rules.Excepted(trigger, subject) {
				d.Excepted = append(d.Excepted, Hit{Firing: firing, Trigger: trigger, Path: path})
			}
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
		item, found, err := d.lib.ForRule(d.ctx, ref)
		d.fail(err)
		if found {
			note := base
			note.Lesson = &item
			note.Whole = hit.Action != rules.Show
			lessons = append(lessons, note)
		} else if hit.Action != rules.Show && item.ID == "" {
			texts = append(texts, messages.Text("notes.missing", "id", ref))
		}
	}
	base.Heading = messages.Text("notes.rule", "rule", hit.Rule)
	base.Text = strings.TrimSpace(strings.Join(texts, "\n"))
	if base.Text == "" && hit.Action != rules.Deny {
		return lessons
	}
	return append([]Note{base}, lessons...)
}

// rulesOnChanges returns the notes of the rules that match any of the call's changes.
func (d *decider) rulesOnChanges() []Note {
	var hits []Hit
	for i, change := range d.event.changes() {
		for _, firing := range d.rules.MatchChanges(change) {
			hits = append(hits, Hit{Firing: firing, Trigger: rules.Edit, Path: change.Path, Change: i})
		}
		if d.event.Explain {
			for _, firing := range d.rules.ExceptedChange(change) {
				d.Excepted = append(d.Excepted, Hit{Firing: firing, Trigger: rules.Edit, Path: change.Path, Change: i})
			}
		}
	}
	d.Hits = append(d.Hits, hits...)
	return d.notesOf(hits)
}

// rulesOnCall returns the notes of the rules about the call's tool and its command.
func (d *decider) rulesOnCall() (notes []Note) {
	if d.event.Tool != "" {
		notes = d.rulesOnText(rules.Tool, d.event.Tool, cmp.Or(d.event.MCPTool, d.event.Tool))
	}
	if d.event.Command != "" {
		notes = append(notes, d.rulesOnText(rules.Command, d.event.Command)...)
	}
	return notes
}
