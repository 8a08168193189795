package recall

import (
	"cmp"
	"slices"

	"gitmem/internal/glob"
	"gitmem/internal/index/cue"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

// This file makes notes of the lessons whose when, paths or commands fire, and gives each its force.

// forTriggers returns the notes of the lessons that some subjects set off, the most pressing first.
func (d *decider) forTriggers(newSubjects func() []*rules.Subject) (notes []Note) {
	fired := d.firings(newSubjects)
	for i, f := range fired {
		fired[i].wide = f.trigger.Kind().IsChange() && d.lib.IsTooWide(f.trigger)
	}
	// If not all fit, a lesson about this very file beats one about every file.
	slices.SortStableFunc(fired, func(a, b firing) int {
		return cmp.Or(a.rank()-b.rank(), b.narrowness()-a.narrowness())
	})
	for _, f := range fired {
		notes = append(notes, d.noteOf(f))
	}
	return notes
}

// forSubject is [decider.forTriggers] for one text.
func (d *decider) forSubject(kind rules.Kind, text string) []Note {
	return d.forTriggers(func() []*rules.Subject { return []*rules.Subject{rules.About(kind, text)} })
}

// forReads returns the notes of lessons for reading project-relative paths.
func (d *decider) forReads(paths []string) []Note {
	return d.forTriggers(func() []*rules.Subject { return readSubjects(paths) })
}

func readSubjects(paths []string) (subjects []*rules.Subject) {
	for _, path := range paths {
		subjects = append(subjects, rules.About(rules.Read, path))
	}
	return subjects
}

// rank puts what the call runs first, then its edits' text, their places, what it reads, and what is too wide.
func (f firing) rank() int {
	switch {
	case f.wide:
		return 4
	case f.kind == rules.Read:
		return 3
	case !f.kind.IsChange():
		return 0
	case showsMistake(f.trigger):
		return 1
	}
	return 2
}

func (f firing) narrowness() int {
	if f.rank() < 2 {
		return 0
	}
	return len(glob.Prefix(f.Pattern))
}

// noteOf is the one place that says how much force a lesson's own trigger has. Only what
// cannot be taken back is paused. An edit can be amended, so it gets a note, unless the lesson has paths.
func (d *decider) noteOf(f firing) Note {
	t := f.trigger
	n := Note{
		Lesson: f.item, Files: textutil.Unique(f.files), Trigger: t, Match: f.Text,
		Cue: keyCue(cue.Kind(t.Key()), f.Pattern), Why: "its " + t.Key() + " include " + rules.Quote(f.Pattern),
	}
	if t.Key() == rules.WhenKey {
		n.Why, n.Evidence = "its when has "+t.Line(), d.evidence(f)
	}
	switch {
	case f.wide:
		n.Brief = true
	case f.kind == rules.Prompt:
		n.Whole = t.Kind() == rules.Step // as the pause would have given it
	case f.kind == rules.Read, f.kind == rules.Error:
	case !f.kind.IsChange(), t.Without() != nil:
		n.Action, n.Whole = rules.Pause, true
	case t.Key() == rules.PathsKey:
		n.Action, n.Whole, n.ByEdit = rules.Pause, true, true
	}
	n.Caught = !f.wide && f.kind != rules.Prompt && showsMistake(t)
	return n
}

// showsMistake reports whether a trigger describes the mistake itself, and not just an occasion for it.
func showsMistake(t *rules.Trigger) bool {
	return t.Adds() || t.Removes() || t.Without() != nil || t.Kind() == rules.Answer
}

// evidence tells the agent what matched a line of when, or is "" where that is plain.
func (d *decider) evidence(f firing) string {
	t, id, text, file := f.trigger, "", f.Text, ""
	if len(f.files) > 0 {
		file = f.files[0]
	}
	switch {
	case f.kind == rules.Read, f.kind == rules.Prompt:
		return ""
	case t.Without() != nil && file != "":
		id, text = "when.owed", t.Without().String()
	case t.Without() != nil:
		id, text = "when.without", t.Without().String()
	case t.Adds():
		id = "when.adds"
	case t.Removes():
		id = "when.removes"
	case file != "":
		id = "when.changes"
	case f.kind == rules.Answer:
		id = "when.answer"
	case t.Kind() == rules.Step:
		id, text = "when.matches", f.Pattern
	default:
		id = "when.matches"
	}
	const longest = 120
	return templates.MessagesFor(&d.rules.Settings).Text(id,
		"text", textutil.Shorten(text, longest), "file", textutil.Shorten(file, 2*longest))
}

func stepsOf(subjects []*rules.Subject) (steps []string) {
	for _, s := range subjects {
		steps = append(steps, s.Steps()...)
	}
	return steps
}

// callSubjects returns all that a call does, each with what else is known to have happened.
// run is what it runs.
func (d *decider) callSubjects(run []*rules.Subject) []*rules.Subject {
	// Edits come first, so that a command in the same line counts as run after them.
	return slices.Concat(d.changeSubjects(d.event.changes()), d.changeSubjects(d.event.Found),
		readSubjects(d.event.Read), run)
}

func (d *decider) changeSubjects(changes []rules.Change) (subjects []*rules.Subject) {
	if d.event.WholeDiff {
		return rules.AboutChanges(changes)
	}
	for _, change := range changes {
		subjects = append(subjects, rules.AboutChange(change))
	}
	return subjects
}

// runSubjects returns the call's tool, and then its command line, if it has them.
func (e Event) runSubjects() (subjects []*rules.Subject) {
	if e.Tool != "" {
		subjects = append(subjects, rules.AboutTool(rules.ToolCall{
			Name: e.Tool, OwnName: e.MCPTool, Arguments: e.Arguments, Delegates: e.Delegates,
		}))
	}
	if e.Command != "" {
		subjects = append(subjects, rules.AboutCommands(e.Effects.Statements))
	}
	return subjects
}

// Steps returns the steps of the work that the event's call takes, or that its prompt asks for.
func (e Event) Steps() []string {
	return textutil.Unique(append(rules.StepsAskedFor(Typed(e.Prompt)), stepsOf(e.runSubjects())...))
}

// forEnding returns the notes for a turn's end or a commit: of the edits that still lack
// what must go with them, of the agent's answer, and of the step that ends the turn.
func (d *decider) forEnding() []Note {
	e := d.event
	owing := d.Progress != nil && len(d.Progress.Owed) > 0
	commits := owing && slices.ContainsFunc(d.event.runSubjects(), func(s *rules.Subject) bool {
		return s.Takes(rules.StepCommit)
	})
	if commits && e.Moment == AfterCall && !e.Failed {
		d.Progress.Owed = nil
	}
	isDue := owing && (e.Moment == AfterTurn || commits && e.Moment == BeforeCall)
	if isDue {
		d.noteUncommitted()
	}
	newSubjects := func() (subjects []*rules.Subject) {
		if e.Moment == AfterTurn && e.Answer != "" {
			subjects = append(subjects, rules.About(rules.Answer, e.Answer))
		}
		if e.Step != "" {
			subjects = append(subjects, rules.About(rules.Step, e.Step))
		}
		if isDue {
			subjects = append(subjects, d.Progress.Due(rules.AboutCommands(e.Effects.Statements))...)
		}
		return subjects
	}
	byLesson := d.forTriggers(newSubjects)
	return append(d.rulesOn(newSubjects()), byLesson...)
}

// noteUncommitted counts what a script or a person has changed, before an edit is said to lack its companion.
func (d *decider) noteUncommitted() {
	if d.event.Uncommitted == nil || len(d.Progress.Due(nil)) == 0 {
		return
	}
	owed, changes := slices.Clone(d.Progress.Owed), d.event.Uncommitted()
	d.firings(func() []*rules.Subject { return d.changeSubjects(changes) })
	d.Progress.Owed = owed // the session owes nothing for other people's edits
}
