// Package upkeep keeps a memory true and small.
//
// [Stale] finds lessons that may no longer hold, [Dream] plans a clean-up, and
// [Queue] lists what a person should look at. Nothing here compares all pairs
// of lessons, and only [Prune] deletes one.
package upkeep

import (
	"context"
	"slices"

	"gitmem/internal/memory"
)

// ownLessons reads the store's lessons, closed ones too, but not the personal
// ones that a project also searches.
func ownLessons(ctx context.Context, m *memory.Memory) ([]*memory.Detail, error) {
	all, err := m.Lessons(ctx, memory.Filter{All: true})
	return ownAmong(m, all), err
}

func ownAmong(m *memory.Memory, lessons []*memory.Detail) []*memory.Detail {
	return slices.DeleteFunc(lessons, func(d *memory.Detail) bool { return !m.Owns(d.Item) })
}

// concerns is false for a lesson that a pool holds for another project.
func concerns(m *memory.Memory, item memory.Item) bool {
	return m.Project == nil || m.Project.Bare || m.HasCodeOf(item.Project)
}
