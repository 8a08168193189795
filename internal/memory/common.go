package memory

import (
	"context"
	"slices"

	"gitmem/internal/index"
	"gitmem/store"
)

// TeamLessons returns the lessons that hold for the whole team, for a file that is committed with the
// code. Clones that have seen the same commit of the memory get the same ones, whatever their clocks,
// branches and private lessons are: a lesson counts as the remote has it, if it was current at that
// commit and its work is on the trunk. unsynced counts the changes that a sync would add to that.
func (m *Memory) TeamLessons(ctx context.Context) (lessons []*Detail, unsynced int, err error) {
	files, at, unsynced, err := m.Store.Common(ctx)
	if err != nil {
		return nil, 0, err
	}
	present, err := m.own.open(ctx)
	if err != nil {
		return nil, 0, err
	}
	// A lesson that has turned private here must not wait for a sync to be left out.
	files = slices.DeleteFunc(files, func(f store.File) bool {
		id, _ := store.LessonID(f.Path)
		now, _ := present.Get(id)
		return now.Private
	})
	common, err := m.own.withFiles(files)
	if err != nil {
		return nil, 0, err
	}
	defer common.closeIndex()
	onTrunk := func(e *index.Entry) bool { return m.reach(e) == index.OnTrunk }
	common.index.SetReach(func(successor, _ *index.Entry) index.Reach {
		if onTrunk(successor) {
			return index.OnTrunk
		}
		return index.NotHere
	})
	for _, e := range common.index.Entries() {
		if e.Private || !e.CurrentAt(at) || !m.appliesHere(e.Project, false) || !onTrunk(&e) {
			continue
		}
		l, err := m.Load(common.item(e))
		if err != nil {
			return nil, 0, err
		}
		lessons = append(lessons, l)
	}
	return lessons, unsynced, common.index.Err()
}
