package session

import (
	"time"

	"gitmem/internal/fsutil"
)

// A Debt is the lessons that applied to the edits of a session that ended
// without being closed. Each session has its own, so no other's end erases it.
type Debt struct {
	Session string            `json:"session"`
	Since   time.Time         `json:"since"`
	Reviews map[string]string `json:"reviews"` // as in State
}

// LeaveDebt records what an ending session owes, if anything.
func (d Dir) LeaveDebt(id string, started time.Time, s Review) error {
	if s.Closed || len(s.Reviews) == 0 {
		return nil
	}
	return fsutil.WriteJSON(d.path("debts", fileName(id)), Debt{id, started, s.Reviews})
}

// Debts lists the debts, the latest first.
func (d Dir) Debts() []Debt {
	var debts []Debt
	for _, info := range d.stateFiles("debts") {
		debts = append(debts, fsutil.ReadState[Debt](d.path("debts", info.Name())))
	}
	return debts
}

// Settle forgets a debt whose lessons have all been reviewed.
func (d Dir) Settle(debt Debt) error { return fsutil.Remove(d.path("debts", fileName(debt.Session))) }
