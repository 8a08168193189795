package session

import (
	"context"
	"errors"
	"os"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/usage"
)

// A Debt is the lessons that applied to the edits of a session that ended
// without being closed. Each session has its own, so no other's end erases it.
type Debt struct {
	Session string            `json:"session"`
	Since   time.Time         `json:"since"`
	Reviews map[string]string `json:"reviews"` // as in [Review]
}

// LeaveDebt records what an ending session owes, if anything.
func LeaveDebt(d local.Dir, s *State) error {
	if s.Closed || len(s.Reviews) == 0 {
		return nil
	}
	return d.Save(local.Debts.For(s.ID), Debt{s.ID, s.Started, s.Reviews})
}

// Debts lists the debts, the latest first.
func Debts(d local.Dir) (debts []Debt) {
	for _, listed := range d.List(local.Debts) {
		debts = append(debts, local.Load[Debt](d, listed.File))
	}
	return debts
}

// Settle forgets a debt whose lessons have all been reviewed.
func Settle(d local.Dir, debt Debt) error { return d.Remove(local.Debts.For(debt.Session)) }

const (
	keptFor      = 30 * 24 * time.Hour
	keptSessions = 500
	// abandonedAfter is how long a silent session takes to count as ended, since a
	// client that is killed sends no last event.
	abandonedAfter = 12 * time.Hour
)

// Prune deletes old sessions and debts, ends the sessions that were abandoned, and shortens the logs.
func Prune(ctx context.Context, d local.Dir) error {
	var errs []error
	for _, folder := range []local.File{local.Sessions, local.Debts} {
		for i, listed := range d.List(folder) {
			if idle := time.Since(listed.Written); idle > keptFor || i >= keptSessions && idle > abandonedAfter {
				errs = append(errs, d.Remove(listed), d.Remove(listed.Lock()))
			}
		}
	}
	for _, listed := range d.List(local.Sessions) {
		if time.Since(listed.Written) > abandonedAfter {
			errs = append(errs, endAbandoned(d, listed))
		}
	}
	for _, log := range []local.Log{local.Failures, local.Subagents, local.RecentSessions} {
		errs = append(errs, d.Shorten(log))
	}
	return errors.Join(append(errs, usage.Fold(ctx, d), d.SweepCaches(keptFor))...)
}

// endAbandoned keeps the file's time, by which sessions are ordered and pruned.
func endAbandoned(d local.Dir, listed local.Listed) error {
	s := local.Load[State](d, listed.File)
	if s.Ended || s.ID == "" {
		return nil
	}
	s.Ended = true
	err := errors.Join(LeaveDebt(d, &s), d.Save(listed.File, s))
	return errors.Join(err, os.Chtimes(d.Path(listed), listed.Written, listed.Written))
}
