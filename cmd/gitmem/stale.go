package main

import (
	"fmt"

	"gitmem/internal/lesson"
	"gitmem/internal/term"
	"gitmem/internal/upkeep"
)

type staleCmd struct {
	Check bool `help:"Exit with 1 if anything is stale."`
	jsonFlag
}

func (c *staleCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	findings, err := upkeep.Stale(e.ctx, m)
	if err != nil {
		return err
	}
	err = e.print(c.jsonFlag, findings, func() {
		for i, f := range findings {
			if i == 0 || findings[i-1].ID != f.ID {
				e.stdout.Styled(term.Bold, "%s", f.ID)
				e.printf("  %s\n", f.Description)
			}
			e.printf("  - %s\n", f.Reason)
		}
		if len(findings) == 0 {
			e.stderr.Styled(term.Dim, "Nothing is stale.\n")
		} else {
			e.stderr.Styled(term.Dim,
				"Edit, `gitmem confirm` or `gitmem retire` each; `gitmem review` goes through them. "+
					"Only an edit mends a path or a link.\n")
		}
	})
	if err == nil && c.Check && len(findings) > 0 {
		return fmt.Errorf("%s", count(len(findings), "finding"))
	}
	return err
}

type confirmCmd struct {
	ID       string   `arg:"" help:"The lesson that still holds."`
	Words    []string `arg:"" optional:"" name:"evidence" help:"What showed that it holds."`
	Evidence string   `short:"m" placeholder:"TEXT" help:"The same, as a flag."`
	Anchor   []string `sep:"none" placeholder:"FILE[:FROM-TO]" help:"Anchor it to this code instead."`
	jsonFlag
}

func (c *confirmCmd) Run(e *env) error {
	anchors, err := anchorFlags(c.Anchor)
	if err != nil {
		return err
	}
	words, err := e.textOf(c.Words, lesson.MaxSize)
	if err != nil {
		return err
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Confirm(e.ctx, c.ID, c.Evidence+" "+words, anchors...)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Confirmed", written)
}
