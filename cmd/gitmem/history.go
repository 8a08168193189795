package main

import (
	"fmt"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/term"
)

type logCmd struct {
	ID      string `arg:"" optional:"" help:"Only this lesson, even a removed one."`
	Session string `help:"Only this agent session."`
	Limit   int    `short:"n" default:"100" placeholder:"N" help:"At most this many commits; 0 for all."`
	Patch   bool   `short:"p" help:"Show each change's text."`
	jsonFlag
}

func (c *logCmd) Run(e *env) error {
	if c.Limit < 0 {
		return usagef("--limit cannot be negative")
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	entries, err := m.Log(e.ctx, memory.LogQuery{Lesson: c.ID, Session: c.Session, Limit: c.Limit})
	for i := 0; i < len(entries) && c.Patch && err == nil; i++ {
		entries[i].Changes, err = m.WithDiffs(entries[i].Changes)
	}
	if err != nil {
		return err
	}
	if c.Limit > 0 && len(entries) == c.Limit {
		defer e.stderr.Styled(term.Dim, "These are the newest %d; --limit 0 lists all.\n", c.Limit)
	}
	return e.print(c.jsonFlag, entries, func() {
		for _, entry := range entries {
			e.stdout.Styled(term.Yellow, "%.10s", entry.Commit)
			e.printf("  %s  %s%s",
				entry.Date.Format("2006-01-02 15:04"), entry.Subject, when(entry.Private, " (private)"))
			e.stdout.Styled(term.Dim, "  %s%s%s", entry.Author,
				when(entry.Client != "", ", "+entry.Client), when(entry.Session != "", ", session "+entry.Session))
			e.printf("\n")
			for _, change := range entry.Changes {
				e.printDiff(change.Diff)
			}
		}
	})
}

type diffCmd struct {
	Target string `arg:"" optional:"" name:"id|rev" help:"A lesson or a commit; the last change by default."`
	From   string `placeholder:"WHEN" help:"Compare with the memory as of this date or revision."`
	To     string `placeholder:"WHEN" help:"Compare up to this date or revision; the present by default."`
	jsonFlag
}

func (c *diffCmd) Run(e *env) error {
	if from, to, isRange := strings.Cut(c.Target, ".."); isRange && from != "" && c.From == "" {
		c.Target, c.From, c.To = "", from, to
	}
	if c.To != "" && c.From == "" {
		return usagef("--to needs --from")
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	changes, err := m.Diff(e.ctx, memory.DiffQuery{Target: c.Target, From: c.From, To: c.To})
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, changes, func() {
		for _, change := range changes {
			e.printDiff(change.Diff)
		}
	})
}

type undoCmd struct {
	Target  string `arg:"" optional:"" name:"id|rev" help:"A commit, or a lesson whose last change to revert; your own last change by default."`
	Session string `help:"Revert everything that this agent session taught."`
	jsonFlag
}

func (c *undoCmd) Run(e *env) error {
	if c.Target != "" && c.Session != "" {
		return usagef("give either a change or --session")
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	undone, err := m.Undo(e.ctx, memory.UndoQuery{Target: c.Target, Session: c.Session})
	if err != nil {
		return err
	}
	err = e.print(c.jsonFlag, undone, func() {
		if len(undone.Changes) > 0 {
			e.printf("Reverted %s:\n", count(len(undone.Commits), "commit"))
			e.printChanges(undone.Changes)
			if undone.Redone {
				e.printf("That was an undo, so its change is back. To go further back, " +
					"pick a commit from `gitmem log` and run `gitmem undo COMMIT`.\n")
			}
		} else if len(undone.Kept) == 0 {
			e.printf("That is already undone.\n")
		}
	})
	if err == nil && len(undone.Kept) > 0 {
		return fmt.Errorf("%w: left as they are, because of later changes in the same place: %s",
			memory.ErrConflict, strings.Join(undone.Kept, ", "))
	}
	return err
}
