package memory

import (
	"context"
	"fmt"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/index"
)

// A savedCount spares each session's start a look at every lesson.
type savedCount struct {
	For   string `json:"for"` // the revision and the hour
	Count int    `json:"count"`
}

// CountCurrent returns the number of the store's own lessons that hold now, or
// did within the hour. Unlike List, it takes no memory for each.
func (lib *Library) CountCurrent(ctx context.Context) (count int, err error) {
	err = lib.read(ctx, View{}, func(all shelves, now time.Time) error {
		count = 0
		if len(all) == 0 || all[0] != lib.own {
			return nil
		}
		file, key := lib.Local("cache", "count.json"), fmt.Sprint(lib.own.head, now.Truncate(time.Hour).Unix())
		if saved := fsutil.ReadState[savedCount](file); saved.For == key {
			count = saved.Count
			return nil
		}
		lib.own.index.Where(func(e index.Entry) bool {
			if lib.keeps(Filter{}, all, 0, e, now) {
				count++
			}
			return false
		})
		if !lib.own.index.Partial() && lib.own.index.Err() == nil {
			_ = fsutil.WriteJSON(file, savedCount{key, count}) // only a cache
		}
		return nil
	})
	return count, err
}
