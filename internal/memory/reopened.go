package memory

import (
	"context"
	"fmt"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// warnOfReopened names the lessons that hold again because the one that
// superseded them has been deleted since a revision.
func (w *Memory) warnOfReopened(ctx context.Context, since store.Revision) {
	head, err := w.Store.Head()
	if err != nil || head == since || since == (store.Revision{}) {
		return
	}
	changes, _ := w.Store.Diff(since, head) // a purge may have removed that revision
	for _, c := range changes {
		id, isLesson := store.LessonID(c.Path)
		if !isLesson || c.New != "" {
			continue
		}
		data, _ := w.Store.Blob(c.Old)
		removed, err := lesson.Parse(id, data)
		if err != nil {
			continue
		}
		var reopened []string
		for _, ref := range removed.Supersedes {
			if old, err := w.Find(ctx, ref, View{}); err == nil && old.Current() && w.Owns(old) {
				reopened = append(reopened, old.ID)
			}
		}
		if len(reopened) > 0 {
			w.Warn(fmt.Errorf("without %s, %s counts again; if it is not true, run `gitmem retire %s`", id, strings.Join(reopened, " and "), reopened[0]))
		}
	}
}
