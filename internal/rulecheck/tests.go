package rulecheck

import (
	"context"
	"fmt"
	"slices"

	"gitmem/rules"
)

// A TestReport is the result of [Checker.Test].
type TestReport struct {
	Passed   int             `json:"passed"`
	Failed   int             `json:"failed"`
	Untested []string        `json:"untested"` // rules without tests
	Problems []rules.Problem `json:"problems"` // broken statements, then failed tests
}

// Test runs each rule's fires and quiet lines.
func (c *Checker) Test(ctx context.Context) *TestReport {
	report := &TestReport{Untested: []string{}, Problems: c.compileProblems()}
	for _, r := range c.set.Rules() {
		if len(r.Tests) == 0 {
			report.Untested = append(report.Untested, r.Name)
		}
		for _, t := range r.Tests {
			if problem, failed := c.runTest(ctx, r, t); failed {
				report.Failed++
				report.Problems = append(report.Problems, problem)
			} else {
				report.Passed++
			}
		}
	}
	return report
}

func (c *Checker) runTest(ctx context.Context, r rules.Rule, t rules.Test) (p rules.Problem, failed bool) {
	// A test is about the rule alone, so a lesson that cannot be looked up is no failure.
	_, decision, _ := c.decide(ctx, c.m.Project.Root, t.Kind, Subject{Text: t.Subject, Removed: t.Removed, Added: t.Added})
	hits := decision.Hits
	i := slices.IndexFunc(hits, func(h Hit) bool { return r.Caused(h.Firing) })
	switch fired := i >= 0; {
	case fired == t.Fires:
		return p, false
	case fired:
		return c.set.ProblemAt(t.Position, fmt.Sprintf("rule %q should be quiet on %s %q, but %s matches", r.Name, t.Kind, t.Subject, hits[i].Pattern), ""), true
	}
	why := ""
	spared := decision.Excepted
	if i := slices.IndexFunc(spared, func(h Hit) bool { return r.Caused(h.Firing) }); i >= 0 {
		why = spared[i].Pattern + " excepts it"
	} else if t.Kind.IsChange() && r.NeedsText && t.Removed+t.Added == "" {
		why = `give the test the edit's text, with adding "..." or removing "..."`
	} else if !slices.ContainsFunc(r.Kinds, func(on rules.Kind) bool { return covers(on, t.Kind) }) {
		why = fmt.Sprintf(`it has no "on %s" line`, t.Kind)
	}
	return c.set.ProblemAt(t.Position, fmt.Sprintf("rule %q should fire on %s %q, but does not", r.Name, t.Kind, t.Subject), why), true
}

// covers reports whether a rule's trigger can fire for a test's.
func covers(on, tested rules.Kind) bool {
	return on.Covers(tested) || on == rules.Modify && tested == rules.Edit
}
