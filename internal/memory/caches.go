package memory

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"gitmem/store"
)

// A Cache is an entry of Local("cache") that is slow to make again, and so outlives a purge.
type Cache struct {
	Name string
	// Trim drops all that it holds of lessons which no longer exist.
	Trim func(context.Context, *Library) error
}

// clearCaches deletes all that may hold a purged lesson's text, and trims the rest.
func (w *Writer) clearCaches(ctx context.Context, kept []Cache) error {
	kept = append(slices.Clone(kept), Cache{flagsDir, trimFlags})
	w.own.closeIndex()
	entries, err := os.ReadDir(w.Local("cache"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		// These two describe the project's code and branches, and hold nothing of a lesson.
		ofCode := entry.Name() == "survey" || entry.Name() == "landed"
		if !ofCode && !slices.ContainsFunc(kept, func(c Cache) bool { return c.Name == entry.Name() }) {
			err = errors.Join(err, os.RemoveAll(w.Local("cache", entry.Name())))
		}
	}
	return errors.Join(err, w.trim(ctx, kept))
}

// trim deletes a cache that cannot be trimmed.
func (lib *Library) trim(ctx context.Context, caches []Cache) (err error) {
	for _, c := range caches {
		if c.Trim(ctx, lib) != nil {
			err = errors.Join(err, os.RemoveAll(lib.Local("cache", c.Name)))
		}
	}
	return err
}

// trimProjectCaches follows a purge in the personal store, whose lessons every project may have cached.
func (w *Writer) trimProjectCaches(ctx context.Context, caches []Cache) (err error) {
	if w.Project != nil {
		return nil
	}
	for _, dir := range projectStores() {
		if m, openErr := Open(dir, w.opts); openErr == nil {
			err = errors.Join(err, m.trim(ctx, caches))
			m.Close()
		}
	}
	return err
}

// RevOf returns the present version of the store's lesson with exactly this id, or "".
func (lib *Library) RevOf(id string) string {
	head, _ := lib.own.store.Head() // a damaged store has no lesson
	file, _ := lib.own.store.Lookup(head, store.LessonPath(id))
	return file.Blob
}
