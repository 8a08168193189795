package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/memory/usage"
	"gitmem/store"
)

// ErrCountsNotShared means that the team has not set stats.share.
var ErrCountsNotShared = errors.New("this team does not share its counts; " +
	"add `set stats.share = true` to " + RulesFile + ", and each clone's next sync sends them")

func (m *Memory) sharesCounts() bool { return m.Project != nil && m.Rules().Settings.Stats.Share }

// countsToShare returns this clone's counts for the lessons that the team has already.
func (m *Memory) countsToShare(u usage.Usage, keptBack []store.KeptBack) []usage.Count {
	return usage.ToShare(u.Counts, func(key string) bool {
		path := store.LessonPath(key)
		isKeptBack := slices.ContainsFunc(keptBack, func(k store.KeptBack) bool { return k.Path == path })
		return !isKeptBack && m.Store.IsPublished(path)
	})
}

// syncCounts follows a sync of the shared lessons, and reports whether it has sent this clone's counts.
func (m *Memory) syncCounts(ctx context.Context, pullOnly bool, keptBack []store.KeptBack) (sent bool, err error) {
	var own *store.OwnCounts
	if !pullOnly {
		own = &store.OwnCounts{}
		if own.Clone, err = usage.CloneID(ctx, m.local); err != nil {
			return false, err
		}
		if counts := m.countsToShare(usage.Total(m.local), keptBack); len(counts) > 0 {
			if own.Data, err = json.Marshal(counts); err != nil {
				return false, err
			}
		}
	}
	if sent, err = m.Store.SyncCounts(ctx, own); err != nil {
		err = fmt.Errorf("the lessons are synced, but not the counts for `gitmem stats --team`: %w", err)
	}
	return sent, err
}

// TeamCounts returns the counts of each clone that has any: its own as they are, and others' as of the last sync.
func (m *Memory) TeamCounts() (byClone [][]usage.Count, err error) {
	if !m.sharesCounts() {
		return nil, ErrCountsNotShared
	}
	own := usage.Total(m.local)
	byClone = append(byClone, m.countsToShare(own, nil))
	err = m.Store.EachClonesCounts(func(clone string, data []byte) {
		if clone != own.Clone {
			byClone = append(byClone, usage.ParseShared(data))
		}
	})
	return slices.DeleteFunc(byClone, func(counts []usage.Count) bool { return len(counts) == 0 }), err
}
