package main

import (
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/term"
)

type conflictsCmd struct{ jsonFlag }

func (c *conflictsCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	conflicts, err := m.AuthoredConflicts(e.ctx)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, conflicts, func() {
		for _, conflict := range conflicts {
			e.printConflict(conflict)
		}
		if len(conflicts) == 0 {
			e.printf("No conflicts.\n")
		} else {
			e.printf("End each with `gitmem resolve ID --keep current|other`, or --file with a merged text.\n")
		}
	})
}

func (e *env) printConflict(conflict memory.Conflict) {
	e.stdout.Styled(term.Bold, "%s\n", conflict.ID)
	if conflict.Rev != "" {
		e.printf("Current version %.10s%s\n", conflict.Rev, byWhom(conflict.Recorded))
	}
	for _, side := range conflict.Others {
		if side.Deleted {
			e.printf("The other side removed this lesson%s.\n", byWhom(side.Recorded))
			continue
		}
		e.printf("Other version %.10s%s, in %s\n", side.Rev, byWhom(side.Recorded), side.File)
		e.printDiff(side.Diff)
	}
}

func byWhom(r memory.Recorded) string {
	return when(r.Author != "", " ("+r.Author+", "+formatMinute(r.Date)+")")
}

type resolveCmd struct {
	ID   string `arg:"" help:"An id, or a unique stem or name."`
	Keep string `default:"current" placeholder:"current|other|REV" complete:"current|other" help:"The version to keep; by default the lesson as it is now."`
	File string `placeholder:"FILE|-" help:"A merged file to keep instead."`
	jsonFlag
}

func (c *resolveCmd) Run(e *env) (err error) {
	var text []byte
	if c.File != "" {
		text, err = e.readInput(c.File, lesson.MaxSize)
		if err != nil {
			return err
		}
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Resolve(e.ctx, c.ID, c.Keep, text)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Resolved", written)
}
