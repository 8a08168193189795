package session

import (
	"context"
	"errors"
	"os"
	"time"

	"gitmem/internal/fsutil"
)

const (
	keptFor      = 30 * 24 * time.Hour
	keptSessions = 500
	// abandonedAfter is how long a silent session takes to count as ended, since a
	// client that is killed sends no last event.
	abandonedAfter = 12 * time.Hour
)

// Prune deletes old state, and ends the sessions that were abandoned.
func (d Dir) Prune(ctx context.Context) error {
	var errs []error
	for _, folder := range []string{"sessions", "debts", "leases"} {
		for i, info := range d.stateFiles(folder) {
			file, idle := d.path(folder, info.Name()), time.Since(info.ModTime())
			if idle > keptFor || i >= keptSessions && idle > abandonedAfter {
				errs = append(errs, fsutil.Remove(file), fsutil.Remove(file+".lock"))
			} else if folder == "sessions" && idle > abandonedAfter {
				if s := fsutil.ReadState[State](file); !s.Ended && s.ID != "" {
					s.Ended = true
					errs = append(errs, d.LeaveDebt(s.ID, s.Started, s.Review), fsutil.WriteJSON(file, s), os.Chtimes(file, info.ModTime(), info.ModTime()))
				}
			}
		}
	}
	return errors.Join(append(errs, d.foldUsage(ctx), d.trim(failuresLog), d.trim(agentsLog), d.trim(recentLog))...)
}
