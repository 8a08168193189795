package memory

import (
	"context"
	"time"

	"gitmem/store"
)

// Session returns the id of the agent session that is using the memory, or "".
func (lib *Library) Session() string { return lib.opts.Session }

// Moment returns the time that a date or revision stands for; "" means now.
func (lib *Library) Moment(ctx context.Context, asOf string) (time.Time, error) {
	if asOf == "" {
		return Now(), nil
	}
	at, _, err := lib.moment(ctx, asOf)
	return at, err
}

// ChangeTimes returns when each of the store's lessons last changed, by id, as
// of a date or revision, and that moment itself. "" means now.
func (m *Memory) ChangeTimes(ctx context.Context, asOf string) (changed map[string]time.Time, at time.Time, err error) {
	now := time.Now()
	at, err = m.Moment(ctx, asOf)
	if err != nil {
		return nil, at, err
	}
	commits, err := m.Store.Log(ctx, store.LogFilter{})
	changed = map[string]time.Time{}
	for _, commit := range commits {
		if commit.Time.After(now) { // by a clock that is ahead
			commit.Time = now
		}
		for _, c := range commit.Changes {
			if id, ok := store.LessonID(c.Path); ok && !commit.Time.After(at) && commit.Time.After(changed[id]) {
				changed[id] = commit.Time
			}
		}
	}
	return changed, at, err
}
