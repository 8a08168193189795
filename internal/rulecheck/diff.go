package rulecheck

import (
	"cmp"
	"context"
	"slices"

	"gitmem/internal/glob"
	"gitmem/internal/memory"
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
	d := &Diff{Base: base, Files: append([]string{}, files...), Rules: []FiredOnPaths{}}
	for _, file := range files {
		for _, f := range c.set.Match(rules.Edit, file) {
			i := slices.IndexFunc(d.Rules, func(seen FiredOnPaths) bool { return sameAction(seen.Firing, f) })
			if i < 0 {
				i, d.Rules = len(d.Rules), append(d.Rules, FiredOnPaths{Firing: f})
			}
			d.Rules[i].Files = append(d.Rules[i].Files, file)
		}
	}
	d.Lessons, err = c.lessonsForPaths(ctx, files)
	if err != nil {
		return nil, err
	}
	for _, f := range d.Rules {
		d.Lessons = c.withLessonsOf(ctx, d.Lessons, f.Firing, f.Files)
	}
	return d, nil
}

func sameAction(a, b rules.Firing) bool {
	return a.File == b.File && a.Line == b.Line && a.Rule == b.Rule && a.Action == b.Action && a.Text == b.Text && slices.Equal(a.Lessons, b.Lessons)
}

// lessonsForPaths returns the lessons whose own paths cover any of the files. Never nil.
func (c *Checker) lessonsForPaths(ctx context.Context, files []string) ([]Lesson, error) {
	lessons := []Lesson{}
	if !c.set.Settings.Paths.Enabled {
		return lessons, nil
	}
	items, err := c.m.ForPaths(ctx, files)
	for _, item := range items {
		l := describe(item, "")
		for _, file := range files {
			if i := slices.IndexFunc(item.Paths, func(pattern string) bool { return glob.Match(pattern, file) }); i >= 0 {
				l.Why = cmp.Or(l.Why, "its paths include "+rules.Quote(item.Paths[i]))
				l.Files = append(l.Files, file)
			}
		}
		lessons = append(lessons, l)
	}
	return lessons, err
}

// withLessonsOf adds the lessons that a firing names. Check reports missing ones.
func (c *Checker) withLessonsOf(ctx context.Context, lessons []Lesson, f rules.Firing, files []string) []Lesson {
	for _, ref := range f.Lessons {
		if item, found, _ := c.m.ForRule(ctx, ref); found && !hasLesson(lessons, item.ID) {
			l := describe(item, "the rule "+rules.Quote(f.Rule)+" names it")
			l.Files = files
			lessons = append(lessons, l)
		}
	}
	return lessons
}

func hasLesson(lessons []Lesson, id string) bool {
	return slices.ContainsFunc(lessons, func(l Lesson) bool { return l.ID == id })
}

func describe(item memory.Item, why string) Lesson {
	return Lesson{ID: item.ID, Description: item.Description, Why: why, Private: item.Private || item.Global}
}
