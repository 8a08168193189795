package main

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/session"
)

type addCmd struct {
	ID          string   `name:"id" help:"The lesson's id; made from the description by default."`
	Description string   `short:"d" help:"One line that says what to do, and when. By default the text, if that is one line in quotes."`
	Type        string   `help:"Such as feedback, project, reference or user."`
	Topic       string   `help:"Its section in the catalog."`
	When        []string `sep:"none" placeholder:"LINE" help:"When it matters; gitmem triggers --help has the forms. Repeatable."`
	Path        []string `sep:"none" placeholder:"GLOB" help:"Show it when the agent reads or edits such files."`
	Command     []string `sep:"none" placeholder:"PHRASE" help:"Pause such a command once, to show it."`
	Keyword     []string `sep:"none" placeholder:"WORD" help:"Another word or phrase that should find it."`
	Anchor      []string `sep:"none" placeholder:"FILE[:FROM-TO]" help:"Flag it when this code changes."`
	Supersedes  []string `sep:"none" placeholder:"ID" help:"The lesson that this one replaces."`
	ValidAt     string   `placeholder:"DATE" help:"When it became true."`
	Project     string   `placeholder:"NAME" help:"Limit it to one of the projects that share this memory."`
	Scope       string   `enum:",branch" default:"" placeholder:"branch" help:"Let hooks show it only in checkouts that have this branch's work."`
	Pinned      bool     `help:"Load it at every session start."`
	Private     bool     `help:"Keep it out of the shared history."`
	Sensitive   bool     `help:"Private, and never shown by a hook."`
	Body        []string `arg:"" optional:"" help:"The text, or - for standard input."`
	jsonFlag
}

func (c *addCmd) Run(e *env) (err error) {
	l := lesson.Lesson{
		ID: c.ID, Description: c.Description, Type: c.Type, Topic: c.Topic, Project: c.Project, Scope: c.Scope,
		Keywords: c.Keyword, When: c.When, Paths: c.Path, Commands: c.Command, Supersedes: c.Supersedes,
		Private: c.Private, Sensitive: c.Sensitive, Pinned: c.Pinned,
	}
	var opts memory.AddOptions
	opts.Dir, err = os.Getwd()
	if err != nil {
		return err
	}
	l.ValidAt, err = dateFlag("--valid-at", c.ValidAt)
	if err != nil {
		return err
	}
	l.Anchors, err = anchorFlags(c.Anchor)
	if err != nil {
		return err
	}
	l.Body, err = e.textOf(c.Body, lesson.MaxSize)
	if err != nil {
		return err
	}
	if l.Description == "" {
		l.Description, l.Body = strings.TrimSpace(l.Body), ""
		// Bare words may be file names, typed as for git add.
		if len(c.Body) != 1 || !strings.Contains(l.Description, " ") || strings.Contains(l.Description, "\n") {
			return usagef("give the lesson as one sentence in quotes, or sum it up with --description")
		}
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	writer := cmp.Or(session.CommandCall(os.Args).Take(m.Local()), m.Session())
	m.WrittenBy(writer)
	opts.Edited = session.JustEdited(m.Local(), writer)
	written, err := m.Add(e.ctx, l, opts)
	if err != nil {
		return err
	}
	if len(c.Body) == 0 && e.piped {
		e.warn(errors.New("the lesson has no body; standard input is read only if the body is given as -"))
	}
	return e.printWritten(c.jsonFlag, "Added", written)
}
