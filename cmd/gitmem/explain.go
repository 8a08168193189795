package main

import (
	"os"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/term"
)

func (c *searchCmd) explain(e *env, m *memory.Memory, query memory.Query) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	outcome, err := recall.Preview(e.ctx, m.Library, recall.Event{Moment: recall.AtPrompt, Dir: dir, Prompt: query.Text})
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
			e.printf("  score %.2f; the hook would %sshow it: %s\n", r.Score, when(!r.Hook.Shown, "not "), r.Hook.Reason)
			for _, line := range r.Why.Lines() {
				e.stdout.Styled(term.Dim, "    %s\n", line)
			}
		}
	})
}
