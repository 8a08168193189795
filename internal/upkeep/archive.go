package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

func archivingKeys(l *lesson.Lesson) []lesson.Change {
	if l.Status == lesson.Archived {
		return nil
	}
	today := lesson.FormatDate(memory.Today())
	return []lesson.Change{lesson.Set("status", lesson.Archived), lesson.SetRaw("archived_on", today)}
}

// Archive takes lessons out of recall in one commit. Their files stay where they are.
func Archive(ctx context.Context, m *memory.Memory, refs ...string) ([]memory.Written, error) {
	return m.Change(ctx, "Archive", refs, func(tx *memory.Tx, w *memory.Written) error {
		return tx.SetKeys(w.ID, archivingKeys)
	})
}

// Restore makes archived or retired lessons current again. One that lies in an
// archive folder leaves it, and so changes its id.
func Restore(ctx context.Context, m *memory.Memory, refs ...string) ([]memory.Written, error) {
	return m.Change(ctx, "Restore", refs, func(tx *memory.Tx, w *memory.Written) error {
		item, err := m.Find(ctx, w.ID, memory.View{})
		if err != nil {
			return err
		}
		if _, isArchive := lesson.ArchiveKind(w.ID); isArchive {
			return fmt.Errorf("%s holds pieces of several lessons; copy back the one that you need", w.ID)
		}
		if len(item.SupersededBy) > 0 {
			if next, err := m.Find(ctx, item.SupersededBy[0], memory.View{}); err == nil && next.ID != w.ID {
				return fmt.Errorf("%s is superseded by %s; add a lesson that supersedes that one, or undo it",
					w.ID, next.ID)
			}
		}
		if item.Current() && !lesson.Closed(item.Status) {
			return nil
		}
		return reopen(tx, w, item.Private)
	})
}

// Reinstate is [Restore] for one lesson, even a superseded one: in the same commit
// its successors stop saying that they replace it.
func Reinstate(ctx context.Context, m *memory.Memory, item memory.Item) ([]memory.Written, error) {
	return m.Change(ctx, "Restore", []string{item.ID}, func(tx *memory.Tx, w *memory.Written) error {
		for _, successor := range item.SupersededBy {
			if err := stopReplacing(ctx, m, tx, successor, w.ID); err != nil {
				return err
			}
		}
		return reopen(tx, w, item.Private)
	})
}

func stopReplacing(ctx context.Context, m *memory.Memory, tx *memory.Tx, successor, id string) error {
	d, err := m.Get(ctx, successor, memory.View{})
	if errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	if err != nil || !m.Owns(d.Item) || d.ID == id {
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(d.Supersedes), func(ref string) bool {
		replaced, err := m.Find(ctx, ref, memory.View{})
		return err == nil && replaced.ID == id
	})
	if len(rest) == len(d.Supersedes) {
		return nil
	}
	return tx.SetKeys(d.ID, func(*lesson.Lesson) []lesson.Change {
		return []lesson.Change{lesson.SetList("supersedes", rest)}
	})
}

// reopen makes a lesson active, and moves it out of any archive folder.
func reopen(tx *memory.Tx, w *memory.Written, private bool) error {
	_, data, err := tx.Lesson(w.ID)
	if err != nil {
		return err
	}
	data, err = lesson.Update(data, lesson.Set("status", lesson.Active),
		lesson.Delete("archived_on"), lesson.Delete("invalid_at"), lesson.Delete("superseded_by"))
	if err != nil {
		return err
	}
	folders := slices.DeleteFunc(strings.Split(path.Dir(w.ID), "/"), func(folder string) bool {
		return strings.EqualFold(strings.TrimPrefix(folder, "_"), "archive")
	})
	if id := path.Join(append(folders, path.Base(w.ID))...); id != w.ID {
		if err := cmp.Or(lesson.Portable(id), tx.Rename(w, id)); err != nil {
			return err
		}
	}
	return tx.WriteAs(store.LessonPath(w.ID), data, private)
}

func retainedUntil(m *memory.Memory, d *memory.Detail, today time.Time) (until time.Time, past bool) {
	months := m.Rules().Settings.Archive.RetentionMonths
	if d.Status != lesson.Archived || months <= 0 || d.ArchivedOn.IsZero() {
		return until, false
	}
	until = time.Time(d.ArchivedOn).AddDate(0, months, 0)
	if until.Before(today) { // unless a slow clock wrote that date
		archivedOn := m.Misdates().Correct(d.Lesson, func(l *lesson.Lesson) time.Time { return l.ArchivedOn })
		until = archivedOn.AddDate(0, months, 0)
	}
	return until, until.Before(today)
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
	_, err = m.Update(ctx, "Prune", func(tx *memory.Tx) error {
		for _, p := range listed {
			d, err := m.Get(ctx, p.ID, memory.View{})
			if errors.Is(err, memory.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			if _, past := retainedUntil(m, d, memory.Today()); past && d.ID == p.ID && m.Owns(d.Item) {
				if err := errors.Join(keepClosed(ctx, m, tx, d), tx.Remove(store.LessonPath(d.ID))); err != nil {
					return err
				}
				pruned = append(pruned, p)
			}
		}
		return nil
	})
	return pruned, err
}

// keepClosed stops a lesson from coming back to life when the only one that
// said it was superseded is deleted. A private opinion is not published so.
func keepClosed(ctx context.Context, m *memory.Memory, tx *memory.Tx, successor *memory.Detail) error {
	for _, ref := range successor.Supersedes {
		old, err := m.Get(ctx, ref, memory.View{})
		if err != nil || old.Lasting() || !m.Owns(old.Item) || successor.Private && !old.Private {
			continue
		}
		if written, err := lesson.Parse(old.ID, old.Raw); err != nil || lesson.Closed(written.Status) {
			continue // as is each lesson that is pruned too
		}
		err = tx.SetKeys(old.ID, func(*lesson.Lesson) []lesson.Change {
			return []lesson.Change{lesson.Set("status", lesson.Superseded)}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
