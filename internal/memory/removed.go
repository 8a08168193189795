package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// StatusRemoved is the status of a [Removal]'s item.
const StatusRemoved = "removed"

// A Removal is the last version of a lesson that only history still holds.
type Removal struct {
	Item
	Body string
	At   time.Time
	By   string
}

// Removed lists the removed lessons, the last removed first. It reads the whole log.
func (m *Memory) Removed(ctx context.Context) ([]Removal, error) {
	return m.removals(ctx, store.LogFilter{})
}

// FindRemoved returns the removed lesson that had exactly this id.
func (m *Memory) FindRemoved(ctx context.Context, id string) (Removal, error) {
	if lesson.CheckID(id) != nil {
		return Removal{}, &NotFound{id}
	}
	found, err := m.removals(ctx, store.LogFilter{Path: store.LessonPath(id)})
	if err != nil {
		return Removal{}, err
	}
	if len(found) == 0 {
		return Removal{}, &NotFound{id}
	}
	return found[0], nil
}

func (m *Memory) removals(ctx context.Context, filter store.LogFilter) ([]Removal, error) {
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	files, err := m.Store.Files(head)
	if err != nil {
		return nil, err
	}
	settled, inUse := map[string]bool{}, map[string]bool{} // paths; blobs
	for _, f := range files {
		settled[f.Path] = true
		inUse[f.Blob] = true
	}
	commits, err := m.Store.Log(ctx, filter)
	if err != nil {
		return nil, err
	}
	var found []Removal
	for _, commit := range commits {
		for _, c := range commit.Changes {
			id, isLesson := store.LessonID(c.Path)
			if !isLesson || settled[c.Path] || c.New != "" || c.Old == "" {
				continue
			}
			settled[c.Path] = true
			if inUse[c.Old] {
				continue // it was renamed
			}
			data, err := m.Store.Blob(c.Old)
			if err != nil {
				return nil, err
			}
			l, err := lesson.Parse(id, data)
			if err != nil {
				continue // the store would not take it back
			}
			item := Item{ID: id, Description: l.Description, Rev: c.Old, Status: StatusRemoved, Type: l.Type, Topic: l.Topic, Private: c.Private, Sensitive: l.Sensitive}
			found = append(found, Removal{item, l.Body, commit.Time, commit.Author})
		}
	}
	return found, nil
}

// RestoreRemoved commits the last version of a removed lesson again, to the
// history that it was removed from. rev must be that version.
func (w *Memory) RestoreRemoved(ctx context.Context, id, rev string) (Written, error) {
	err := w.Update(ctx, "Restore", func(tx *store.Tx) error {
		removed, err := w.FindRemoved(ctx, id)
		if err != nil {
			return err
		}
		path := store.LessonPath(id)
		if _, err := tx.Read(path); !errors.Is(err, fs.ErrNotExist) || removed.Rev != rev {
			return fmt.Errorf("%w: %s has been written again since that version", ErrConflict, id)
		}
		data, err := w.Store.Blob(removed.Rev)
		if err != nil {
			return err
		}
		if removed.Private {
			return tx.WritePrivate(path, data)
		}
		return tx.Write(path, data)
	})
	if err != nil {
		return Written{}, err
	}
	return w.linted(ctx, id)
}
