package memory

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/privacy"
	"gitmem/store"
)

// tendCore makes sure that MEMORY.md exists, and lists no closed or sensitive
// lesson. Claude Code gives that file to the model in every session.
func (w *Memory) tendCore(ctx context.Context, ix *index.Index) error {
	// A store that is read-only or busy can still be read; the next command tries again.
	if err := w.Store.EnsureCore(); err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	hidden := func(ref string) bool {
		ids := ix.Resolve(ref)
		return len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool {
			e, exists := ix.Get(id)
			// A lesson that is not valid yet will need its line.
			return !exists || !e.Sensitive && (e.CurrentAt(time.Now()) || e.HoldsOnTrunk || e.ValidAt.After(time.Now()))
		})
	}
	data, err := w.Store.ReadFile(store.CorePath)
	if err != nil || ix.Behind() || privacy.WithoutIndexLines(string(data), hidden) == string(data) {
		return nil
	}
	err = w.Store.Update(store.WithoutWaiting(ctx), "Drop closed and sensitive lessons from", func(tx *store.Tx) error {
		tx.SetAction(store.ActionTidy)
		w.writes = append(w.writes, tx.ID())
		data, err := tx.Read(store.CorePath)
		if err != nil {
			return err
		}
		return tx.Write(store.CorePath, []byte(privacy.WithoutIndexLines(string(data), hidden)))
	})
	var held *store.Refusal
	if errors.Is(err, store.ErrBusy) || errors.Is(err, fs.ErrPermission) || errors.As(err, &held) {
		return nil
	}
	return err
}
