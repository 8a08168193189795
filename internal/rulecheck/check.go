// Package rulecheck holds a project's rules against its files, lessons and
// history, for people and for CI. Call [New]. It works without a store.
package rulecheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

// fromStore is where the lessons come from after init.
const fromStore = "store"

// A Checker answers questions about one set of rules.
type Checker struct {
	lib   *memory.Library
	files []rules.File
	set   *rules.Set

	lessonsFrom string // fromStore, a fetched branch, or "" if there are no lessons to look at
}

// New checks the given files or, given none, those that the hooks use. A memory
// without a store takes its lessons from the branch, if that has been fetched.
func New(ctx context.Context, lib *memory.Library, branch string, files []rules.File) (*Checker, error) {
	c := &Checker{lib: lib}
	if lib.Project == nil {
		return nil, errors.New("rules belong to a project; run this in one")
	}
	if lib.Initialized() {
		c.lessonsFrom = fromStore
	} else if found, err := lib.UseFetched(ctx, branch); err != nil {
		return nil, err
	} else if found {
		c.lessonsFrom = branch
	}
	if len(files) == 0 {
		var err error
		files, err = lib.RuleFiles()
		if err != nil {
			return nil, err
		}
	}
	c.files = files
	c.set = rules.Compile(files...)
	lib.UseRules(c.set)
	return c, nil
}

// A Report is the result of [Checker.Check].
type Report struct {
	Rules          int             `json:"rules"` // that work
	Problems       []rules.Problem `json:"problems"`
	LessonsChecked bool            `json:"lessons_checked"`
	LessonsFrom    string          `json:"lessons_from,omitempty"`
	Diff           *Diff           `json:"diff,omitempty"`
}

// Failed reports whether the check should stop a pull request.
func (r *Report) Failed() bool {
	return CountErrors(r.Problems) > 0 || r.Diff != nil && r.Diff.Denied() > 0
}

// CountErrors counts the problems that are more than warnings.
func CountErrors(problems []rules.Problem) (n int) {
	for _, p := range problems {
		if !p.Warning {
			n++
		}
	}
	return n
}

// Check finds what is wrong with the rules. Given a base revision, it also says
// what applies to the changes made since, by the rules of the revision rulesFrom
// if that is not empty.
func (c *Checker) Check(ctx context.Context, base, rulesFrom string) (*Report, error) {
	all := c.set.Rules()
	report := &Report{Rules: len(all), LessonsChecked: c.lessonsFrom != "", LessonsFrom: c.lessonsFrom}
	report.Problems = append(c.compileProblems(), c.set.Advice()...)
	files, err := c.lib.Project.Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		for _, g := range r.Globs {
			report.Problems = append(report.Problems, c.checkGlob(ctx, r, g, files)...)
		}
		for _, ref := range r.Lessons {
			problems, err := c.checkLesson(ctx, ref)
			if err != nil {
				return nil, err
			}
			report.Problems = append(report.Problems, problems...)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b rules.Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	if base != "" {
		report.Diff, err = c.diff(ctx, base, rulesFrom)
	}
	return report, err
}

// compileProblems lists the broken statements. It is never nil, so that it is a list in JSON.
func (c *Checker) compileProblems() []rules.Problem {
	return append([]rules.Problem{}, slices.Concat(c.set.Problems, templates.CheckMessages(c.set))...)
}

func (c *Checker) checkGlob(ctx context.Context, r rules.Rule, g rules.Reference, files []string) []rules.Problem {
	matches := func(file string) bool { return glob.Match(g.Text, file) }
	if slices.ContainsFunc(files, matches) || c.coversIgnored(ctx, g.Text) {
		return nil
	}
	p := c.set.ProblemAt(g.Position, fmt.Sprintf("the glob %q matches no file", g.Text), mendGlob(g.Text, files))
	// A test that the glob passes shows that it is meant for files yet to come.
	p.Warning = slices.ContainsFunc(r.Tests, func(t rules.Test) bool {
		inCommand := t.Kind == rules.Command && slices.ContainsFunc(strings.Fields(t.Subject), matches)
		return t.Fires && (matches(t.Subject) || inCommand)
	})
	// A rule that only keeps files from being created is working if there are none.
	needsFiles := func(k rules.Kind) bool { return k == rules.Read || k.IsChange() && k != rules.Create }
	if !slices.ContainsFunc(r.Kinds, needsFiles) {
		if p.Suggestion == "" || p.Warning {
			return nil
		}
		p.Warning = true
	}
	if p.Suggestion == "" && !p.Warning {
		p.Suggestion = `if such files are yet to come, add a "fires" test for one`
	}
	return []rules.Problem{p}
}

// coversIgnored reports whether a glob is about files that git ignores, such as
// .env or dist/**, which a fresh checkout rightly lacks.
func (c *Checker) coversIgnored(ctx context.Context, pattern string) bool {
	const mostTried = 8 // each costs up to four processes
	alternatives, _ := glob.Expand(pattern)
	return slices.ContainsFunc(alternatives[:min(len(alternatives), mostTried)], func(p string) bool {
		p = strings.TrimPrefix(strings.ReplaceAll(p, "**/", ""), "/")
		return slices.ContainsFunc([]string{"", "x"}, func(wildcard string) bool {
			sample := strings.NewReplacer("*", wildcard, "?", "x").Replace(p)
			return sample != "" && (c.lib.Project.Ignores(ctx, sample) || c.lib.Project.Ignores(ctx, sample+"/x"))
		})
	})
}

// mendGlob suggests a glob close to one that matches nothing.
func mendGlob(pattern string, files []string) string {
	if strings.Contains(pattern, ",") && !strings.Contains(pattern, "{") {
		return `quote each glob by itself: "a", "b"`
	}
	names := map[string]bool{}
	for _, file := range files {
		for name := range strings.SplitSeq(file, "/") {
			names[name] = true
		}
	}
	known := slices.Sorted(maps.Keys(names))
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		if !names[segment] && !strings.ContainsAny(segment, "*?{}") && strings.Trim(segment, ".") != "" {
			segments[i] = cmp.Or(textutil.Closest(segment, known), segment)
		}
	}
	respelled := strings.Join(segments, "/")
	for _, candidate := range []string{respelled, "**/" + respelled, strings.Replace(respelled, "/*", "/**/*", 1)} {
		if slices.ContainsFunc(files, func(file string) bool { return glob.Match(candidate, file) }) {
			return fmt.Sprintf("did you mean %q?", candidate)
		}
	}
	return ""
}

