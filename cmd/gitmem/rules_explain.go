package main

import (
	"fmt"
	"os"
	"strings"

	"gitmem/internal/recall"
	"gitmem/internal/rulecheck"
	"gitmem/internal/shell"
	"gitmem/rules"
)

type rulesExplainCmd struct {
	Subject  []string `arg:"" name:"path-or-text" help:"A path, a prompt, a command, a tool, a step, an error or an answer; - reads standard input."`
	On       string   `enum:"any,read,edit,create,modify,delete,command,tool,step,prompt,error,answer" default:"any" placeholder:"TRIGGER" help:"Try one trigger only: read, edit, create, modify, delete, command, tool, step, prompt, error or answer."`
	Adding   string   `placeholder:"TEXT" help:"The text that the edit adds."`
	Removing string   `placeholder:"TEXT" help:"The text that the edit removes."`
	With     string   `placeholder:"TEXT" help:"The tool's arguments."`
	checkerFlags
}

func (c *rulesExplainCmd) Run(e *env) error {
	subject, err := e.textOf(c.Subject, shell.MaxLength)
	if err != nil {
		return err
	}
	checker, err := c.checker(e)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	tried := rulecheck.Subject{Text: strings.TrimSpace(subject), Removed: c.Removing, Added: c.Adding, Arguments: c.With}
	x, err := checker.Explain(e.ctx, dir, tried, c.On)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, x, func() {
		warnOfProblems(e, x.Problems)
		for _, h := range x.Rules {
			e.printf("%s:%d: rule %q fires on %s: %s matches\n    %s\n",
				h.File, h.Line, h.Rule, triggerText(h), h.Pattern, rulecheck.Advice(h.Firing))
		}
		for _, h := range x.Excepted {
			e.printf("%s:%d: rule %q is quiet on %s: %s excepts it\n",
				h.File, h.Line, h.Rule, triggerText(h), h.Pattern)
		}
		printLessonsThatApply(e, x.Lessons)
		if x.Closes {
			e.printf("As a prompt, it closes the session.\n")
		}
		if len(x.Tasks) > 0 {
			e.printf("It closes tasks: %s\n", strings.Join(x.Tasks, ", "))
		}
		if x.Unjudged {
			e.printf("As a command, it is refused: it is too large or too nested to check against the deny rules.\n")
		}
		if len(x.Rules)+len(x.Lessons)+len(x.Tasks) == 0 && !x.Closes && !x.Unjudged {
			e.printf("Nothing fires; tried as %s.\n",
				strings.ReplaceAll(strings.Trim(fmt.Sprint(x.Triggers), "[]"), " ", ", "))
		}
		if x.NeedsText {
			e.printf("A rule for this path depends on the edit's text; give it with --adding or --removing.\n")
		}
	})
}

func triggerText(h recall.Hit) string { return strings.TrimSpace(h.Trigger.String() + " " + h.Path) }

// warnOfProblems prints the faults in the rules, so that a broken rule does not pass for a quiet one.
func warnOfProblems(e *env, problems []rules.Problem) {
	for _, p := range problems {
		e.warn(p)
	}
}

type rulesReplayCmd struct {
	Range string `arg:"" optional:"" default:"HEAD" help:"Commits, such as main~100..main; by default, all of this branch."`
	checkerFlags
}

func (c *rulesReplayCmd) Run(e *env) error {
	checker, err := c.checker(e)
	if err != nil {
		return err
	}
	replay, err := checker.Replay(e.ctx, c.Range)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, replay, func() {
		warnOfProblems(e, replay.Problems)
		e.printf("%s in %s\n%7s %5s %6s\n", count(replay.Commits, "commit"), replay.Range, "commits", "share", "files")
		printTallies := func(kind string, tallies []rulecheck.Tally) {
			for _, t := range tallies {
				e.printf("%7d %4d%% %6d  %s %q\n",
					t.Commits, 100*t.Commits/max(replay.Commits, 1), t.Files, kind, t.Name)
			}
		}
		printTallies("rule", replay.Rules)
		printTallies("lesson", replay.Lessons)
		for _, name := range replay.Skipped {
			e.printf("%7s %5s %6s  rule %q (commits record only edits)\n", "-", "-", "-", name)
		}
	})
}
