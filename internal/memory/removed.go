package memory

import (
	"context"
	"fmt"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// StatusRemoved is the status of a lesson that only history still holds.
const StatusRemoved = "removed"

// Removed returns the last version of each removed lesson, the last removed first. With an
// id it returns just the one that had exactly that id, or else a [NotFound].
func (m *Memory) Removed(ctx context.Context, id string) (found []*Detail, err error) {
	var filter store.LogFilter
	if id != "" {
		if lesson.CheckID(id) != nil {
			return nil, &NotFound{id}
		}
		filter.Path = store.LessonPath(id)
	}
	files, err := m.filesAt(ctx, "")
	if err != nil {
		return nil, err
	}
	settled, inUse := map[string]bool{}, map[string]bool{} // paths; blobs
	for _, f := range files {
		settled[f.Path], inUse[f.Blob] = true, true
	}
	commits, err := m.Store.Log(ctx, filter)
	for i, commit := range commits {
		for _, c := range commit.Changes {
			id, isLesson := store.LessonID(c.Path)
			if !isLesson || settled[c.Path] || c.New != "" || c.Old == "" {
				continue
			}
			settled[c.Path] = true
			// One whose text is still in use was renamed, and the store would not take back one that cannot be read.
			d, err := m.Load(Item{ID: id, Rev: c.Old, Status: StatusRemoved, Private: c.Private})
			if err == nil && !inUse[c.Old] {
				d.Description, d.Type, d.Topic = d.Lesson.Description, d.Lesson.Type, d.Lesson.Topic
				d.Sensitive, d.RemovedIn = d.Lesson.Sensitive, &commits[i]
				found = append(found, d)
			}
		}
	}
	if err == nil && id != "" && len(found) == 0 {
		err = &NotFound{id}
	}
	return found, err
}

// Revive writes a lesson that [Memory.Removed] returned again, to the history that it was removed from.
func (tx *Tx) Revive(d *Detail) error {
	if !tx.isFree(d.ID) {
		return fmt.Errorf("%w: %s has been written again since it was removed", ErrConflict, d.ID)
	}
	tx.Report(d.ID)
	return tx.put(d.ID, d.Raw, d.Private)
}
