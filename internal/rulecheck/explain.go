package rulecheck

import (
	"context"
	"fmt"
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
	c.dir = dir
	x := &Explanation{Subject: subject, Triggers: triggersFor(dir, subject, on), Rules: []Hit{}, Excepted: []Hit{}, Problems: c.compileProblems()}
	if first := x.Triggers[0]; first == rules.Read || first == rules.Edit {
		rel, ok := c.m.Project.Rel(absolute(dir, subject))
		if !ok {
			return nil, fmt.Errorf("%s is outside the project, where no rule applies", subject)
		}
		x.Subject = rel
	}
	var paths []string
	for _, t := range x.Triggers {
		x.Rules = appendNew(x.Rules, c.hits(t, x.Subject))
		x.Excepted = appendNew(x.Excepted, c.excepted(t, x.Subject))
		for _, p := range c.probes(t, x.Subject) {
			if path := p.path(); path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	var err error
	x.Lessons, err = c.lessonsForPaths(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, h := range x.Rules {
		x.Lessons = c.withLessonsOf(ctx, x.Lessons, h.Firing, nil)
	}
	if slices.Contains(x.Triggers, rules.Command) {
		x.Tasks = c.set.ClosedTasks(subject)
	}
	if slices.Contains(x.Triggers, rules.Prompt) {
		x.Closes = c.set.Closes(subject)
		x.Lessons, err = c.withRecalled(ctx, x.Lessons, subject)
	}
	return x, err
}

func triggersFor(dir, subject, on string) []rules.Trigger {
	for t := range rules.Error + 1 {
		if t.String() == on {
			return []rules.Trigger{t}
		}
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
		repeats := func(old Hit) bool { return sameCause(old) && sameAction(old.Firing, h.Firing) }
		if !slices.ContainsFunc(hits[:earlier], sameCause) && !slices.ContainsFunc(hits[earlier:], repeats) {
			hits = append(hits, h)
		}
	}
	return hits
}

// withRecalled adds the lessons that a prompt's words would bring up.
func (c *Checker) withRecalled(ctx context.Context, lessons []Lesson, prompt string) ([]Lesson, error) {
	notes, err := recall.ForWords(ctx, c.m, prompt, nil)
	for _, n := range notes {
		if !n.Surplus && !hasLesson(lessons, n.Lesson.ID) {
			lessons = append(lessons, describe(*n.Lesson, "it fits the prompt's words"))
		}
	}
	return lessons, err
}
