package memory

import (
	"context"
	"errors"
	"fmt"

	"gitmem/store"
)

// Refresh commits whatever was changed directly in the folder, and returns what
// could not be committed. It is for readers, so it leaves that to another writer
// who is at work.
func (w *Memory) Refresh(ctx context.Context) (store.Pending, error) {
	return w.refresh(store.WithoutWaiting(ctx), false)
}

// RefreshAsSession is Refresh after a command of the agent's own, so that the
// commit names its session.
func (w *Memory) RefreshAsSession(ctx context.Context) (store.Pending, error) {
	return w.refresh(ctx, true)
}

func (w *Memory) refresh(ctx context.Context, bySession bool) (store.Pending, error) {
	if personal := w.personalShelf(); personal.store != nil {
		if _, err := personal.store.Capture(ctx, false); err != nil && !errors.Is(err, store.ErrBusy) {
			w.Warn(fmt.Errorf("personal store: %w", err))
		}
		w.convertUTF16(ctx, personal)
	}
	before, _ := w.Store.Head() // Capture reports a lost branch
	w.byAgent = bySession
	pending, err := w.Store.Capture(ctx, bySession)
	w.byAgent = false
	if errors.Is(err, store.ErrBusy) {
		return w.Store.Pending(), nil
	}
	if err == nil {
		w.convertUTF16(ctx, w.own)
		w.afterWrite(ctx)
		w.warnOfReopened(ctx, before)
	}
	return pending, err
}

// Update runs change as one commit; see [store.Store.Update]. Searches and
// look-ups made inside change see the revision that it starts from.
func (w *Memory) Update(ctx context.Context, verb string, change func(*store.Tx) error) error {
	var before store.Revision
	err := w.Store.Update(ctx, verb, func(tx *store.Tx) error {
		before, w.writes = tx.Head(), append(w.writes, tx.ID())
		return change(tx)
	})
	if err == nil {
		w.afterWrite(ctx)
		w.warnOfReopened(ctx, before)
	}
	return err
}

// afterWrite brings derived files up to date, so that the next hook need not.
func (w *Memory) afterWrite(ctx context.Context) {
	if ix, err := w.own.open(ctx); err != nil {
		w.Warn(fmt.Errorf("update the index: %w", err))
	} else if err := w.updateCatalog(ix); err != nil {
		w.Warn(fmt.Errorf("update CATALOG.md: %w", err))
	} else if err := w.tendCore(ctx, ix); err != nil {
		w.Warn(fmt.Errorf("update MEMORY.md: %w", err))
	}
}
