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
	Triggers []rules.Trigger `json:"triggers"` // what the subject was taken for
	Rules    []Hit           `json:"rules"`
	Excepted []Hit           `json:"excepted"` // would fire but for the pattern given
	Lessons  []Lesson        `json:"lessons"`
	Closes   bool            `json:"closes_session"`
	Tasks    []string        `json:"closes_tasks,omitempty"`
	Problems []rules.Problem `json:"problems"`
}

// Explain tries a subject on the trigger named on. With none named, a path,
// which starts at dir, is tried as a read and an edit, and any other text as a
// prompt, a command and an error.
func (c *Checker) Explain(ctx context.Context, dir, subject, on string) (*Explanation, error) {
	x := &Explanation{
		Subject: subject, Triggers: triggersFor(dir, subject, on),
		Rules: []Hit{}, Excepted: []Hit{}, Lessons: []Lesson{}, Problems: c.compileProblems(),
	}
	for _, trigger := range x.Triggers {
		event, decision, err := c.decide(ctx, dir, trigger, subject)
		if err != nil {
			return nil, err
		}
		x.Rules = appendNew(x.Rules, decision.Hits)
		x.Excepted = appendNew(x.Excepted, decision.Excepted)
		x.Lessons = withLessons(x.Lessons, decision)
		x.Closes = x.Closes || decision.Closes
		switch trigger {
		case rules.Read:
			x.Subject = event.Read[0]
		case rules.Edit:
			x.Subject = event.Edited[0]
		case rules.Command:
			x.Tasks = c.set.ClosedTasks(subject)
		}
	}
	return x, nil
}

// A Hit is the firing of a rule, with its cause.
type Hit = recall.Hit

// decide asks what would fire if an agent, working in dir, met the subject.
func (c *Checker) decide(ctx context.Context, dir string, trigger rules.Trigger, subject string) (recall.Event, recall.Decision, error) {
	event, err := recall.EventFor(c.m, dir, trigger, subject)
	if err != nil {
		return event, recall.Decision{}, err
	}
	event.Explain = true
	decision, err := recall.Decide(ctx, c.m, event, recall.Seen{})
	return event, decision, err
}

func triggersFor(dir, subject, on string) []rules.Trigger {
	if t, known := rules.TriggerNamed(on); known {
		return []rules.Trigger{t}
	}
	oneWord := len(strings.Fields(subject)) == 1
	if oneWord && len(shell.MentionedPaths(subject)) > 0 || subject != "" && fsutil.Exists(absolute(dir, subject)) {
		return []rules.Trigger{rules.Edit, rules.Read}
	}
	return []rules.Trigger{rules.Command, rules.Prompt, rules.Error}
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
func appendNew(hits, more []Hit) []Hit {
	earlier := len(hits)
	for _, h := range more {
		sameCause := func(old Hit) bool { return old.Trigger == h.Trigger && old.Path == h.Path && old.Rule == h.Rule }
		repeats := func(old Hit) bool { return sameCause(old) && old.SameAction(h) }
		if !slices.ContainsFunc(hits[:earlier], sameCause) && !slices.ContainsFunc(hits[earlier:], repeats) {
			hits = append(hits, h)
		}
	}
	return hits
}
