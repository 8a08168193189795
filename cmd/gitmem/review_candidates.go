package main

import (
	"gitmem/internal/memory"
	"gitmem/internal/upkeep/learn"
)

// reviewCandidates asks about each candidate until the person quits.
func (e *env) reviewCandidates(m *memory.Memory, candidates []learn.Candidate) {
	for i, c := range candidates {
		e.printf("\n[%d/%d] ", i+1, len(candidates))
		e.printCandidate(c)
		if e.decideCandidate(m, c) != nil {
			return
		}
	}
}

// decideCandidate's only error is errQuit.
func (e *env) decideCandidate(m *memory.Memory, c learn.Candidate) error {
	for {
		var err error
		switch key := e.key("[a]ccept, accept and [e]dit, [r]eject [n]ext [q]uit"); key {
		case 'q':
			return errQuit
		case 'n', ' ':
		case 'r':
			err = learn.Reject(m.Workspace, c.ID)
		case 'a', 'e':
			err = e.acceptCandidate(m, c.ID, key == 'e')
		default:
			continue
		}
		if err == nil {
			return nil
		}
		e.warn(err)
	}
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
