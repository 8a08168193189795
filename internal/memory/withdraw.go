package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/local"
	"gitmem/store"
)

// Withdrawn says what became of a lesson that was to leave a history.
type Withdrawn struct {
	ID string `json:"id"`
	// PushedTo names the remotes that already hold some version of it.
	PushedTo []string `json:"pushed_to,omitempty"`
	// SyncCommands are those that take it out of these remotes' current lessons.
	SyncCommands []string `json:"-"`
}

// Unshare makes a lesson, present or removed, private and takes it out of the
// unpushed shared history.
func (m *Memory) Unshare(ctx context.Context, ref string) (Withdrawn, error) {
	return m.withdraw(ctx, ref, false, nil)
}

// Purge deletes a lesson, present or removed, with every unpushed version of it.
// It empties the caches too, except those that can drop just that lesson.
func (m *Memory) Purge(ctx context.Context, ref string, trimmers Trimmers) (Withdrawn, error) {
	return m.withdraw(ctx, ref, true, trimmers)
}

func (m *Memory) withdraw(ctx context.Context, ref string, purge bool, trimmers Trimmers) (out Withdrawn, err error) {
	if _, err := m.Store.Capture(ctx, false); err != nil {
		return out, err
	}
	out.ID, err = m.anyID(ctx, ref)
	if err != nil {
		return out, err
	}
	path := store.LessonPath(out.ID)
	// This runs before the change, for a push that was cut short, and after it, for one that was under way.
	notePushes := func() error {
		shared, private, err := m.Store.PushedTo(ctx, path)
		for _, r := range []*store.Remote{shared, private} {
			if r != nil && (purge || r == shared) && !slices.Contains(out.PushedTo, r.String()) {
				command := "gitmem sync --private"
				if r == shared {
					command = m.Store.SyncCommand(ctx)
				}
				out.PushedTo, out.SyncCommands = append(out.PushedTo, r.String()), append(out.SyncCommands, command)
			}
		}
		return err
	}
	if err := notePushes(); err != nil {
		return out, err
	}
	if !purge {
		err = m.Store.Unshare(ctx, path)
	} else if err = m.Store.Purge(ctx, path, func() error { return m.clearCaches(ctx, trimmers) }); err == nil {
		key := Item{ID: out.ID, Global: m.own.global}.Key()
		err = errors.Join(m.local.Remove(local.Refused.At(local.Digest(out.ID))), m.forgetUse(ctx, key),
			m.trimProjects(ctx, key, trimmers))
	}
	if err != nil {
		return out, fmt.Errorf("%s: %w", out.ID, err)
	}
	m.own.closeIndex()
	m.updateDerived(ctx)
	if copied, _ := m.Find(ctx, personalPrefix+out.ID, View{}); m.Project != nil && copied.ID == out.ID {
		m.Warn(store.Effectf("the personal store has a lesson %s too, which stays; add --global for that one", out.ID))
	}
	err = notePushes()
	return out, err
}

// Trimmers hold a function for each cache that is kept by lesson and should outlive a
// purge. It drops all that the cache holds of lessons which no longer exist.
type Trimmers map[local.Cache]func(context.Context, *Library) error

// clearCaches deletes the caches that may hold a purged lesson's text, and trims those that it can.
func (m *Memory) clearCaches(ctx context.Context, trimmers Trimmers) error {
	m.own.closeIndex()
	return m.local.PurgeCaches(func(c local.Cache) error {
		switch trim := trimmers[c]; {
		case c == local.Index:
			return m.own.compact(ctx)
		case c == local.CodeChanges:
			return m.trimCodeMarks()
		case trim != nil:
			return trim(ctx, m.Library)
		}
		return errors.ErrUnsupported
	})
}

// trimProjects follows a purge in the personal store, whose lessons every project may have cached and counted.
func (m *Memory) trimProjects(ctx context.Context, key string, trimmers Trimmers) (err error) {
	if m.Project != nil {
		return nil
	}
	for _, dir := range projectStores() {
		other, openErr := Open(dir, m.opts)
		if openErr != nil {
			continue
		}
		err = errors.Join(err, other.forgetUse(ctx, key))
		for c, trim := range trimmers {
			if trim(ctx, other.Library) != nil {
				err = errors.Join(err, other.local.Remove(c))
			}
		}
		other.Close()
	}
	return err
}
