package rulecheck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/memory"
	"gitmem/internal/memory/replay"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A Diff is what applies to a change.
type Diff struct {
	Base      string         `json:"base"`
	RulesFrom string         `json:"rules_from,omitempty"` // the revision whose rules judged it
	Files     []string       `json:"files"`
	TooLarge  []string       `json:"too_large,omitempty"` // the files whose text was not read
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

	derived *cue.Match // if a cue in its text, or the text that its trigger names, called it up
}

// lineIn returns the line of a lesson's first file that calls it up, or 0.
func (l Lesson) lineIn(diffs []git.Change) int {
	for _, diff := range diffs {
		if l.derived != nil && len(l.Files) > 0 && diff.Path == l.Files[0] && diff.Kind != git.Deleted {
			return lineOfCue(*l.derived, diff.Hunks)
		}
	}
	return 0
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
	fileDiffs, err := c.lib.Project.DiffSince(ctx, base)
	if err != nil {
		return nil, err
	}
	if rulesFrom != "" {
		set, err := c.rulesOf(ctx, rulesFrom)
		if err != nil {
			return nil, err
		}
		c.lib.UseRules(set)
		defer c.lib.UseRules(c.set)
	}
	changes := replay.Edits(fileDiffs)
	decision, err := c.decideChanges(ctx, changes)
	if err != nil {
		return nil, err
	}
	d := &Diff{Base: base, RulesFrom: rulesFrom, Files: pathsOf(changes), Rules: []FiredOnPaths{}}
	d.TooLarge, d.Lessons = c.tooLarge(fileDiffs), withLessons([]Lesson{}, decision)
	for i, l := range d.Lessons {
		d.Lessons[i].Line = l.lineIn(fileDiffs)
	}
	type fileOfAction struct {
		action int
		path   string
	}
	listed := map[fileOfAction]bool{}
	for _, hit := range decision.Hits {
		i := slices.IndexFunc(d.Rules, func(f FiredOnPaths) bool { return hit.SameAction(recall.Hit{Firing: f.Firing}) })
		if i < 0 {
			i = len(d.Rules)
			d.Rules = append(d.Rules, FiredOnPaths{Firing: hit.Firing})
		}
		if fired, key := &d.Rules[i], (fileOfAction{i, hit.Path}); !listed[key] {
			listed[key] = true
			fired.Files = append(fired.Files, hit.Path)
			fired.Lines = append(fired.Lines, lineOfRule(c.lib.Rules(), changes[hit.Change], hit.Firing))
		}
	}
	return d, nil
}

// tooLarge lists the changed files that a diff leaves unread for their size.
func (c *Checker) tooLarge(diffs []git.Change) (paths []string) {
	for _, diff := range diffs {
		if len(diff.Hunks) > 0 {
			continue
		}
		info, err := os.Lstat(filepath.Join(c.lib.Root(), diff.Path))
		if err == nil && info.Size() > git.MaxCompared {
			paths = append(paths, diff.Path)
		}
	}
	return paths
}

// rulesOf compiles a revision's rules, with those that travel with the store.
func (c *Checker) rulesOf(ctx context.Context, revision string) (*rules.Set, error) {
	data, found, err := c.lib.Project.FileOf(ctx, revision, memory.RulesFile)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(c.files), func(f rules.File) bool { return !f.Untrusted })
	if found {
		files = append(files, rules.File{Name: revision + ":" + memory.RulesFile, Data: data})
	}
	return rules.Compile(files...), nil
}

// decideChanges asks what would fire for one call that made all these changes.
func (c *Checker) decideChanges(ctx context.Context, changes []replay.Edit) (recall.Decision, error) {
	event := recall.Event{Moment: recall.BeforeCall, Call: recall.Call{Edited: pathsOf(changes)}, WholeDiff: true}
	event.Changes = replay.Changes(changes)
	return recall.Decide(ctx, c.lib, event, recall.Seen{})
}

// withLessons adds a decision's lessons to a list: those that match by
// themselves, then those that only a rule names.
func withLessons(lessons []Lesson, decision recall.Decision) []Lesson {
	for _, byRule := range []bool{false, true} {
		for _, note := range decision.Matched {
			item := note.Lesson
			if item == nil || note.Surplus || (note.Rule != "") != byRule {
				continue
			}
			l := Lesson{ID: item.ID, Description: item.Description, Private: item.Private || item.Global}
			l.Why, l.Cue, l.Files = note.Why, note.Cue.Kind, note.Files
			if byRule {
				l.Why = "the rule " + rules.Quote(note.Rule) + " names it"
			} else if note.Derived() {
				l.derived = &note.Cue
			} else if t := note.Trigger; t != nil && (t.Adds() || t.Removes()) {
				firstLine, _, _ := strings.Cut(note.Match, "\n")
				l.derived = &cue.Match{Cue: cue.Cue{Text: firstLine}}
			}
			lessons = append(lessons, l)
		}
	}
	return textutil.UniqueBy(lessons, func(l Lesson) string { return l.ID })
}
