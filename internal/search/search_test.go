package search

import (
	"testing"

	"gitmem/internal/memory"
)

func TestFuse(t *testing.T) {
	byWords := []memory.Item{{ID: "a"}, {ID: "b"}, {ID: "c", Score: 2}}
	byMeaning := []memory.Item{{ID: "d", ByMeaning: true}, {ID: "c", ByMeaning: true}}
	fused, order := fuse(byWords, byMeaning), ""
	for _, item := range fused {
		order += item.ID
	}
	if order != "cadb" || !fused[0].ByMeaning || fused[0].Score != 2 {
		t.Errorf("order %s, first %+v", order, fused[0])
	}
}
