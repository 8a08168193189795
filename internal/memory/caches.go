package memory

import (
	"context"
	"errors"

	"gitmem/internal/local"
	"gitmem/store"
)

// Trimmers hold a function for each cache that is kept by lesson and should outlive a
// purge. It drops all that the cache holds of lessons which no longer exist.
type Trimmers map[local.Cache]func(context.Context, *Library) error

// clearCaches deletes the caches that may hold a purged lesson's text, and trims those that it can.
func (w *Memory) clearCaches(ctx context.Context, trimmers Trimmers) error {
	w.own.closeIndex()
	return w.local.PurgeCaches(func(c local.Cache) error {
		if c == local.CodeChanges {
			return w.trimFlags()
		} else if trim := trimmers[c]; trim != nil {
			return trim(ctx, w.Library)
		}
		return errors.ErrUnsupported
	})
}

// trimProjectCaches follows a purge in the personal store, whose lessons every project may have cached.
func (w *Memory) trimProjectCaches(ctx context.Context, trimmers Trimmers) (err error) {
	if w.Project != nil {
		return nil
	}
	for _, dir := range projectStores() {
		m, openErr := Open(dir, w.opts)
		if openErr != nil {
			continue
		}
		for c, trim := range trimmers {
			if trim(ctx, m.Library) != nil {
				err = errors.Join(err, m.local.Remove(c))
			}
		}
		m.Close()
	}
	return err
}

// RevOf returns the present version of the store's lesson with exactly this id, or "".
func (lib *Library) RevOf(id string) string {
	head, _ := lib.own.store.Head() // a damaged store has no lesson
	file, _ := lib.own.store.Lookup(head, store.LessonPath(id))
	return file.Blob
}
