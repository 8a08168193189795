package rulecheck

import (
	"context"
	"fmt"
	"slices"

	"gitmem/internal/recall"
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
	var earlier []*rules.Subject
	for _, before := range t.After {
		earlier = append(earlier, before.About())
	}
	subject := Subject{t.Subject, t.Removed, t.Added, t.Arguments, rules.Earlier(earlier...)}
	// A test is about the rule alone, so a lesson that cannot be looked up is no failure.
	_, decision, _ := c.decide(ctx, c.lib.Project.Root, t.Kind, subject)
	ofRule := func(h recall.Hit) bool { return r.Caused(h.Firing) }
	hit, excepted := slices.IndexFunc(decision.Hits, ofRule), slices.IndexFunc(decision.Excepted, ofRule)
	covers := func(on rules.Kind) bool {
		return on.Covers(t.Kind) || on == rules.Modify && t.Kind == rules.Edit ||
			on == rules.Step && (t.Kind == rules.Command || t.Kind == rules.Tool || t.Kind == rules.Prompt)
	}
	message, hint := fmt.Sprintf("rule %q should fire on %s %q, but does not", r.Name, t.Kind, t.Subject), ""
	switch {
	case t.Fires == (hit >= 0):
		return p, false
	case hit >= 0:
		message = fmt.Sprintf("rule %q should be quiet on %s %q, but %s matches",
			r.Name, t.Kind, t.Subject, decision.Hits[hit].Pattern)
	case excepted >= 0:
		hint = decision.Excepted[excepted].Pattern + " excepts it"
	case t.Kind.IsChange() && r.NeedsText && t.Removed+t.Added == "":
		hint = `give the test the edit's text, with adding "..." or removing "..."`
	case !slices.ContainsFunc(r.Kinds, covers):
		hint = fmt.Sprintf(`it has no "on %s" line`, t.Kind)
	}
	return c.set.ProblemAt(t.Position, message, hint), true
}
