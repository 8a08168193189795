package rulecheck

import (
	"context"
	"slices"

	"gitmem/internal/index/cue"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// A Diff is what applies to a change.
type Diff struct {
	Base      string         `json:"base"`
	RulesFrom string         `json:"rules_from,omitempty"` // the revision whose rules judged it
	Files     []string       `json:"files"`
	Rules     []FiredOnPaths `json:"rules"`
	Lessons   []Lesson       `json:"lessons"`
}

// FiredOnPaths is one action of a rule, and the files that set it off.
type FiredOnPaths struct {
	rules.Firing
	Files []string `json:"files"`
	Lines []int    `json:"lines"` // for each file, the first line whose text set it off, or 0
}

// A Lesson is one that applies to something, and why.
type Lesson struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Why         string   `json:"why"`
	Cue         cue.Kind `json:"cue,omitempty"` // the kind that fired
	Files       []string `json:"files,omitempty"`
	Line        int      `json:"line,omitempty"` // in the first file, if one line calls it up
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

// diff says what applies to the changes since base, by the rules of another revision if one is given.
func (c *Checker) diff(ctx context.Context, base, rulesFrom string) (*Diff, error) {
	fileDiffs, err := c.m.Project.DiffSince(ctx, base)
	if err != nil {
		return nil, err
	}
	if rulesFrom != "" {
		set, err := c.rulesOf(ctx, rulesFrom)
		if err != nil {
			return nil, err
		}
		c.m.UseRules(set)
		defer c.m.UseRules(c.set)
	}
	var changes []change
	for _, diff := range fileDiffs {
		changes = append(changes, changesOf(diff)...)
	}
	call := callOf(changes)
	if err := c.m.Survey(ctx); err != nil {
		c.m.Warn(err)
	}
	decision, err := c.decideCall(ctx, call)
	if err != nil {
		return nil, err
	}
	d := &Diff{Base: base, RulesFrom: rulesFrom, Files: call.Edited, Rules: []FiredOnPaths{}, Lessons: withLessons([]Lesson{}, decision)}
	placeLessons(d.Lessons, decision, fileDiffs)
	for _, hit := range decision.Hits {
		i := slices.IndexFunc(d.Rules, func(known FiredOnPaths) bool { return hit.SameAction(recall.Hit{Firing: known.Firing}) })
		if i < 0 {
			i = len(d.Rules)
			d.Rules = append(d.Rules, FiredOnPaths{Firing: hit.Firing})
		}
		if fired := &d.Rules[i]; !slices.Contains(fired.Files, hit.Path) {
			fired.Files = append(fired.Files, hit.Path)
			fired.Lines = append(fired.Lines, lineOf(c.m.Rules(), changes[hit.Change], hit.Firing))
		}
	}
	return d, nil
}

// rulesOf compiles a revision's rules, with those that travel with the store.
func (c *Checker) rulesOf(ctx context.Context, revision string) (*rules.Set, error) {
	data, found, err := c.m.Project.FileOf(ctx, revision, memory.RulesFile)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(c.files), func(f rules.File) bool { return !f.Untrusted })
	if found {
		files = append(files, rules.File{Name: revision + ":" + memory.RulesFile, Data: data})
	}
	return rules.Compile(files...), nil
}

// callOf returns one call that makes all these changes.
func callOf(changes []change) recall.Call {
	call := recall.Call{Edited: []string{}}
	for _, c := range changes {
		call.Changes = append(call.Changes, c.Change)
		call.Edited = append(call.Edited, c.Path)
	}
	slices.Sort(call.Edited)
	call.Edited = slices.Compact(call.Edited)
	return call
}

func (c *Checker) decideCall(ctx context.Context, call recall.Call) (recall.Decision, error) {
	return recall.Decide(ctx, c.m, recall.Event{Moment: recall.BeforeCall, Call: call, WholeDiff: true}, recall.Seen{})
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
			l := Lesson{ID: item.ID, Description: item.Description, Why: note.Why, Cue: note.Cue.Kind, Files: note.Files, Private: item.Private || item.Global}
			if byRule {
				l.Why = "the rule " + rules.Quote(note.Rule) + " names it"
			}
			lessons = append(lessons, l)
		}
	}
	return lessons
}
