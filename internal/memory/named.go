package memory

import (
	"context"

	"gitmem/internal/index"
)

// Named returns the lessons that an id, stem or name may mean, and that a hook may show.
func (lib *Library) Named(ctx context.Context, ref string) ([]Item, error) {
	return lib.collect(ctx, Filter{Unasked: true}, func(ix *index.Index) (entries []index.Entry) {
		for _, id := range ix.Resolve(ref) {
			if e, ok := ix.Get(id); ok {
				entries = append(entries, e)
			}
		}
		return entries
	})
}
