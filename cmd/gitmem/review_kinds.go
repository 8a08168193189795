package main

import (
	"fmt"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

func (e *env) reviewConflict(m *memory.Memory, id string) (settled bool, err error) {
	conflicts, err := m.AuthoredConflicts(e.ctx)
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(conflicts, func(c memory.Conflict) bool { return c.ID == id })
	if at < 0 {
		return e.settledMeanwhile(id)
	}
	conflict := conflicts[at]
	e.printConflict(conflict)
	keep := func(label, side string) choice {
		return choice{label, func() error {
			_, err := m.Resolve(e.ctx, id, side, nil)
			return err
		}}
	}
	choices := []choice{keep("Keep the current version [c]", memory.KeepCurrent)}
	const digits = 9
	for i, side := range conflict.Others[:min(len(conflict.Others), digits)] {
		label := "the other [o]"
		if len(conflict.Others) > 1 {
			label = fmt.Sprintf("%.10s [%d]", side.Rev, i+1)
		}
		if side.Deleted {
			e.printPreview(conflict.Current) // there is no difference to show it
			label += ", which removes it"
		}
		choices = append(choices, keep(label, side.Rev))
	}
	return e.choose(choices...)
}

func (e *env) reviewCandidate(m *memory.Memory, id string) (settled bool, err error) {
	c, err := learn.Get(m.Library, id)
	if err != nil {
		return false, err
	}
	e.printCandidate(c)
	return e.choose(
		choice{"[a]ccept", func() error { return e.acceptCandidate(m, id, false) }},
		choice{"accept and [e]dit", func() error { return e.acceptCandidate(m, id, true) }},
		choice{"[r]eject", func() error { return learn.Reject(m.Library, id) }})
}

func (e *env) acceptCandidate(m *memory.Memory, id string, edit bool) error {
	written, err := upkeep.Accept(e.ctx, m, id, learn.Proposal{})
	if err != nil {
		return err
	}
	e.printAccepted(written)
	if edit {
		if _, err := e.editInEditor(m, written.ID, ""); err != nil {
			e.warn(err) // the lesson stands as it was proposed
		}
	}
	return nil
}

func (e *env) reviewDream(m *memory.Memory) (settled bool, err error) {
	plan, err := upkeep.Dream(e.ctx, m)
	if err != nil {
		return false, err
	}
	if plan.Changes()+plan.Questions() == 0 {
		return e.settledMeanwhile("The clean-up plan")
	}
	e.printf("The clean-up plan\n")
	(&dreamCmd{Limit: previewLines}).printPlan(e, plan)
	if plan.Changes() == 0 {
		return e.choose()
	}
	return e.choose(choice{"[a]pply its changes", func() error {
		_, err := upkeep.Apply(e.ctx, m)
		return err
	}})
}
