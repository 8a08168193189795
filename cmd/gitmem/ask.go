package main

import (
	"errors"
	"strings"

	"gitmem/internal/recall/ask"
	"gitmem/internal/term"
)

type askCmd struct {
	Question []string `arg:"" help:"In English or Russian, or - for standard input."`
	Source   string   `enum:",lesson,graph,conversation,journal" default:"" placeholder:"SOURCE" help:"Look only here: lesson, graph, conversation or journal."`
	Limit    natural  `default:"5" help:"At most this many from each source; 0 for all."`
	jsonFlag
}

func (c *askCmd) Run(e *env) error {
	question, err := e.requiredText(c.Question, "question")
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	answer, err := ask.Ask(e.ctx, m, ask.Question{Text: question, Only: ask.Source(c.Source), Limit: c.Limit.orAll()})
	if err != nil {
		return err
	}
	var searched []string
	for _, source := range answer.Searched {
		searched = append(searched, string(source))
	}
	return printList(e, c.jsonFlag, answer.Results,
		"Nothing found. Sources searched: "+strings.Join(searched, ", ")+".", e.printAnswer)
}

func (e *env) printAnswer(r ask.Result) {
	e.stdout.Styled(term.Dim, "[%s] ", r.Source)
	date := when(!r.Time.IsZero(), r.Time.Format("2006-01-02"))
	if r.Source == ask.FromJournal {
		e.printLine(r.ID, "", r.Note, date)
		e.printIndented("  ", r.Text)
		return
	}
	e.printLine(r.ID, r.Text, r.Status, r.Note, date)
}

type briefCmd struct {
	Topic     []string `arg:"" help:"Plain words or file names, or - for standard input."`
	MaxTokens natural  `default:"600" help:"The budget; 0 for none."`
	jsonFlag
}

func (c *briefCmd) Run(e *env) error {
	topic, err := e.requiredText(c.Topic, "topic")
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	brief, err := ask.Brief(e.ctx, m, topic, int(c.MaxTokens))
	if errors.Is(err, ask.ErrBudget) {
		return usagef("--max-tokens: %w", err)
	} else if err != nil {
		return err
	}
	return e.print(c.jsonFlag, brief, func() { e.stdout.Block(brief.Text) })
}
