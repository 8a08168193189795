package recall

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/rules"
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
		if subject == rules.StepFinish {
			return Event{Moment: AfterTurn, Step: subject}, nil
		}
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
		case item.Sensitive, !item.Current():
			v.Reason = whyBarred(item)
		case !lib.Rules().Settings.Recall.Enabled:
			v.Reason = "recall.enabled is off"
		case item.Confident || item.Doubtful:
			v.Reason = "it is not among the best without this search's filters"
		}
		explained[i] = Explained{item, v}
	}
	return explained, nil
}
