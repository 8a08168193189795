package main

import (
	"gitmem/internal/term"
	"gitmem/internal/upkeep"
)

type archiveCmd struct {
	Lessons archiveLessonsCmd `cmd:"" default:"withargs" help:"Archive lessons; the word \"lessons\" may be left out."`
	Prune   archivePruneCmd   `cmd:"" help:"List the lessons that were archived long ago, and delete them if told to."`
}

type archiveLessonsCmd struct {
	IDs []string `arg:"" name:"id" help:"The lessons to take out of recall."`
	jsonFlag
}

func (c *archiveLessonsCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	e.warnOfRules(m, c.IDs...)
	written, err := upkeep.Archive(e.ctx, m, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Archived", written)
}

type archivePruneCmd struct {
	Apply bool `aliases:"yes" help:"Delete them without asking; they stay in history."`
	jsonFlag
}

func (c *archivePruneCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	expired, err := upkeep.Expired(e.ctx, m)
	if err != nil {
		return err
	}
	if !c.Apply || len(expired) == 0 {
		err := e.print(c.jsonFlag, expired, func() { printSection(e, "Can be deleted", expired, 0, proposalLine) })
		if err != nil {
			return err
		}
		if len(expired) == 0 {
			e.stderr.Styled(term.Dim, "No lesson has been archived for longer than archive.retention_months.\n")
			return nil
		}
		if c.JSON || !e.confirm("Delete "+count(len(expired), "lesson")+"?") {
			e.stderr.Styled(term.Dim, "Nothing was deleted; `gitmem archive prune --apply` does it.\n")
			return nil
		}
	}
	pruned, err := upkeep.Prune(e.ctx, m, expired)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, pruned, func() {
		printSection(e, "Deleted, and kept in history", pruned, 0, proposalLine)
	})
}

type restoreCmd struct {
	IDs []string `arg:"" name:"id" help:"The archived, retired, superseded or removed lessons."`
	jsonFlag
}

func (c *restoreCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := upkeep.Restore(e.ctx, m, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Restored", written)
}
