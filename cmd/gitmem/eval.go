package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"gitmem/internal/recall"
	"gitmem/internal/textutil"
)

type evalCmd struct {
	Queries string `arg:"" complete:"file" help:"JSON Lines such as {\"q\": \"a prompt\", \"relevant\": [\"an-id\"]}, or - for standard input."`
	Misses  bool   `help:"List the prompts that went wrong."`
	jsonFlag
}

func (c *evalCmd) Run(e *env) error {
	data, err := e.readInput(c.Queries, maxPrompt)
	if err != nil {
		return err
	}
	cases, err := recall.ParseCases(c.Queries, data)
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	report, err := recall.Evaluate(e.ctx, m.Library, dir, cases)
	if err != nil {
		return err
	}
	for _, label := range report.Unknown[:min(len(report.Unknown), maxWarnings)] {
		e.warn(fmt.Errorf("%s:%d: no lesson is called %q", c.Queries, label.Line, label.Lesson))
	}
	if more := len(report.Unknown) - maxWarnings; more > 0 {
		e.warn(fmt.Errorf("and %d more; --json lists them", more))
	}
	return e.print(c.jsonFlag, report, func() {
		if c.Misses {
			for _, miss := range report.Misses {
				e.printMiss(miss)
			}
		}
		e.printf("served     %s\nquiet      %s\nprecision  %s\nhit@5      %s\n",
			report.Served, report.Quiet, report.Precision, report.Hit)
	})
}

func (e *env) printMiss(miss recall.Miss) {
	list := func(ids []string) string { return cmp.Or(strings.Join(ids, ", "), "nothing") }
	e.printf("line %d: %s\n  wanted %s%s\n  shown  %s\n", miss.Line, textutil.Shorten(miss.Prompt, 100),
		list(miss.Relevant), when(miss.Rank > 0, fmt.Sprintf(" (result %d of search)", miss.Rank)), list(miss.Shown))
}
