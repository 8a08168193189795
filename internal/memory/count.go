package memory

import (
	"context"
	"fmt"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/local"
)

// CountCurrent returns the number of the store's own lessons that hold now, or
// did within the hour. Unlike List, it takes no memory for each.
func (lib *Library) CountCurrent(ctx context.Context) (count int, err error) {
	err = lib.read(ctx, View{}, func(all shelves, now time.Time) error {
		count = 0
		if len(all) == 0 || all[0] != lib.own {
			return nil
		}
		// The cache spares each session's start a look at every lesson.
		key := fmt.Sprint(lib.own.head, now.Truncate(time.Hour).Unix())
		if saved, savedKey := local.Last[int](lib.local, local.Count); savedKey == key {
			count = saved
			return nil
		}
		lib.own.index.Where(func(e index.Entry) bool {
			if lib.keeps(Filter{}, all, 0, e, now) {
				count++
			}
			return false
		})
		if !lib.own.index.Behind() && lib.own.index.Err() == nil {
			lib.local.Keep(local.Count, key, count)
		}
		return nil
	})
	return count, err
}
