package main

import (
	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/internal/term"
)

type searchCmd struct {
	Query   []string `arg:"" help:"Plain words, or - for standard input."`
	Limit   int      `default:"10" placeholder:"N" help:"At most this many; 0 for all."`
	Explain bool     `help:"Say why each lesson scored, and whether the hook would show it."`
	filterFlags
	jsonFlag
}

func (c *searchCmd) Run(e *env) (err error) {
	if c.Limit < 0 {
		return usagef("--limit cannot be negative")
	}
	query := memory.Query{Limit: c.Limit}
	query.Filter, err = c.filter()
	if err != nil {
		return err
	}
	query.Text, err = e.textOf(c.Query, maxPrompt)
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	if c.Explain {
		return c.explain(e, m, query)
	}
	items, err := search.Lessons(e.ctx, m.Library, query)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, items, "No lesson matches.", e.printItem)
}

func (c *searchCmd) explain(e *env, m *memory.Memory, query memory.Query) error {
	outcome, err := e.previewPrompt(m, query.Text)
	if err != nil {
		return err
	}
	results, err := outcome.Explain(e.ctx, m.Library, query)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, results, func() {
		if len(results) == 0 {
			e.stderr.Styled(term.Dim, "No lesson matches.\n")
		}
		for i, r := range results {
			e.stdout.Block(when(i > 0, "\n"))
			e.printItem(r.Item)
			e.printf("  score %.2f; the hook would %sshow it: %s\n",
				r.Score, when(!r.Hook.Shown, "not "), r.Hook.Reason)
			for _, line := range r.Why.Lines() {
				e.stdout.Styled(term.Dim, "    %s\n", line)
			}
		}
	})
}
