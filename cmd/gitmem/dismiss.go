package main

import (
	"errors"

	"gitmem/internal/memory"
)

type dismissCmd struct {
	ID   string `arg:"" optional:"" help:"The lesson; by default the one that was hinted last."`
	Undo bool   `help:"Put its bar back."`
	jsonFlag
}

func (c *dismissCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	item, err := c.lesson(e, m)
	if err != nil {
		return err
	}
	record, done := m.Dismiss, "Dismissed %s: on this machine it now needs a stronger match, and is up for review. Rules and its own paths still show it.\n"
	if c.Undo {
		record, done = m.Vouch, "%s is hinted as before.\n"
	}
	use, err := record(item)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, memory.Used{Item: item, Use: use}, func() { e.printf(done, item.Key()) })
}

func (c *dismissCmd) lesson(e *env, m *memory.Memory) (memory.Item, error) {
	if c.ID != "" {
		return m.Find(e.ctx, c.ID, memory.View{})
	}
	item, found := m.LastHinted(e.ctx)
	if !found {
		return item, errors.New("no lesson has been hinted on this machine yet; name one")
	}
	return item, nil
}
