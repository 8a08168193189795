// Package upkeep keeps a memory true and small.
//
// [Stale] finds lessons that may no longer hold, [Dream] plans a clean-up, and
// [Queue] lists all that a person should look at. Nothing here compares all pairs
// of lessons, and only [Prune] deletes one.
package upkeep

import (
	"context"
	"errors"
	"time"

	"gitmem/internal/memory"
	"gitmem/store"
)

const day = 24 * time.Hour

// AfterSession is the upkeep that needs nobody: it archives old precedents and
// markers, and leaves what the next session start should say.
func AfterSession(ctx context.Context, m *memory.Memory) error {
	_, archiveErr := archiveDated(ctx, m, func() ([]*memory.Detail, error) { return ownLessons(ctx, m) })
	landingErr := m.UpdateWorks(ctx)
	_, staleErr := Stale(ctx, m)
	var dreamErr error
	if mentionDue(m) {
		_, dreamErr = planSize(ctx, m)
	}
	return errors.Join(archiveErr, landingErr, staleErr, dreamErr)
}

// Automatic reports whether a commit only moved old text away or kept gitmem's own
// keys up to date, so that a session which knew the version before has missed nothing.
func Automatic(c store.Commit) bool {
	return c.Action == store.ActionArchive || c.Action == store.ActionTidy
}

// ownLessons reads the store's lessons, closed ones too, but not the personal
// ones that a project also searches.
func ownLessons(ctx context.Context, m *memory.Memory) ([]*memory.Detail, error) {
	return m.Lessons(ctx, memory.Filter{All: true, Own: true})
}

// concerns is false for a lesson that a pool holds for another project.
func concerns(m *memory.Memory, item memory.Item) bool {
	return m.Project == nil || m.Project.Bare || m.HasCodeOf(item.Project)
}
