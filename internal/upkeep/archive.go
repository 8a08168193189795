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

// Restore makes lessons current again, in one commit. A superseded one's successors stop saying that they replace
// it, one in an archive folder leaves that and so changes its id, and a removed one gets its last version back.
func Restore(ctx context.Context, m *memory.Memory, refs ...string) ([]memory.Written, error) {
	return m.Update(ctx, "Restore", func(tx *memory.Tx) error {
		done := map[string]bool{}
		for _, ref := range refs {
			d, err := ToRestore(ctx, m, ref)
			if err == nil && !done[d.ID] {
				done[d.ID] = true
				err = restore(ctx, m, tx, d)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ToRestore returns the lesson that [Restore] takes a reference for. The whole id of
// a removed lesson comes before the end of another's.
func ToRestore(ctx context.Context, m *memory.Memory, ref string) (*memory.Detail, error) {
	d, err := m.Get(ctx, ref, memory.View{})
	if ref != "" && (err != nil || d.ID != ref || !m.Owns(d.Item)) {
		if removed, err := m.Removed(ctx, ref); err == nil {
			return removed[0], nil
		}
	}
	if err == nil && !m.Owns(d.Item) {
		return nil, fmt.Errorf("%s is in the personal store; add --global to change it there", d.ID)
	}
	return d, err
}

// Restorable reports whether a lesson has ended.
func Restorable(it memory.Item) bool {
	_, holdsPieces := lesson.ArchiveKind(it.ID)
	expired := !it.InvalidAt.IsZero() && time.Time(it.InvalidAt).Before(time.Now())
	return !holdsPieces && (lesson.Closed(it.Status) || expired)
}

func restore(ctx context.Context, m *memory.Memory, tx *memory.Tx, d *memory.Detail) error {
	if d.Status == memory.StatusRemoved {
		return tx.Revive(d)
	}
	if _, isArchive := lesson.ArchiveKind(d.ID); isArchive {
		return fmt.Errorf("%s holds pieces of several lessons; copy back the one that you need", d.ID)
	}
	w := tx.Report(d.ID)
	if !Restorable(d.Item) {
		return nil
	}
	for _, successor := range d.SupersededBy {
		if err := stopReplacing(ctx, m, tx, successor, d.ID); err != nil {
			return err
		}
	}
	return reopen(tx, w, d.Private)
}

func stopReplacing(ctx context.Context, m *memory.Memory, tx *memory.Tx, successor, id string) error {
	d, err := m.Get(ctx, successor, memory.View{})
	if errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	if err != nil || !m.Owns(d.Item) || d.ID == id {
		return err
	}
	if d.Current() {
		m.Warn(store.Effectf("%s no longer replaces %s, so agents may be shown both", d.ID, id))
	}
	isRestored := func(ref string) bool {
		replaced, err := m.Find(ctx, ref, memory.View{})
		return err == nil && replaced.ID == id
	}
	if !slices.ContainsFunc(d.Supersedes, isRestored) {
		return nil
	}
	return tx.SetKeys(d.ID, func(l *lesson.Lesson) []lesson.Change {
		return []lesson.Change{lesson.SetList("supersedes", slices.DeleteFunc(l.Supersedes, isRestored))}
	})
}

// reopen makes a lesson active, and moves it out of any archive folder.
func reopen(tx *memory.Tx, w *memory.Written, private bool) error {
	_, data, err := tx.Lesson(w.ID)
	if err != nil {
		return err
	}
	data, err = lesson.Update(data, lesson.Set("status", lesson.Active),
		lesson.Delete("archived_on"), lesson.Delete("invalid_at"), lesson.Delete("superseded_by"),
		lesson.Delete(memory.RetiredReasonKey))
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
