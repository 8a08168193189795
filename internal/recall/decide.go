// Package recall decides what to put before an agent unasked, and lays it out
// within a budget.
//
// A [Locator] works out what a tool call does in each project that it reaches. [Decide]
// chooses the notes for an event, and [Layout.Compose] turns them into text. A [Trial] does
// both as the hooks would, [Preview] for a session that has just started, and [Evaluate] scores that.
package recall

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/rules"
)

// A Moment is when in the agent's work an event happens.
type Moment int

// The moments at which gitmem can speak.
const (
	AtStart Moment = iota // of a session or a sub-agent
	AtPrompt
	BeforeCall // the only moment at which a call can be refused
	AfterCall
	AfterTurn // edits that no call showed have come to light
)

// An Event is something that an agent does or meets.
type Event struct {
	Moment Moment

	Prompt  string
	Dir     string   // where the prompt was typed
	Touched []string // the files that the session has read or edited
	Answer  string   // what the agent said last: after a turn all of it, at a prompt its end

	// At a start, Touched and Subject are the files and the name of the work in progress. The context
	// needs no line for a lesson that its Core lists.
	Subject string
	Core    memory.CoreIndex

	// Loads reports whether the client loads the file that a lesson was imported from. It may be nil.
	Loads      func(memory.Item) bool
	ByReadTool bool // the call is one of the client's read tool

	Call
	Arguments string // of the call's tool, as JSON
	Delegates bool   // the call launches a sub-agent
	Step      string // one that no call takes, such as the end of a turn that edited
	Failed    bool   // the call is known to have failed
	Failure   string // the output of a failed command
	// Uncommitted lists what differs from HEAD. It is called only if an edit seems to lack its companion, and may be nil.
	Uncommitted func() []rules.Change
	// Earlier is what has happened before, where there is no session to have [Seen.Progress]. It may be nil.
	Earlier rules.Past
	// Cued is set after a call whose derived cues were given before it.
	Cued bool
	// Found is the text of the edits that came to light after a turn.
	Found []rules.Change
	// WholeDiff is set for a call that stands for a whole diff, which may call up any number of lessons.
	WholeDiff bool

	// Explain also asks for the rules that an "except" kept from firing.
	Explain bool
	// AnyLesson also matches the lessons that no hook may show, such as retired and sensitive ones.
	AnyLesson bool
}

// Seen is what one context has been told so far, by [Note.Key]. The zero Seen is nothing.
type Seen struct {
	Shown   map[string]bool
	Offered map[string]bool // what a call has set off, even if it did not fit on the page
	Paused  map[string]bool // by [Note.PauseKey]
	Written []string        // the lessons that it wrote itself
	// Unread reports whether a pause was given so recently that the model has
	// not read it yet. It may be nil.
	Unread func(pauseKey string) bool
	// MayPause reports whether a lesson may still pause a call or hold up a stop. If it is nil, any may.
	MayPause func(key string) bool
	// Progress is what the session has done, for "without". It is nil outside a session.
	Progress *rules.Progress
}

// A Decision is what fires for an event.
type Decision struct {
	// Force is what becomes of the call: [rules.Show] lets it go ahead.
	Force rules.Action
	// Unjudged is set if the call is denied because not all of it could be judged.
	Unjudged bool
	Notes    []Note // to show, best first; of those with one key, a page takes the first
	// Missed matched but are withheld, each for the reason in its Withheld field.
	Missed []Note
	// Matched is all that matched, whatever the context has seen.
	Matched []Note

	// The caller adds these keys to what the context has seen: the last two by [Decision.Record].
	Paused, Offered, Loaded []string
	// Progress is [Seen.Progress] with this event. The caller keeps it if the call goes ahead.
	Progress *rules.Progress

	Hits     []Hit // every firing of a rule
	Excepted []Hit // see [Event.Explain]
	Closes   bool  // the prompt asks to close the session
}

// Record adds to what a context has seen the notes that were offered to it, and those that its client loads.
func (d Decision) Record(seen Seen) {
	for _, key := range d.Offered {
		seen.Offered[key] = true
	}
	for _, key := range d.Loaded {
		seen.Shown[key] = true
	}
}

// Decide is the one place that says what fires for an event. It changes
// nothing. With an error it still returns what could be decided.
func Decide(ctx context.Context, lib *memory.Library, e Event, seen Seen) (Decision, error) {
	d := decider{ctx: ctx, lib: lib, rules: lib.Rules(), event: e, seen: seen}
	if seen.Progress != nil {
		d.Progress = seen.Progress.Clone()
	}
	switch e.Moment {
	case AtStart:
		d.decideStart()
	case AtPrompt:
		d.decidePrompt()
		nearby := d.elsewhere((*decider).decidePrompt)
		d.Matched = append(d.Matched, nearby...)
		d.show(nearby)
	default:
		d.decideCall()
	}
	if e.Loads != nil {
		d.withholdLoaded()
	}
	return d.Decision, d.err
}

// A decider works out one decision.
type decider struct {
	ctx   context.Context
	lib   *memory.Library
	rules *rules.Set
	event Event
	seen  Seen

	Decision
	err error
}

// fail keeps an error, so that the other sources of notes are still asked.
func (d *decider) fail(err error) { d.err = errors.Join(d.err, err) }

// unasked is the filter for every lesson that a note may show.
var unasked = memory.Filter{Unasked: true}

// filter returns the filter for the lessons that the event may call up.
func (d *decider) filter() memory.Filter {
	if d.event.AnyLesson {
		return memory.Filter{All: true}
	}
	return unasked
}

// lessons returns the lessons that pick finds and that a note may show.
func (d *decider) lessons(pick memory.Selector) []memory.Item {
	items, err := d.lib.Select(d.ctx, d.filter(), pick)
	d.fail(err)
	return items
}

// show adds the notes that this context has not been shown.
func (d *decider) show(notes []Note) {
	for _, note := range notes {
		if d.seen.Shown[note.Key()] {
			d.withhold(note, alreadyShown)
		} else {
			d.Notes = append(d.Notes, note)
		}
	}
}

// withhold records a near miss, unless the note is shown for another reason.
func (d *decider) withhold(note Note, reason string) {
	if !slices.ContainsFunc(d.Notes, note.sameAs) {
		note.Withheld = reason
		d.Missed = append(d.Missed, note)
	}
}

// Related returns the lessons that fit some work: its files, by their paths and
// their names, and some lines of text about it.
func Related(ctx context.Context, lib *memory.Library, files, texts []string) ([]memory.Item, error) {
	d := decider{ctx: ctx, lib: lib, rules: lib.Rules()}
	notes := d.forReads(files)
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	for _, text := range append(slices.Clone(texts), strings.Join(names, " ")) {
		notes = append(notes, d.forWords(text, files)...)
	}
	return Page{Shown: merge(notes)}.Lessons(), d.err
}
