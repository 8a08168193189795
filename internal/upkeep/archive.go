package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

func markArchived(data []byte) ([]byte, error) {
	return lesson.Update(data, lesson.Set("status", lesson.Archived), lesson.SetRaw("archived_on", lesson.FormatDate(memory.Today())))
}

// each changes lessons in one commit, and returns their ids afterwards.
func each(ctx context.Context, m *memory.Memory, verb string, refs []string, change func(*store.Tx, memory.Item, []byte) (string, error)) (ids []string, err error) {
	err = m.Update(ctx, verb, func(tx *store.Tx) error {
		done := map[string]bool{}
		for _, ref := range refs {
			item, err := m.Find(ctx, ref, memory.View{})
			if err != nil {
				return err
			}
			if !m.Owns(item) {
				return fmt.Errorf("%s is in the personal store; add --global to change it there", item.ID)
			}
			if done[item.ID] {
				continue
			}
			data, err := tx.Read(store.LessonPath(item.ID))
			if err != nil {
				return err
			}
			id, err := change(tx, item, data)
			if err != nil {
				return err
			}
			ids, done[item.ID] = append(ids, id), true
		}
		return nil
	})
	return ids, err
}

// Archive takes lessons out of recall in one commit. Their files stay where they are.
func Archive(ctx context.Context, m *memory.Memory, refs ...string) ([]string, error) {
	return each(ctx, m, "Archive", refs, func(tx *store.Tx, item memory.Item, data []byte) (_ string, err error) {
		if item.Status == lesson.Archived {
			return item.ID, nil
		}
		data, err = markArchived(data)
		if err != nil {
			return "", err
		}
		return item.ID, tx.Write(store.LessonPath(item.ID), data)
	})
}

// Restore makes archived or retired lessons current again. One that lies in an
// archive folder leaves it, and so changes its id.
func Restore(ctx context.Context, m *memory.Memory, refs ...string) ([]string, error) {
	return each(ctx, m, "Restore", refs, func(tx *store.Tx, item memory.Item, data []byte) (_ string, err error) {
		if _, isArchive := lesson.ArchiveKind(item.ID); isArchive {
			return "", fmt.Errorf("%s holds pieces of several lessons; copy back the one that you need", item.ID)
		}
		if len(item.SupersededBy) > 0 {
			if next, err := m.Find(ctx, item.SupersededBy[0], memory.View{}); err == nil && next.ID != item.ID {
				return "", fmt.Errorf("%s is superseded by %s; add a lesson that supersedes that one, or undo it", item.ID, next.ID)
			}
		}
		if item.Current() && !lesson.Closed(item.Status) {
			return item.ID, nil
		}
		return reopen(tx, item, data)
	})
}

func reopen(tx *store.Tx, item memory.Item, data []byte) (string, error) {
	data, err := lesson.Update(data, lesson.Set("status", lesson.Active), lesson.Delete("archived_on"), lesson.Delete("invalid_at"), lesson.Delete("superseded_by"))
	if err != nil {
		return "", err
	}
	id := outOfArchive(item.ID)
	if id != item.ID {
		if _, err := tx.Read(store.LessonPath(id)); !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%w: %s would become %s, which exists; rename the file first", memory.ErrConflict, item.ID, id)
		}
		if err := errors.Join(lesson.Portable(id), tx.Remove(store.LessonPath(item.ID))); err != nil {
			return "", err
		}
	}
	if item.Private {
		return id, tx.WritePrivate(store.LessonPath(id), data)
	}
	return id, tx.Write(store.LessonPath(id), data)
}

func outOfArchive(id string) string {
	folders := slices.DeleteFunc(strings.Split(path.Dir(id), "/"), func(folder string) bool {
		return strings.EqualFold(strings.TrimPrefix(folder, "_"), "archive")
	})
	return path.Join(append(folders, path.Base(id))...)
}

// Expired lists the archived lessons that are past retention. Never nil.
func Expired(ctx context.Context, m *memory.Memory) ([]Proposal, error) {
	lessons, err := ownLessons(ctx, m)
	expired := []Proposal{}
	for _, d := range lessons {
		if _, past := retainedUntil(m, d, memory.Today()); past {
			expired = append(expired, Proposal{d.ID, "archived on " + d.ArchivedOn.String()})
		}
	}
	return expired, err
}

// Prune deletes, in one commit, those of the listed lessons that are still past
// retention. They stay in history.
func Prune(ctx context.Context, m *memory.Memory, listed []Proposal) (pruned []Proposal, err error) {
	pruned = []Proposal{}
	err = m.Update(ctx, "Prune", func(tx *store.Tx) error {
		going := map[string]bool{}
		for _, p := range listed {
			d, err := m.Get(ctx, p.ID, memory.View{})
			if errors.Is(err, memory.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			if _, past := retainedUntil(m, d, memory.Today()); past && d.ID == p.ID && m.Owns(d.Item) {
				if err := errors.Join(keepClosed(ctx, m, tx, d, going), tx.Remove(store.LessonPath(d.ID))); err != nil {
					return err
				}
				pruned, going[d.ID] = append(pruned, p), true
			}
		}
		return nil
	})
	return pruned, err
}

// keepClosed stops a lesson from coming back to life when the only one that
// said it was superseded is deleted. A private opinion is not published so.
func keepClosed(ctx context.Context, m *memory.Memory, tx *store.Tx, successor *memory.Detail, gone map[string]bool) error {
	for _, ref := range successor.Supersedes {
		old, err := m.Get(ctx, ref, memory.View{})
		if err != nil || old.Lasting() || gone[old.ID] || !m.Owns(old.Item) || successor.Private && !old.Private {
			continue
		}
		if written, err := lesson.Parse(old.ID, old.Raw); err != nil || lesson.Closed(written.Status) {
			continue
		}
		data, err := lesson.Update(old.Raw, lesson.Set("status", lesson.Superseded))
		if err == nil {
			err = tx.Write(store.LessonPath(old.ID), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
