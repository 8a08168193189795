package hooks

import (
	"context"
	"errors"

	"gitmem/internal/memory"
	"gitmem/store"
)

// An openWatch notices that the agent reads a lesson's file, which shows that its hints are of use.
type openWatch struct {
	call    *call
	library *memory.Library
}

func (w openWatch) noteOpened(ctx context.Context) (_ answer, err error) {
	for _, path := range w.call.located.StoreRead {
		id, isLesson := store.LessonID(path)
		if !isLesson {
			continue
		}
		// A file that is not a lesson yet has had no hints.
		if item, findErr := w.library.Find(ctx, id, memory.View{}); findErr == nil {
			err = errors.Join(err, w.library.NoteOpened(item))
		}
	}
	return answer{}, err
}
