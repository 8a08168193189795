package rulecheck

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/recall"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// An Explanation says what a subject sets off, and why.
type Explanation struct {
	Subject  string          `json:"subject"`
	Triggers []rules.Kind    `json:"triggers"` // what the subject was taken for
	Rules    []recall.Hit    `json:"rules"`
	Excepted []recall.Hit    `json:"excepted"` // would fire but for the pattern given
	Lessons  []Lesson        `json:"lessons"`
	Closes   bool            `json:"closes_session"`
	Tasks    []string        `json:"closes_tasks,omitempty"`
	Problems []rules.Problem `json:"problems"`
	// NeedsText says that a rule for this path depends on the edit's text, which was not given.
	NeedsText bool `json:"needs_text,omitempty"`
	// Unjudged says that a hook would refuse it, since a deny rule might apply to a part that cannot be followed.
	Unjudged bool `json:"unjudged,omitempty"`
}

// A Subject is something that an agent might do or meet.
type Subject struct {
	Text           string // a path, a command, a tool's name, a step's, a prompt, an error or an answer
	Removed, Added string // the text of an edit
	Arguments      string // of a tool
	// Earlier is what has happened before it, for "without". It may be nil.
	Earlier rules.Past
}

// Explain tries a subject on the trigger named on. With none named, a path,
// which starts at dir, is tried as a read and each kind of edit, and any other
// text as a prompt, a command, an error, a tool's or step's name and an answer.
func (c *Checker) Explain(ctx context.Context, dir string, subject Subject, on string) (*Explanation, error) {
	x := &Explanation{
		Subject: subject.Text, Triggers: c.triggersFor(dir, subject, on),
		Rules: []recall.Hit{}, Excepted: []recall.Hit{}, Lessons: []Lesson{}, Problems: c.compileProblems(),
	}
	for _, trigger := range x.Triggers {
		event, decision, err := c.decide(ctx, dir, trigger, subject)
		if err != nil {
			return nil, err
		}
		x.Rules = appendNew(x.Rules, withKind(decision.Hits, trigger))
		x.Excepted = appendNew(x.Excepted, withKind(decision.Excepted, trigger))
		x.Lessons = withLessons(x.Lessons, decision)
		x.Closes, x.Unjudged = x.Closes || decision.Closes, x.Unjudged || decision.Unjudged
		switch {
		case trigger == rules.Read:
			x.Subject = event.Read[0]
		case trigger.IsChange():
			x.Subject = event.Edited[0]
			x.NeedsText = subject.Removed+subject.Added == "" && c.set.NeedsText(event.Changes[0])
		case trigger == rules.Command:
			x.Tasks = c.set.ClosedTasks(subject.Text)
		}
	}
	return x, nil
}

// decide asks what would fire if an agent, working in dir, met the subject.
func (c *Checker) decide(ctx context.Context, dir string, trigger rules.Kind, subject Subject) (recall.Event, recall.Decision, error) {
	event, err := recall.EventFor(ctx, c.lib, dir, trigger, subject.Text)
	if err != nil {
		return event, recall.Decision{}, err
	}
	event.Explain, event.Arguments, event.Earlier = true, subject.Arguments, subject.Earlier
	if trigger.IsChange() {
		event.Changes[0].Removed = subject.Removed
		event.Changes[0].Added = subject.Added
	}
	decision, err := recall.Decide(ctx, c.lib, event, recall.Seen{})
	return event, decision, err
}

// withKind names the kind of edit that was tried, where hits say only "edit".
func withKind(hits []recall.Hit, tried rules.Kind) []recall.Hit {
	for i := range hits {
		if tried.IsChange() {
			hits[i].Trigger = tried
		}
	}
	return hits
}

func (c *Checker) triggersFor(dir string, subject Subject, on string) []rules.Kind {
	if t, known := rules.KindNamed(on); known {
		return []rules.Kind{t}
	}
	if subject.Arguments != "" {
		return []rules.Kind{rules.Tool}
	}
	text := subject.Text
	oneWord := len(strings.Fields(text)) == 1
	isPath := oneWord && len(shell.MentionedPaths(text)) > 0 || text != "" && fsutil.Exists(absolute(dir, text))
	if isPath || subject.Removed+subject.Added != "" {
		return append([]rules.Kind{rules.Edit, rules.Read}, c.inUse(rules.Create, rules.Delete)...)
	}
	kinds := append([]rules.Kind{rules.Command, rules.Prompt, rules.Error}, c.inUse(rules.Tool, rules.Answer)...)
	if len(rules.StepsOfTool(text)) > 0 && !slices.Contains(kinds, rules.Tool) {
		kinds = append(kinds, rules.Tool)
	}
	if slices.Contains(rules.StepNames(), text) {
		kinds = append(kinds, rules.Step)
	}
	return kinds
}

// inUse returns those of the triggers that some rule has.
func (c *Checker) inUse(triggers ...rules.Kind) []rules.Kind {
	all := c.set.Rules()
	return slices.DeleteFunc(triggers, func(t rules.Kind) bool {
		return !slices.ContainsFunc(all, func(r rules.Rule) bool { return slices.Contains(r.Kinds, t) })
	})
}

func absolute(dir, path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// appendNew leaves out a rule's second hit on one path, as when a text names a
// file both as a prompt and as a command.
func appendNew(hits, more []recall.Hit) []recall.Hit {
	earlier := len(hits)
	for _, h := range more {
		sameCause := func(old recall.Hit) bool {
			sameTrigger := old.Trigger == h.Trigger || old.Trigger == rules.Edit && h.Trigger.IsChange()
			return sameTrigger && old.Path == h.Path && old.Rule == h.Rule
		}
		repeats := func(old recall.Hit) bool { return sameCause(old) && old.SameAction(h) }
		if !slices.ContainsFunc(hits[:earlier], sameCause) && !slices.ContainsFunc(hits[earlier:], repeats) {
			hits = append(hits, h)
		}
	}
	return hits
}
