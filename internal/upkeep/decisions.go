package upkeep

import (
	"context"
	"errors"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/anchor"
	"gitmem/store"
)

// UnmarkReviewed takes back the last [MarkReviewed] of a lesson.
func UnmarkReviewed(m *memory.Memory, id string) error {
	state := local.Load[reviews](m.Local(), local.Reviewed)
	if earlier := state.Kept[id].Earlier; earlier != nil {
		state.Kept[id] = *earlier
	} else {
		delete(state.Kept, id)
	}
	return m.Local().Save(local.Reviewed, state)
}

// losesAnchor reports whether confirming a lesson would drop one of its anchors.
func losesAnchor(ctx context.Context, m *memory.Memory, d *memory.Detail) bool {
	checkout := anchor.NewCheckout(m.Project)
	return m.HasCodeOf(d.Project) && slices.ContainsFunc(d.Anchors, func(a lesson.Anchor) bool {
		_, exists := checkout.Renew(ctx, a)
		return !exists
	})
}

// Reinstate is [Restore] for one lesson, even a superseded one: in the same commit
// its successors stop saying that they replace it. It returns the lesson's id afterwards.
func Reinstate(ctx context.Context, m *memory.Memory, ref string) (string, error) {
	ids, err := each(ctx, m, "Restore", []string{ref}, func(tx *store.Tx, item memory.Item, data []byte) (string, error) {
		for _, successor := range item.SupersededBy {
			if err := stopReplacing(ctx, m, tx, successor, item.ID); err != nil {
				return "", err
			}
		}
		return reopen(tx, item, data)
	})
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

func stopReplacing(ctx context.Context, m *memory.Memory, tx *store.Tx, successor, id string) error {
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
	data, err := lesson.Update(d.Raw, lesson.SetList("supersedes", rest))
	if err != nil {
		return err
	}
	return tx.Write(store.LessonPath(d.ID), data)
}
