package recall

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/rules"
)

// A Trial is a made-up session, which answers events as the hooks would and records nothing.
// Give it an event [AtStart] first.
type Trial struct {
	// Client is the one that the session runs in. If it is nil, no lesson counts as loaded by the client.
	Client *client.Client
	// Checklist returns the notice for a prompt that asks to close the session. It may be nil.
	Checklist func() (string, error)

	lib     *memory.Library
	seen    Seen
	atStart map[string]bool // what the start has shown
	touched []string
	edited  bool // in this turn
}

// NewTrial returns a session in which nothing has happened yet.
func NewTrial(lib *memory.Library) *Trial {
	return &Trial{lib: lib, seen: Seen{
		Shown: map[string]bool{}, Offered: map[string]bool{}, Paused: map[string]bool{}, Progress: &rules.Progress{},
	}}
}

// An Outcome is a decision and the page that the agent would get. Missed includes what did not fit.
type Outcome struct {
	Decision
	Page
}

// Preview answers an event as the hooks would in a session that has only been through its start.
func Preview(ctx context.Context, lib *memory.Library, e Event) (Outcome, error) {
	t := NewTrial(lib)
	_, startErr := t.Answer(ctx, Event{Moment: AtStart})
	outcome, err := t.Answer(ctx, e)
	return outcome, errors.Join(startErr, err)
}

// Answer returns what the hooks would say to an event, and counts that as said.
// With [Event.Explain], Missed also has the lessons that match but that no hook may show.
func (t *Trial) Answer(ctx context.Context, e Event) (Outcome, error) {
	e = t.complete(e)
	d, err := Decide(ctx, t.lib, e, t.seen)
	for i, note := range d.Missed {
		if note.Withheld == alreadyShown && t.atStart[note.Key()] {
			d.Missed[i].Withheld = givenAtStart
		}
	}
	layout := NewLayout(t.lib)
	layout.Shown = t.seen.Shown
	notices, noticeErr := t.notices(e, d, layout)
	page := layout.Compose(notices, d.Notes)
	for _, note := range merge(page.Shown, d.Notes)[len(page.Shown):] {
		note.Withheld = overBudget
		if note.Surplus {
			note.Withheld = overLimit
		}
		d.Missed = append(d.Missed, note)
	}
	var barredErr error
	if e.Explain && e.Moment != AtStart {
		var barred []Note
		barred, barredErr = t.barred(ctx, e)
		d.Missed = append(d.Missed, barred...)
	}
	d.Missed = merge(d.Missed)
	t.remember(e, d, page)
	return Outcome{d, page}, errors.Join(err, noticeErr, barredErr)
}

// Do takes an event as the agent would: it retries a call that is paused, and a call that goes ahead succeeds.
func (t *Trial) Do(ctx context.Context, e Event) error {
	outcome, err := t.Answer(ctx, e)
	if err == nil && outcome.Force == rules.Pause {
		outcome, err = t.Answer(ctx, e)
	}
	if err != nil || e.Moment != BeforeCall || outcome.Force != rules.Show {
		return err
	}
	e.Moment, e.Cued = AfterCall, !e.ByReadTool
	t.touched = slices.Concat(t.touched, e.Read, e.Edited)
	t.edited = t.edited || len(e.Edited) > 0
	_, err = t.Answer(ctx, e)
	return err
}

// complete adds to an event what a hook knows from the session and its client.
func (t *Trial) complete(e Event) Event {
	if t.Client != nil {
		e.Loads = LoadedBy(t.Client, t.lib)
	}
	switch {
	case e.Moment == AtStart:
		e.Core = t.lib.Core()
		if t.lib.Project != nil && t.lib.Rules().Settings.Start.Recap {
			e.Subject = SubjectOfBranch(t.lib.Project.Branch())
		}
	case e.Moment == AtPrompt:
		e.Touched = t.touched
	case e.Moment == AfterTurn && t.edited:
		e.Step = rules.StepFinish
	}
	return e
}

// notices returns what leads the page for an event. At a start they take room from the pinned lessons.
func (t *Trial) notices(e Event, d Decision, layout Layout) ([]string, error) {
	switch {
	case e.Moment == AtStart && t.lib.Initialized():
		c := t.Client
		if c == nil {
			c = client.Sample{}.Client()
		}
		return []string{Instruction(t.lib, c), TeamNotes(t.lib)}, nil
	case e.Moment == AfterTurn:
		return []string{d.HoldUp(layout.messages, nil)}, nil
	case d.Closes && t.Checklist != nil && t.lib.Rules().Settings.Guard.Close:
		checklist, err := t.Checklist()
		return []string{checklist}, err
	}
	return []string{d.Refusal(layout.messages)}, nil
}

func (t *Trial) remember(e Event, d Decision, page Page) {
	d.Record(t.seen)
	page.Record(t.seen.Shown)
	for _, key := range d.Paused {
		t.seen.Paused[key] = true
	}
	if d.Force == rules.Show {
		t.seen.Progress = d.Progress
	}
	if e.Moment == AtStart {
		t.atStart = maps.Clone(t.seen.Shown)
	}
	t.edited = t.edited && e.Moment != AfterTurn && e.Moment != AtPrompt
}

// barred returns the notes that an event would also have if hooks could show every lesson.
func (t *Trial) barred(ctx context.Context, e Event) (notes []Note, err error) {
	e.AnyLesson = true
	d, err := Decide(ctx, t.lib, e, Seen{Progress: t.seen.Progress})
	for _, note := range d.Matched {
		if note.Lesson == nil || note.From != nil {
			continue
		}
		allowed, lookErr := t.lib.Versions(ctx, unasked, []string{note.Lesson.Version()}, 1)
		if err = errors.Join(err, lookErr); lookErr == nil && len(allowed) == 0 {
			note.Withheld = whyBarred(*note.Lesson)
			notes = append(notes, note)
		}
	}
	return notes, err
}

// whyBarred says why no hook shows a lesson.
func whyBarred(item memory.Item) string {
	switch {
	case item.Sensitive:
		return "it is sensitive, so only a search shows it"
	case !item.Current() && lesson.Closed(item.Status):
		return "it does not hold today: it is " + strings.ToLower(item.Status)
	case !item.Current() && time.Time(item.ValidAt).After(time.Now()):
		return "it does not hold today: it starts on " + time.Time(item.ValidAt).Format(time.DateOnly)
	case !item.Current():
		return "it does not hold today"
	case item.Unlanded != "":
		return "it is about work on the branch " + item.Unlanded + ", which this checkout lacks"
	case item.Project != "":
		return "it is about the project " + item.Project
	}
	return "a lesson of this project has the same id"
}
