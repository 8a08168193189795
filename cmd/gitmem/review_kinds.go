package main

import (
	"errors"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

// choose asks until one of the actions has worked, or the person moves on. Its
// only error is errQuit.
func (e *env) choose(prompt string, actions map[rune]func() error) (settled bool, _ error) {
	for {
		key := e.key(prompt + " [n]ext [q]uit")
		switch {
		case key == 'q':
			return false, errQuit
		case key == 'n' || key == ' ':
			return false, nil
		case actions[key] != nil:
			err := actions[key]()
			if err == nil {
				return true, nil
			}
			e.warn(err)
		}
	}
}

func (e *env) reviewConflict(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	conflicts, err := m.Conflicts()
	at := slices.IndexFunc(conflicts, func(c memory.Conflict) bool { return c.ID == entry.ID })
	if at < 0 {
		return false, err // it has been resolved since the queue was made
	}
	e.printConflict(conflicts[at])
	keep := func(side string) func() error {
		return func() error {
			_, err := m.Writer().Resolve(e.ctx, entry.ID, side, nil)
			return err
		}
	}
	return e.choose("Keep the current version [c] or the other [o]", map[rune]func() error{'c': keep(memory.KeepCurrent), 'o': keep(memory.KeepOther)})
}

func (e *env) reviewKeptBack(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	e.printEntry(entry)
	return e.choose("[s]hare it as it is, [e]dit it, make it [p]rivate", map[rune]func() error{
		's': func() error {
			if e.key("Share "+entry.ID+" with the team? [y/N]") != 'y' {
				return errors.New("not shared")
			}
			_, err := m.Writer().Share(e.ctx, entry.ID)
			return err
		},
		'e': func() error {
			_, err := e.editInEditor(m, entry.ID, "")
			return err
		},
		'p': func() error {
			_, err := m.Writer().Unshare(e.ctx, entry.ID)
			return err
		},
	})
}

func (e *env) reviewCandidate(m *memory.Memory, id string) (settled bool, err error) {
	c, err := learn.Get(m.Workspace, id)
	if err != nil {
		return false, err
	}
	e.printCandidate(c)
	return e.choose("[a]ccept, accept and [e]dit, [r]eject", map[rune]func() error{
		'a': func() error { return e.acceptCandidate(m, id, false) },
		'e': func() error { return e.acceptCandidate(m, id, true) },
		'r': func() error { return learn.Reject(m.Workspace, id) },
	})
}

func (e *env) acceptCandidate(m *memory.Memory, id string, edit bool) error {
	written, err := learn.Accept(e.ctx, m, id, learn.Draft{})
	if err != nil {
		return err
	}
	e.printAccepted(written)
	if edit {
		if _, err := e.editInEditor(m, written.ID, ""); err != nil {
			e.warn(err) // the lesson stands as it was drafted
		}
	}
	return nil
}

func (e *env) reviewDream(m *memory.Memory) (settled bool, err error) {
	plan, err := upkeep.Dream(e.ctx, m)
	if err != nil {
		return false, err
	}
	e.printf("The clean-up plan\n")
	(&dreamCmd{Limit: previewLines}).printPlan(e, plan)
	if plan.Changes() == 0 {
		return e.choose("Only a person or an agent can judge these.", nil)
	}
	return e.choose("[a]pply its changes", map[rune]func() error{'a': func() error {
		_, err := upkeep.Apply(e.ctx, m)
		return err
	}})
}
