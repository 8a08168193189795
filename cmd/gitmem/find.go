package main

import (
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search"
)

// maxPrompt is far above any real prompt.
const maxPrompt = 64 << 20

type filterFlags struct {
	Type  string `help:"Only lessons of this type."`
	Topic string `help:"Only lessons on this topic."`
	All   bool   `help:"Include closed and archived lessons."`
	viewFlags
}

func (f filterFlags) filter() (memory.Filter, error) {
	view, err := f.view()
	return memory.Filter{View: view, Type: f.Type, Topic: f.Topic, All: f.All}, err
}

type listCmd struct {
	Limit int `placeholder:"N" help:"At most this many."`
	filterFlags
	jsonFlag
}

func (c *listCmd) Run(e *env) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	m, err := e.memory()
	if err != nil {
		return err
	}
	items, err := m.List(e.ctx, filter)
	if err != nil {
		return err
	}
	if c.Limit > 0 {
		items = items[:min(c.Limit, len(items))]
	}
	problems, err := m.Problems(e.ctx)
	if err != nil {
		return err
	}
	for i := range problems[:min(len(problems), maxWarnings)] {
		e.warn(&problems[i])
	}
	return e.printItems(c.jsonFlag, items, "No lessons.")
}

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
	query.Text, err = e.words(c.Query, maxPrompt)
	if err != nil {
		return err
	}
	m, err := e.memory()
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
	return e.printItems(c.jsonFlag, items, "No lesson matches.")
}

func (e *env) printItems(f jsonFlag, items []memory.Item, none string) error {
	return printList(e, f, items, none, e.printItem)
}

func (e *env) printItem(item memory.Item) {
	marks := strings.Fields(when(item.Status != lesson.Active, item.Status) + when(item.Global && !e.global, " personal") +
		when(item.Private && !item.Sensitive, " private") + when(item.Sensitive, " sensitive") + when(item.Pinned, " pinned") +
		when(item.ByMeaning, " similar"))
	e.printLine(item.ID, item.Description, append(marks, item.Doubts()...)...)
}
