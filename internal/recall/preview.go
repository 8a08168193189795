package recall

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/rules"
	"gitmem/templates"
)

// EventFor returns the event for a trigger and its subject: a prompt, an error, a command,
// an answer, a tool's or a step's name, or a path. The agent works in dir.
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
	case rules.Step:
		return Event{Moment: BeforeCall, Step: subject}, nil
	case rules.Answer:
		return Event{Moment: AfterTurn, Answer: subject}, nil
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
	call := Call{Edited: []string{path}, Changes: []rules.Change{{Path: path, Kind: trigger}}}
	return Event{Moment: BeforeCall, Call: call}, nil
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
		if d.Missed[i].Withheld == alreadyShown {
			d.Missed[i].Withheld = givenAtStart
		}
	}
	page := layout.Compose(append([]string{d.Refusal(layout.messages)}, notices...), d.Notes)
	for _, note := range merge(page.Shown, d.Notes)[len(page.Shown):] {
		note.Withheld = overBudget
		if note.Surplus {
			note.Withheld = overLimit
		}
		d.Missed = append(d.Missed, note)
	}
	d.Missed = merge(d.Missed)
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
	for _, note := range merge(o.Matched) {
		given := !note.Surplus && slices.ContainsFunc(o.Missed, func(n Note) bool {
			return n.Withheld == givenAtStart && n.sameAs(note)
		})
		if note.Lesson != nil && (given || slices.ContainsFunc(o.Shown, note.sameAs)) {
			recalled = append(recalled, Recalled{*note.Lesson, given, note.Brief, note.Part.name()})
		}
	}
	return recalled
}

// An Explained is a search result with what the prompt hook would make of it.
type Explained struct {
	memory.Item
	Hook Verdict `json:"hook"`
}

// A Verdict says whether the hook would show a lesson to a fresh session, and why.
type Verdict struct {
	Shown  bool   `json:"shown"`
	Reason string `json:"reason"`
}

// Explain searches for the prompt that had this outcome, and says what became of
// each result: the hook also heeds rules, paths and limits, and ignores the query's filters.
func (o Outcome) Explain(ctx context.Context, lib *memory.Library, q memory.Query) ([]Explained, error) {
	q.Explain = true
	items, err := search.Lessons(ctx, lib, q)
	if err != nil {
		return nil, err
	}
	explained := make([]Explained, len(items))
	for i, item := range items {
		isItem := func(n Note) bool { return n.Lesson != nil && n.Lesson.Key() == item.Key() }
		shown, missed := slices.IndexFunc(o.Shown, isItem), slices.IndexFunc(o.Missed, isItem)
		v := Verdict{Shown: shown >= 0, Reason: item.Why.Reason}
		switch {
		case shown >= 0:
			if o.Shown[shown].Strength == 0 || !item.Confident && !item.Doubtful {
				v.Reason = o.Shown[shown].Why
			}
		case missed >= 0:
			v.Reason = o.Missed[missed].Withheld
		case item.Sensitive:
			v.Reason = "it is sensitive"
		case !item.Current():
			v.Reason = "it does not hold today"
		case !lib.Rules().Settings.Recall.Enabled:
			v.Reason = "recall.enabled is off"
		case item.Confident || item.Doubtful:
			v.Reason = "it is not among the best without this search's filters"
		}
		explained[i] = Explained{item, v}
	}
	return explained, nil
}