func (c *Checker) checkLesson(ctx context.Context, ref rules.Reference) ([]rules.Problem, error) {
	if c.lessonsFrom == "" {
		return nil, nil
	}
	problem := func(warning bool, message, suggestion string) []rules.Problem {
		p := c.set.ProblemAt(ref.Position, message, suggestion)
		p.Warning = warning
		return []rules.Problem{p}
	}
	const unshared = ", so teammates and CI lack it"
	item, err := c.lib.Find(ctx, ref.Text, memory.View{})
	switch {
	case errors.Is(err, memory.ErrNotFound):
		// The memory changes apart from the code, so a removal must not fail a change that had no part in it.
		once, err := c.lib.OnceHad(ctx, ref.Text, c.lessonsFrom)
		if once || err != nil {
			message := fmt.Sprintf("the lesson %q is not in the memory any more", ref.Text)
			return problem(true, message, "name another, or give the rule a text of its own"), err
		}
		hint, err := c.suggestLesson(ctx, ref.Text)
		return problem(false, fmt.Sprintf("there is no lesson %q", ref.Text), hint), err
	case err != nil: // ambiguous or unreadable
		return problem(false, err.Error(), ""), nil
	case !item.Current():
		successor, ok, err := c.lib.Successor(ctx, item)
		hint := ""
		if ok {
			hint = fmt.Sprintf("%q replaces it", successor.ID)
		}
		return problem(true, fmt.Sprintf("the lesson %q is not current (%s)", item.ID, item.Status), hint), err
	case item.Global:
		return problem(true, fmt.Sprintf("the lesson %q is in your personal store"+unshared, item.ID), ""), nil
	case item.Private:
		return problem(true, fmt.Sprintf("the lesson %q is private"+unshared, item.ID), "`gitmem share` shares it"), nil
	}
	return nil, nil
}

func (c *Checker) suggestLesson(ctx context.Context, ref string) (string, error) {
	items, err := c.lib.List(ctx, memory.Filter{})
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID, path.Base(item.ID))
	}
	hint := textutil.DidYouMean(ref, ids)
	if hint == "" && c.lessonsFrom != fromStore {
		hint = "if its author has it, it is private or waits for `gitmem sync`"
	}
	return hint, err
}
