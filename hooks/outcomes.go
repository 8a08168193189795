package hooks

import (
	"cmp"
	"errors"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// This file counts pauses and notes as they are given. outcomes_pause.go and outcomes_edit.go
// find what came of them, and run only while the session has one that is awaited.

// awaitOutcomes counts the pause that the answer makes and its notes on edits, and starts to follow them.
func (e *event) awaitOutcomes(page recall.Page) {
	var pausing []recall.Note
	switch {
	case e.force == rules.Deny:
		return
	case e.force == rules.Pause:
		pausing = slices.DeleteFunc(slices.Clone(e.notes), func(n recall.Note) bool {
			return n.Action != rules.Pause || !slices.Contains(e.decided.Paused, n.PauseKey())
		})
	case e.Kind == stop:
		// Nothing shows what came of a mere reminder at a turn's end.
		pausing = slices.DeleteFunc(slices.Clone(page.Shown), func(n recall.Note) bool {
			return n.Action != rules.Pause || !slices.ContainsFunc(e.triggersOf(e.causeOf(n)), namesFaultOfTurn)
		})
	}
	e.awaitPause(countable(pausing))
	for _, note := range countable(page.Shown) {
		if note.Action == rules.Show && len(note.Files) > 0 && e.Kind != prompt {
			e.awaitAmendment(note)
		}
	}
}

func namesFaultOfTurn(t *rules.Trigger) bool { return hasDuty(t) || t.Kind() == rules.Answer }
func hasDuty(t *rules.Trigger) bool          { return t.Without() != nil }

// countable leaves out other projects' notes, mere quotes, and the text of a rule whose lessons are counted instead.
func countable(notes []recall.Note) []recall.Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n recall.Note) bool {
		isItsLesson := func(other recall.Note) bool { return other.Rule == n.Rule && other.Lesson != nil }
		return n.From != nil || n.Lesson == nil && (n.Rule == "" || slices.ContainsFunc(notes, isItsLesson))
	})
}

func (e *event) causeOf(n recall.Note) session.Cause {
	c := session.Cause{Rule: n.Rule}
	if n.Lesson != nil {
		c.Lesson = n.Lesson.Key()
	}
	if n.Rule != "" {
		c.Trigger = e.library.RuleID(n.Rule)
	} else if n.Lesson != nil {
		c.Trigger = n.Lesson.TriggerID(n.Trigger)
	}
	return c
}

// lessonOf returns a cause's lesson, unless that has been removed since.
func (e *event) lessonOf(c session.Cause) (item memory.Item, found bool) {
	if c.Lesson == "" {
		return item, false
	}
	item, err := e.library.Find(e.ctx, c.Lesson, memory.View{})
	return item, err == nil && item.Key() == c.Lesson
}

// triggersOf returns a cause's triggers. There are none for a derived cue, or if they have been changed since.
func (e *event) triggersOf(c session.Cause) (triggers []*rules.Trigger) {
	if c.Rule != "" && e.library.RuleID(c.Rule) == c.Trigger {
		return e.library.Rules().TriggersOf(c.Rule)
	}
	if item, found := e.lessonOf(c); found {
		for _, t := range item.Triggers() {
			if item.TriggerID(t) == c.Trigger {
				triggers = append(triggers, t)
			}
		}
	}
	return triggers
}

// count adds an outcome to those that are recorded with the session's state. A lesson
// that is gone is left out, since it may have been purged.
func (e *event) count(day string, what usage.Outcomes, causes ...session.Cause) {
	var keys []string
	for _, c := range causes {
		if _, found := e.lessonOf(c); found || c.Lesson == "" {
			keys = append(keys, cmp.Or(c.Lesson, usage.RulePrefix+c.Rule))
		}
	}
	if len(keys) > 0 {
		e.counted = append(e.counted, usage.Count{Day: day, Keys: textutil.Unique(keys), Outcomes: what})
	}
}

// recordOutcomes follows the saving of the state, without which the next hook would count the same again.
func (e *event) recordOutcomes() (err error) {
	for _, c := range e.counted {
		err = errors.Join(err, usage.RecordOutcome(e.local, c))
	}
	return err
}
