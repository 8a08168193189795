package hooks

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// recallAtStop holds up the end of a turn for what is due then: the lessons of files that
// scripts changed, of the agent's answer, of the step finish, and of an edit that lacks its companion.
func recallAtStop(e *event) error {
	turn := e.state.Turn
	e.state.Turn = session.Turn{Started: time.Now()}
	hidden, failed := e.findHiddenEdits(turn)
	happened := recall.Event{
		Moment: recall.AfterTurn, Call: hidden, Found: e.uncommittedText(hidden), Answer: e.Answer,
		Uncommitted: e.uncommitted,
	}
	if len(turn.Edited)+len(hidden.Edited) > 0 {
		happened.Step = rules.StepFinish
	}
	d, err := e.decide(happened)
	e.state.Progress = *d.Progress
	// A script is waiting for an unattended run's answer, which the agent's next words
	// would replace. Only what a rule denies is worth that.
	forbidden := slices.ContainsFunc(d.Notes, func(n recall.Note) bool { return n.Action == rules.Deny })
	if e.Unattended && !forbidden {
		return errors.Join(failed, err)
	}
	e.give(d)
	if notice := d.HoldUp(e.say, hidden.Edited); notice != "" {
		e.notices = append(e.notices, notice)
	}
	return errors.Join(failed, err)
}

// uncommitted asks git which files differ from HEAD. After a timeout there are none.
func (e *event) uncommitted() (changes []rules.Change) {
	ctx, cancel := context.WithTimeout(e.ctx, gitPatience)
	defer cancel()
	kinds, _ := changesIn(ctx, e.project, nil)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		changes = append(changes, rules.Change{Path: name, Kind: kinds[name]})
	}
	return changes
}
