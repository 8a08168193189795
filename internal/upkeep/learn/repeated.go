package learn

import (
	"context"
	"slices"

	"gitmem/internal/memory"
)

// Repeated returns the lesson that a correction says again, or nil. A lesson on
// the same subject is not enough: half of what its description says must be in
// the correction or in the reply to it. It reads only the index.
func Repeated(ctx context.Context, lib *memory.Library, correction, reply string) (*memory.Item, error) {
	items, err := lib.Search(ctx, memory.Query{Filter: memory.Filter{Unasked: true}, Text: correction, Limit: 3})
	said := termsOf(correction + "\n" + reply)
	for i, item := range items {
		own := termsOf(item.Description)
		shared := len(own) - len(slices.DeleteFunc(slices.Clone(own), func(term string) bool { return slices.Contains(said, term) }))
		if shared >= 2 && (2*shared >= len(own) || item.Confident && 3*shared >= len(own)) {
			return &items[i], err
		}
	}
	return nil, err
}
