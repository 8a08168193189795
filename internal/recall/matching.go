package recall

import (
	"fmt"
	"slices"
	"time"

	"gitmem/internal/glob"
	"gitmem/internal/index"
	"gitmem/internal/memory"
	"gitmem/rules"
)

// This file tries the lessons' own triggers on an event's subjects, in bounded time.

// Triggers arrive by sync, and a regexp cannot be interrupted. So they are matched on
// another goroutine. If that is not done in time, it is left behind with the lesson in
// hand, and a new one takes the rest.
const (
	matchTime     = 300 * time.Millisecond
	matchAttempts = 3
)

// A candidate is a lesson, with the indexes of the subjects that may matter to it.
type candidate struct {
	item     *memory.Item
	subjects []int
}

// A firing is a lesson's trigger that has fired, with what it matched first.
type firing struct {
	rules.Verdict
	item    *memory.Item
	trigger *rules.Trigger
	kind    rules.Kind // of the subject
	files   []string
	wide    bool // the trigger fires on much of the project's ordinary work
}

// firings returns what some subjects set off among the lessons, and notes in the decision's
// Progress what they mean to any "without", the rules' too. newSubjects must make them afresh.
func (d *decider) firings(newSubjects func() []*rules.Subject) (fired []firing) {
	subjects := newSubjects()
	if len(subjects) == 0 {
		return nil
	}
	m := trial{d.rules.Case, d.event.Moment, d.event.Failed, d.event.Earlier, d.Progress}
	for _, t := range d.rules.AllTriggers() {
		m.note(t, subjects)
	}
	left := d.candidates(subjects)
	for attempt := 0; len(left) > 0 && attempt < matchAttempts; attempt++ {
		if attempt > 0 {
			subjects = newSubjects()
		}
		more, tried := d.tryInTime(m, left, subjects)
		fired, left = append(fired, more...), left[tried:]
	}
	return fired
}

func (d *decider) candidates(subjects []*rules.Subject) []candidate {
	if !d.rules.Settings.Paths.Enabled {
		return nil
	}
	byVersion := map[[2]string][]int{}
	items := d.lessons(func(ix *index.Index) []index.Entry {
		entries, subjectsOf := ix.ForSubjects(subjects)
		for _, e := range entries {
			byVersion[[2]string{e.ID, e.Rev}] = subjectsOf[e.ID]
		}
		return entries
	})
	candidates := make([]candidate, len(items))
	for i := range items {
		candidates[i] = candidate{&items[i], byVersion[[2]string{items[i].ID, items[i].Rev}]}
	}
	return candidates
}

// An outcome is what came of trying one lesson.
type outcome struct {
	fired    []firing
	progress *rules.Progress // if the lesson may have changed it
	err      error
}

// tryInTime returns the firings of the first candidates, and how many it has tried or given up on.
func (d *decider) tryInTime(m trial, candidates []candidate, subjects []*rules.Subject) (fired []firing, tried int) {
	if m.progress != nil {
		m.progress = m.progress.Clone()
	}
	outcomes, stop := make(chan outcome, len(candidates)), make(chan struct{})
	defer close(stop)
	go func() {
		for _, c := range candidates {
			select {
			case <-stop:
				return
			default:
				outcomes <- m.try(c, subjects)
			}
		}
	}()
	var late <-chan time.Time
	if !d.event.WholeDiff {
		late = time.After(matchTime)
	}
	for overdue := false; tried < len(candidates); {
		if overdue && len(outcomes) == 0 {
			d.fail(fmt.Errorf("the triggers of lesson %s took too long to match", candidates[tried].item.ID))
			return fired, tried + 1
		}
		select {
		case <-late:
			overdue = true
		case o := <-outcomes:
			fired, tried = append(fired, o.fired...), tried+1
			if o.progress != nil {
				*d.Progress = *o.progress
			}
			if o.err != nil {
				d.fail(o.err)
			}
		}
	}
	return fired, tried
}

// A trial holds all of an event that matching needs, so that it shares nothing with the decider.
type trial struct {
	letters  glob.Case
	moment   Moment
	failed   bool
	earlier  rules.Past
	progress *rules.Progress
}

// note records what the subjects that have happened mean to a trigger's "without". A command
// has happened once it has succeeded, and a file that a prompt names has not been read.
func (m trial) note(t *rules.Trigger, subjects []*rules.Subject) {
	if m.progress == nil || t.Without() == nil {
		return
	}
	for _, s := range subjects {
		switch kind := s.Kind(); {
		case m.failed && kind != rules.Error:
		case kind == rules.Command && m.moment != AfterCall:
		case kind == rules.Read && m.moment == AtPrompt:
		default:
			m.progress.Note(t, s, m.letters)
		}
	}
}

func (m trial) try(c candidate, all []*rules.Subject) (o outcome) {
	// No guard recovers for this goroutine, and a hook that crashes blocks the call.
	defer func() {
		if cause := recover(); cause != nil {
			o.err = fmt.Errorf("internal error in the triggers of lesson %s: %v", c.item.ID, cause)
		}
	}()
	subjects := make([]*rules.Subject, len(c.subjects))
	for i, at := range c.subjects {
		subjects[i] = withPast(all[at], m.progress, m.earlier)
	}
	for _, t := range c.item.Triggers() {
		m.note(t, subjects)
		if t.Without() != nil && m.progress != nil {
			o.progress = m.progress.Clone()
		}
		for _, s := range subjects {
			v := t.Match(s, m.letters)
			if !v.Fires {
				continue
			}
			// All the files that are read make one firing, and all that are changed another.
			at := slices.IndexFunc(o.fired, func(f firing) bool {
				return f.trigger == t && (f.kind == rules.Read) == (s.Kind() == rules.Read)
			})
			if at < 0 {
				at, o.fired = len(o.fired), append(o.fired, firing{Verdict: v, item: c.item, trigger: t, kind: s.Kind()})
			}
			if s.Path() != "" {
				o.fired[at].files = append(o.fired[at].files, s.Path())
			}
		}
	}
	return o
}

// withPast gives a subject the session's progress, or else what the event says came earlier.
func withPast(s *rules.Subject, progress *rules.Progress, earlier rules.Past) *rules.Subject {
	if progress != nil {
		s.Past = progress
	} else if earlier != nil {
		s.Past = earlier
	}
	return s
}
