package rulecheck

import (
	"context"
	"slices"

	"gitmem/internal/recall"
	"gitmem/rules"
)

// A Diff is what applies to a change.
type Diff struct {
	Base    string         `json:"base"`
	Files   []string       `json:"files"`
	Rules   []FiredOnPaths `json:"rules"`
	Lessons []Lesson       `json:"lessons"`
}

// FiredOnPaths is one action of a rule, and the files that set it off.
type FiredOnPaths struct {
	rules.Firing
	Files []string `json:"files"`
}

// A Lesson is one that applies to something, and why.
type Lesson struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Why         string   `json:"why"`
	Files       []string `json:"files,omitempty"`
	// Private lessons are for the terminal, not for a pull request's annotations.
	Private bool `json:"private,omitempty"`
}

// Denied counts the deny actions that the change sets off.
func (d *Diff) Denied() (n int) {
	for _, f := range d.Rules {
		if f.Action == rules.Deny {
			n++
		}
	}
	return n
}

func (c *Checker) diff(ctx context.Context, base string) (*Diff, error) {
	files, err := c.m.Project.ChangedSince(ctx, base)
	if err != nil {
		return nil, err
	}
	decision, err := c.decideEdits(ctx, files)
	if err != nil {
		return nil, err
	}
	d := &Diff{Base: base, Files: append([]string{}, files...), Rules: []FiredOnPaths{}, Lessons: withLessons([]Lesson{}, decision)}
	for _, hit := range decision.Hits {
		i := slices.IndexFunc(d.Rules, func(known FiredOnPaths) bool { return hit.SameAction(recall.Hit{Firing: known.Firing}) })
		if i < 0 {
			i = len(d.Rules)
			d.Rules = append(d.Rules, FiredOnPaths{Firing: hit.Firing})
		}
		d.Rules[i].Files = append(d.Rules[i].Files, hit.Path)
	}
	return d, nil
}

// decideEdits asks what would fire if one call changed all these files.
func (c *Checker) decideEdits(ctx context.Context, files []string) (recall.Decision, error) {
	return recall.Decide(ctx, c.m, recall.Event{Moment: recall.BeforeCall, Call: recall.Call{Edited: files}}, recall.Seen{})
}

// withLessons adds a decision's lessons to a list: those that match by
// themselves, then those that only a rule names.
func withLessons(lessons []Lesson, decision recall.Decision) []Lesson {
	for _, byRule := range []bool{false, true} {
		for _, note := range decision.Matched {
			item := note.Lesson
			if item == nil || note.Surplus || (note.Rule != "") != byRule || slices.ContainsFunc(lessons, func(l Lesson) bool { return l.ID == item.ID }) {
				continue
			}
			l := Lesson{ID: item.ID, Description: item.Description, Why: note.Why, Files: note.Files, Private: item.Private || item.Global}
			if byRule {
				l.Why = "the rule " + rules.Quote(note.Rule) + " names it"
			}
			lessons = append(lessons, l)
		}
	}
	return lessons
}
