package main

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
	m, err := e.openToRead()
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
	return printList(e, c.jsonFlag, items, "No lessons.", e.printItem)
}

type catalogCmd struct{ jsonFlag }

func (c *catalogCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	entries, text, err := m.Catalog(e.ctx)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, entries, func() { e.stdout.Block(text) })
}
