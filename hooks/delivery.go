package hooks

import (
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/memory/usage"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// This file gets each reply to the model just once, however the client calls its hooks.

// An entry is the hook entry, in a client's settings, by which a payload reached gitmem.
type entry struct {
	of      *client.Client // whose settings hold it; another client may have run it
	user    bool           // they are the user's own settings, not the project's
	plugin  bool           // they are those of gitmem's plugin
	payload string         // a digest
}

func (n entry) name() string {
	switch {
	case n.user:
		return n.of.Name + " --user"
	case n.plugin:
		return n.of.Name + " --plugin"
	}
	return n.of.Name
}

const (
	repeatWindow = 30 * time.Second // longer than a client lets one hook run
	maxAnswered  = 16               // covers the parallel calls of a turn
)

// isRepeat reports whether another entry has brought this very event already. A
// client may load the project's entries, the user's, the plugin's and another client's.
func (e *event) isRepeat() bool {
	d := &e.state.Delivery
	d.Answered = slices.DeleteFunc(d.Answered, func(a session.Answered) bool {
		return time.Since(a.At).Abs() > repeatWindow
	})
	for _, a := range d.Answered {
		if a.Digest == e.entry.payload && (a.Entry != e.entry.name() || e.entryIsDoubled()) {
			return true
		}
	}
	latest := d.Answered[max(0, len(d.Answered)-maxAnswered+1):]
	d.Answered = append(latest, session.Answered{Digest: e.entry.payload, Entry: e.entry.name(), At: time.Now()})
	return false
}

// forgetAnswered takes a denied call off the list of those answered. Silence to
// another entry, or to the same call made again, could let it through.
func (e *event) forgetAnswered() {
	d := &e.state.Delivery
	d.Answered = slices.DeleteFunc(d.Answered, func(a session.Answered) bool { return a.Digest == e.entry.payload })
}

// entryIsDoubled reports whether a client that borrows the entry may run it twice, where its own
// runs it once: it is in both a local and a shared file, or is listed for each of two tools that edit.
func (e *event) entryIsDoubled() bool {
	files, root := e.entry.of.Host().Setup, e.project.Root
	if e.entry.of.Name == e.client.Name || files.SharedFile == "" {
		return false
	}
	return e.Kind == afterCall && editsFiles(e) ||
		client.HasHooks(root, files.SharedFile) && client.HasHooks(root, files.HooksFile)
}

// enterContext finds what the event's conversation has been shown.
func (e *event) enterContext() {
	if e.Kind == start && e.Source == "fork" {
		e.inheritFromParent()
	}
	if e.Kind == start && e.Source != "resume" {
		delete(e.state.Contexts, e.Agent) // the model has lost what it was shown
	}
	e.seen = e.state.Context(e.Agent)
}

// inheritFromParent makes a fork, which keeps the conversation, a resumption of it.
func (e *event) inheritFromParent() {
	var lastAnswer time.Time
	if e.Idle >= 0 {
		lastAnswer = time.Now().Add(-e.Idle)
	}
	if parent := session.Forked(e.local, e.client.Name, e.Session, lastAnswer); parent != nil {
		*e.state.Context("") = *parent.Context("")
		e.Source = "resume"
	}
}

// injection sums up a page for the usage log.
func (e *event) injection(page recall.Page) usage.Injection {
	i := usage.Injection{Time: time.Now(), Event: string(e.Kind), Chars: utf8.RuneCountInString(page.Text)}
	for _, lesson := range page.Lessons() {
		i.Lessons = append(i.Lessons, lesson.Key())
	}
	for _, note := range page.Shown {
		if kind := note.Cue.Kind; kind != "" {
			i.Cues = append(i.Cues, string(kind))
		}
		if note.Trigger != nil && note.From == nil {
			i.Fired = append(i.Fired, usage.Firing{Lesson: note.Lesson.Key(), Trigger: usage.NameOf(note.Trigger)})
		}
	}
	return i
}

// noteDelivered records what has reached the model. Every reply with text passes here once.
func (e *event) noteDelivered(i usage.Injection) {
	e.state.Shown = session.Remember(e.state.Shown, i.Lessons...)
	e.fail(usage.RecordInjection(e.local, i))
}

// deferPage keeps a page for the next event at which the client takes context. Its
// lessons do not count as shown until then.
func (e *event) deferPage(page recall.Page) {
	if page.Text == "" {
		return
	}
	later := session.Deferred{Agent: e.Agent, Text: page.Text, Shows: map[string]bool{}, Injection: e.injection(page)}
	page.Record(later.Shows)
	e.state.Delivery.Deferred = append(e.state.Delivery.Deferred, later)
}

// takeDeferred returns the deferred text that this event can carry. A new start drops it.
func (e *event) takeDeferred() (text string) {
	carries := e.Kind == afterCall || e.Kind == prompt || e.Kind == beforeCall && !e.DropsEarlyContext
	var left []session.Deferred
	for _, d := range e.state.Delivery.Deferred {
		switch {
		case e.Kind == start:
		case !carries, d.Agent != e.Agent, text != "" && len(text)+len(d.Text) >= recall.ClientCap:
			left = append(left, d)
		default:
			text += d.Text + "\n"
			maps.Copy(e.seen.Shown, d.Shows)
			e.noteDelivered(d.Injection)
		}
	}
	e.state.Delivery.Deferred = left
	return text
}
