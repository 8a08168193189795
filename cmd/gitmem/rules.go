package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/recall"
	"gitmem/internal/rulecheck"
	"gitmem/rules"
)

type rulesCmd struct {
	Check   rulesCheckCmd   `cmd:"" help:"Find broken rules, unknown settings, missing lessons and globs that match nothing."`
	Fmt     rulesFmtCmd     `cmd:"" help:"Put rules in the standard layout."`
	Test    rulesTestCmd    `cmd:"" help:"Run the rules' fires and quiet lines."`
	Explain rulesExplainCmd `cmd:"" help:"Say what fires on a path, a prompt or a command, and why."`
	Replay  rulesReplayCmd  `cmd:"" help:"Count how often each rule would have fired on past commits."`
}

// checkerFlags are embedded by the commands that hold rules against a project.
type checkerFlags struct {
	Lessons string `default:"origin/gitmem" placeholder:"BRANCH" help:"Before init, read lessons from this fetched branch (default: ${default})."`
	jsonFlag
}

// checker reads the named rule files or, given none, the project's.
func (f checkerFlags) checker(e *env, names ...string) (*rulecheck.Checker, error) {
	m, err := e.openLibrary()
	if err != nil {
		return nil, err
	}
	var files []rules.File
	for _, name := range names {
		data, err := e.readInput(name, fsutil.MaxTracked)
		if err != nil {
			return nil, err
		}
		absolute, _ := filepath.Abs(name)
		_, inStore := m.StorePath(absolute)
		files = append(files, rules.File{Name: name, Data: data, Untrusted: inStore})
	}
	return rulecheck.New(e.ctx, m, f.Lessons, files)
}

// reportFlags are embedded by the commands that CI runs.
type reportFlags struct {
	Files  []string `arg:"" optional:"" name:"file" help:"Rule files; by default, those that the hooks use."`
	Format string   `enum:"text,github,json" default:"text" help:"One of text, github (annotations for GitHub Actions) and json."`
	checkerFlags
}

// report prints the result of a check in the chosen format, and then its summary.
func (f reportFlags) report(
	e *env, data any, problems []rules.Problem, diff *rulecheck.Diff, summary string, failed bool,
) error {
	err := e.print(jsonFlag{f.JSON || f.Format == "json"}, data, func() {
		if f.Format == "github" {
			e.printForGitHub(rulecheck.Annotations(problems, diff), summary)
		} else {
			printProblems(e, problems)
			printRulesForDiff(e, diff)
		}
		e.stdout.Block(summary + "\n")
	})
	if err == nil && failed {
		return exitError(exitFailed)
	}
	return err
}

// printForGitHub prints as many annotations as GitHub keeps and the rest as text, and adds all to the job's summary.
func (e *env) printForGitHub(all []rulecheck.Annotation, outcome string) {
	kept, rest := rulecheck.Fit(all)
	for _, annotation := range kept {
		e.stdout.WorkflowCommand(annotation.Command())
	}
	for _, annotation := range rest {
		e.printf("%s\n", annotation)
	}
	if name := os.Getenv("GITHUB_STEP_SUMMARY"); name != "" && len(all) > 0 {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err == nil {
			_, err = file.WriteString(rulecheck.Summary(outcome, all))
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			e.warn(fmt.Errorf("the job's summary was not written: %w", err))
		}
	}
}

func printProblems(e *env, problems []rules.Problem) {
	for _, p := range problems {
		e.stdout.Block(p.Detail() + "\n")
	}
}

type rulesCheckCmd struct {
	reportFlags
	Diff      string `placeholder:"BASE" help:"Also list what applies to the changes since BASE, and fail on a deny."`
	RulesFrom string `placeholder:"REV" help:"Judge those changes by the rules of REV, so that they cannot lift a rule."`
}

func (c *rulesCheckCmd) Validate() error {
	if c.RulesFrom != "" && c.Diff == "" {
		return errors.New("--rules-from needs --diff BASE, the changes to judge")
	}
	return nil
}

func (c *rulesCheckCmd) Run(e *env) error {
	checker, err := c.checker(e, c.Files...)
	if err != nil {
		return err
	}
	report, err := checker.Check(e.ctx, c.Diff, c.RulesFrom)
	if err != nil {
		return err
	}
	errs := rulecheck.CountErrors(report.Problems)
	summary := fmt.Sprintf("%s, %s, %s",
		count(report.Rules, "rule"), count(errs, "problem"), count(len(report.Problems)-errs, "warning"))
	if report.Diff != nil {
		summary += fmt.Sprintf("; %s, denied by %s",
			count(len(report.Diff.Files), "changed file"), count(report.Diff.Denied(), "rule"))
	}
	if report.Diff != nil && len(report.Diff.Files) > recall.MaxCuedFiles {
		summary += fmt.Sprintf("\nRules and triggers were tried on every file, and derived cues on the first %d.",
			recall.MaxCuedFiles)
	}
	if report.Diff != nil && len(report.Diff.TooLarge) > 0 {
		summary += fmt.Sprintf("\nOver %d MiB, and so judged by path and not by text: %s",
			git.MaxCompared>>20, joinFirst(report.Diff.TooLarge, maxFilesNamed))
	}
	if !report.LessonsChecked {
		summary += fmt.Sprintf("\nLessons were not checked: there is no store here, and %s has not been fetched.",
			c.Lessons)
	}
	return c.report(e, report, report.Problems, report.Diff, summary, report.Failed())
}

// printRulesForDiff lists the rules and lessons that apply to the changes of --diff.
func printRulesForDiff(e *env, diff *rulecheck.Diff) {
	if diff == nil {
		return
	}
	for _, f := range diff.Rules {
		places := slices.Clone(f.Files)
		for i, line := range f.Lines {
			if line > 0 {
				places[i] += ":" + strconv.Itoa(line)
			}
		}
		e.printf("%s:%d: rule %q: %s\n    %s\n",
			f.File, f.Line, f.Rule, rulecheck.Advice(f.Firing), joinFirst(places, maxFilesNamed))
	}
	printLessonsThatApply(e, diff.Lessons)
}

func printLessonsThatApply(e *env, lessons []rulecheck.Lesson) {
	for _, l := range lessons {
		e.printf("lesson %s: %s\n    %s\n",
			l.ID, l.Description, strings.TrimSuffix(l.Why+": "+joinFirst(l.Files, maxFilesNamed), ": "))
	}
}

type rulesTestCmd struct{ reportFlags }

func (c *rulesTestCmd) Run(e *env) error {
	checker, err := c.checker(e, c.Files...)
	if err != nil {
		return err
	}
	report := checker.Test(e.ctx)
	summary := fmt.Sprintf("%s passed, %d failed", count(report.Passed, "test"), report.Failed)
	if n := len(report.Untested); n > 0 {
		summary += fmt.Sprintf("; %s without tests", count(n, "rule"))
	}
	return c.report(e, report, report.Problems, nil, summary, rulecheck.CountErrors(report.Problems) > 0)
}

// maxFilesNamed is how many files a line of a report names.
const maxFilesNamed = 5
