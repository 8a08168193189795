package main

import (
	"errors"
	"slices"

	"gitmem/internal/memory"
)

type dismissCmd struct {
	ID   string `arg:"" optional:"" help:"The lesson; by default the one that was shown last."`
	Undo bool   `help:"Show the lesson as readily as before, and let it pause calls again."`
	jsonFlag
}

func (c *dismissCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	item, err := c.lesson(e, m)
	if err != nil {
		return err
	}
	record := m.Dismiss
	done := "Dismissed %s: on this machine it now needs a stronger match, and is up for review. " +
		"Rules and its own paths still show it.\n"
	if c.Undo {
		record, done = m.Vouch, "%s is shown as readily as before, and may pause a call.\n"
	}
	used, err := record(item)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, used, func() { e.printf(done, item.Key()) })
}

func (c *dismissCmd) lesson(e *env, m *memory.Memory) (memory.Item, error) {
	if c.ID != "" {
		return m.Find(e.ctx, c.ID, memory.View{})
	}
	hinted := m.Uses(e.ctx, func(u memory.Use) bool { return u.Hints > 0 })
	if len(hinted) == 0 {
		return memory.Item{}, errors.New("no lesson has been shown on this machine yet; name one")
	}
	last := slices.MaxFunc(hinted, func(a, b memory.Used) int { return a.Use.LastHint.Compare(b.Use.LastHint) })
	return last.Item, nil
}
