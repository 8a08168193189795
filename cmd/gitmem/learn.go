package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/term"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

type learnCmd struct {
	Find   learnFindCmd   `cmd:"" default:"withargs" help:"Look for candidates and list them, the best first. This is the default."`
	Show   learnShowCmd   `cmd:"" help:"Print a candidate's draft and evidence."`
	Accept learnAcceptCmd `cmd:"" help:"Make a lesson of a candidate."`
	Reject learnRejectCmd `cmd:"" help:"Drop candidates for good."`
}

// firstPage is how many candidates a person is shown at once.
const firstPage = 20

type learnFindCmd struct {
	Range string  `placeholder:"REVS" help:"Read only these commits, such as v2.0..HEAD."`
	Limit natural `help:"At most this many; by default 20, and all for --json."`
	jsonFlag
}

func (c *learnFindCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	progress, finish := e.progress("Reading fixes")
	all, err := learn.Run(e.ctx, m, learn.Options{Revisions: c.Range, Progress: progress})
	finish()
	if err != nil {
		return err
	}
	if m.Project.Shallow() {
		e.warn(errors.New("this clone is shallow; `git fetch --unshallow` brings the rest of its history"))
	}
	limit := c.Limit.orAll()
	if !c.JSON {
		limit = cmp.Or(int(c.Limit), firstPage)
	}
	shown := all[:min(len(all), limit)]
	const none = "Nothing to propose: no revert, explained fix or correction that a lesson does not cover."
	err = printList(e, c.jsonFlag, shown, none, func(c learn.Candidate) {
		e.printLine(c.ID, c.Proposal.Description)
		e.printEvidence(c.Evidence[0])
	})
	if len(all) > 0 && !c.JSON {
		e.stderr.Styled(term.Dim, "\n%d of %s. None is recalled or synced until it is accepted.\n"+
			"Go through them in `gitmem review`, or with `gitmem learn show|accept|reject ID`.\n",
			len(shown), count(len(all), "candidate"))
	}
	return err
}

func (e *env) printEvidence(ev learn.Evidence) {
	source := cmp.Or(ev.Commit[:min(len(ev.Commit), 10)], ev.Message, "session")
	e.stdout.Styled(term.Dim, "  %s %s: %s\n", source, ev.Time.Local().Format(time.DateOnly), ev.Quote)
}

func (e *env) printCandidate(c learn.Candidate) {
	e.printLine(c.ID, c.Proposal.Description, when(c.Private, "private"))
	e.printf("\n")
	e.printIndented("    ", c.Proposal.Body)
	e.printf("\n")
	for _, ev := range c.Evidence {
		if strings.Contains(c.Proposal.Body, ev.Quote) {
			ev.Quote = "as quoted above"
		}
		e.printEvidence(ev)
	}
}

type learnShowCmd struct {
	ID string `arg:"" help:"A candidate."`
	jsonFlag
}

func (c *learnShowCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	candidate, err := learn.Get(m.Library, c.ID)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, candidate, func() { e.printCandidate(candidate) })
}

type learnAcceptCmd struct {
	ID          string `arg:"" help:"A candidate."`
	File        string `arg:"" optional:"" help:"A file with a better body, or - for standard input."`
	Description string `short:"d" help:"A better description."`
	jsonFlag
}

func (c *learnAcceptCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	var body []byte
	if c.File != "" {
		body, err = e.readInput(c.File, lesson.MaxSize)
		if err != nil {
			return err
		}
	}
	text, err := lesson.Decode(body)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	written, err := upkeep.Accept(e.ctx, m, c.ID, learn.Proposal{Description: c.Description, Body: text})
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, written, func() { e.printAccepted(written) })
}

func (e *env) printAccepted(w memory.Written) {
	e.printf("Added %s%s\n", w.ID, when(w.Private, ", private until `gitmem share`"))
	for _, advice := range w.Advice {
		e.warn(errors.New(advice))
	}
}

type learnRejectCmd struct {
	IDs []string `arg:"" name:"id" help:"Candidates."`
}

func (c *learnRejectCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	for _, id := range c.IDs {
		if err := learn.Reject(m.Library, id); err != nil {
			return err
		}
		e.printf("Rejected %s\n", id)
	}
	return nil
}
