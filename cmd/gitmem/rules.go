package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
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
	m, err := e.library()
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
func (f reportFlags) report(e *env, data any, problems []rules.Problem, diff *rulecheck.Diff, summary string, failed bool) error {
	err := e.print(jsonFlag{f.JSON || f.Format == "json"}, data, func() {
		if f.Format == "github" {
			for _, annotation := range rulecheck.Annotations(problems, diff) {
				e.stdout.WorkflowCommand(annotation)
			}
		} else {
			printProblems(e, problems)
			printDiff(e, diff)
		}
		e.stdout.Block(summary + "\n")
	})
	if err == nil && failed {
		return exitError(exitFailed)
	}
	return err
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
	summary := fmt.Sprintf("%s, %s, %s", count(report.Rules, "rule"), count(errs, "problem"), count(len(report.Problems)-errs, "warning"))
	if report.Diff != nil {
		summary += fmt.Sprintf("; %s, denied by %s", count(len(report.Diff.Files), "changed file"), count(report.Diff.Denied(), "rule"))
	}
	if !report.LessonsChecked {
		summary += fmt.Sprintf("\nLessons were not checked: there is no store here, and %s has not been fetched.", c.Lessons)
	}
	return c.report(e, report, report.Problems, report.Diff, summary, report.Failed())
}

func printDiff(e *env, diff *rulecheck.Diff) {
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
		e.printf("%s:%d: rule %q: %s\n    %s\n", f.File, f.Line, f.Rule, rulecheck.Advice(f.Firing), someFiles(places))
	}
	printApplying(e, diff.Lessons)
}

func printApplying(e *env, lessons []rulecheck.Lesson) {
	for _, l := range lessons {
		e.printf("lesson %s: %s\n    %s\n", l.ID, l.Description, strings.TrimSuffix(l.Why+": "+someFiles(l.Files), ": "))
	}
}

func someFiles(files []string) string {
	const most = 5
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return strings.Join(files, ", ")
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

type rulesFmtCmd struct {
	Files []string `arg:"" optional:"" name:"file" help:"Rule files, or - to filter standard input; gitmem.rules by default."`
	Check bool     `help:"Change nothing; exit 1 if a file would change."`
	jsonFlag
}

type fmtResult struct {
	File     string          `json:"file"`
	Changed  bool            `json:"changed"` // with --check: would change
	Problems []rules.Problem `json:"problems,omitempty"`
}

func (c *rulesFmtCmd) Run(e *env) error {
	if len(c.Files) == 0 {
		p, err := project.Find(".")
		if err != nil {
			return err
		}
		if err := os.Chdir(p.Root); err != nil {
			return err
		}
		if _, err := os.Stat(memory.RulesFile); !errors.Is(err, fs.ErrNotExist) {
			c.Files = []string{memory.RulesFile}
		}
	}
	results, failed := []fmtResult{}, false
	for _, name := range c.Files {
		result, err := c.format(e, name)
		if err != nil {
			return err
		}
		results = append(results, result)
		failed = failed || result.Problems != nil || c.Check && result.Changed
	}
	err := e.print(c.jsonFlag, results, func() {
		for _, r := range results {
			for _, p := range r.Problems {
				e.stderr.Block(p.Detail() + "\n")
			}
			if r.Changed && c.Check {
				e.printf("%s is not formatted; run `gitmem rules fmt`\n", r.File)
			} else if r.Changed && r.File != "-" {
				e.printf("Formatted %s\n", r.File)
			}
		}
	})
	if err == nil && failed {
		return exitError(exitFailed)
	}
	return err
}

func (c *rulesFmtCmd) format(e *env, name string) (fmtResult, error) {
	data, err := e.readInput(name, fsutil.MaxTracked)
	if err != nil {
		return fmtResult{}, err
	}
	formatted, problems := rules.Format(rules.File{Name: name, Data: data})
	result := fmtResult{name, problems == nil && !bytes.Equal(data, formatted), problems}
	switch {
	case c.Check || problems != nil:
	case name == "-":
		if !c.JSON {
			_, err = e.stdout.Raw.Write(formatted)
		}
	case result.Changed:
		err = fsutil.Rewrite(name, formatted)
	}
	return result, err
}

type rulesExplainCmd struct {
	Subject  []string `arg:"" name:"path-or-text" help:"A path, a prompt, a command, a tool or an error; - reads standard input."`
	On       string   `enum:"any,read,edit,create,modify,delete,command,tool,prompt,error" default:"any" placeholder:"TRIGGER" help:"Try one trigger only: read, edit, create, modify, delete, command, tool, prompt or error."`
	Adding   string   `placeholder:"TEXT" help:"The text that the edit adds."`
	Removing string   `placeholder:"TEXT" help:"The text that the edit removes."`
	checkerFlags
}

func (c *rulesExplainCmd) Run(e *env) error {
	subject, err := e.words(c.Subject, maxPrompt)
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
	x, err := checker.Explain(e.ctx, dir, rulecheck.Subject{Text: strings.TrimSpace(subject), Removed: c.Removing, Added: c.Adding}, c.On)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, x, func() {
		warnOfProblems(e, x.Problems)
		for _, h := range x.Rules {
			e.printf("%s:%d: rule %q fires on %s: %s matches\n    %s\n", h.File, h.Line, h.Rule, cause(h), h.Pattern, rulecheck.Advice(h.Firing))
		}
		for _, h := range x.Excepted {
			e.printf("%s:%d: rule %q is quiet on %s: %s excepts it\n", h.File, h.Line, h.Rule, cause(h), h.Pattern)
		}
		printApplying(e, x.Lessons)
		if x.Closes {
			e.printf("As a prompt, it closes the session.\n")
		}
		if len(x.Tasks) > 0 {
			e.printf("It closes tasks: %s\n", strings.Join(x.Tasks, ", "))
		}
		if len(x.Rules)+len(x.Lessons)+len(x.Tasks) == 0 && !x.Closes {
			e.printf("Nothing fires; tried as %s.\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(x.Triggers), "[]"), " ", ", "))
		}
		if x.NeedsText {
			e.printf("A rule for this path depends on the edit's text; give it with --adding or --removing.\n")
		}
	})
}

func cause(h recall.Hit) string { return strings.TrimSpace(h.Trigger.String() + " " + h.Path) }

// warnOfProblems keeps a broken rule from passing for a quiet one.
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
				e.printf("%7d %4d%% %6d  %s %q\n", t.Commits, 100*t.Commits/max(replay.Commits, 1), t.Files, kind, t.Name)
			}
		}
		printTallies("rule", replay.Rules)
		printTallies("lesson", replay.Lessons)
		for _, name := range replay.Skipped {
			e.printf("%7s %5s %6s  rule %q (commits record only edits)\n", "-", "-", "-", name)
		}
	})
}
