package recall

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/rules"
	"gitmem/templates"
)

// EventFor returns the event in which an agent, working in dir, meets a subject
// as a rule's trigger names it.
func EventFor(
	ctx context.Context, lib *memory.Library, dir string, trigger rules.Kind, subject string,
) (Event, error) {
	switch trigger {
	case rules.Prompt:
		return Event{Moment: AtPrompt, Dir: dir, Prompt: subject}, nil
	case rules.Error:
		return Event{Moment: AfterCall, Failure: subject}, nil
	case rules.Command:
		l := NewLocator(ctx, lib)
		l.Run(dir, subject)
		return Event{Moment: BeforeCall, Call: l.Call("", "")}, nil
	case rules.Tool:
		return Event{Moment: BeforeCall, Call: Call{Tool: subject}}, nil
	}
	path, inside := projectPath(lib, dir, subject)
	switch {
	case !inside:
		return Event{}, fmt.Errorf("%s is outside the project, where no rule applies", subject)
	case trigger == rules.Read:
		return Event{Moment: BeforeCall, Call: Call{Read: []string{path}}}, nil
	}
	return Event{Moment: BeforeCall, Call: Call{Edited: []string{path}, Changes: []rules.Change{{Path: path, Kind: trigger}}}}, nil
}

func projectPath(lib *memory.Library, dir, typed string) (path string, inside bool) {
	path = filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"))
	if lib.Project == nil {
		return filepath.ToSlash(filepath.Clean(path)), filepath.IsLocal(path)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return lib.Project.Rel(path)
}

// Refusal returns the notice that leads the reply to a refused call, or "".
func (d Decision) Refusal(messages templates.Messages) string {
	switch {
	case d.Unjudged:
		return messages.Text("deny.unjudged")
	case d.Force == rules.Deny:
		return messages.Text("deny.intro")
	case d.Force == rules.Pause:
		return messages.Text("pause.intro")
	}
	return ""
}

// An Outcome is a decision and the page that the agent would get.
type Outcome struct {
	Decision
	Page
}

// Preview answers an event as the hooks would in a session that has only been
// through its start. notices lead the page. Missed includes what did not fit.
func Preview(ctx context.Context, lib *memory.Library, e Event, notices ...string) (Outcome, error) {
	layout := NewLayout(lib)
	start, startErr := Decide(ctx, lib, Event{Moment: AtStart}, Seen{})
	seen := Seen{Shown: map[string]bool{}}
	layout.Compose(nil, start.Notes).Record(seen.Shown)
	layout.Shown = seen.Shown
	d, err := Decide(ctx, lib, e, seen)
	for i := range d.Missed {
		if d.Missed[i].Held == AlreadyShown {
			d.Missed[i].Held = GivenAtStart
		}
	}
	page := layout.Compose(append([]string{d.Refusal(layout.messages)}, notices...), d.Notes)
	for _, note := range Merge(page.Shown, d.Notes)[len(page.Shown):] {
		note.Held = overBudget
		if note.Surplus {
			note.Held = overLimit
		}
		d.Missed = append(d.Missed, note)
	}
	d.Missed = Merge(d.Missed)
	return Outcome{d, page}, errors.Join(startErr, err)
}

// A Recalled is a lesson that the agent has before it after an event.
type Recalled struct {
	memory.Item
	GivenAtStart bool   `json:"given_at_start,omitempty"`
	Brief        bool   `json:"brief,omitempty"`   // it gets one line
	Section      string `json:"section,omitempty"` // the heading of the one that matched
}

// Recalled lists the lessons on the page, and those that match but were given
// at the start, best first. Never nil.
func (o Outcome) Recalled() []Recalled {
	recalled := []Recalled{}
	for _, note := range Merge(o.Matched) {
		given := !note.Surplus && slices.ContainsFunc(o.Missed, func(n Note) bool { return n.Held == GivenAtStart && n.sameAs(note) })
		if note.Lesson != nil && (given || slices.ContainsFunc(o.Shown, note.sameAs)) {
			recalled = append(recalled, Recalled{*note.Lesson, given, note.Brief, note.Part.name()})
		}
	}
	return recalled
}
