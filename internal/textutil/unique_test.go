package textutil

import (
	"slices"
	"strings"
	"testing"
)

func TestTheFirstOfEachStays(t *testing.T) {
	if got := Unique([]int{3, 1, 3, 2, 1}); !slices.Equal(got, []int{3, 1, 2}) {
		t.Errorf("Unique: %v", got)
	}
	if got := UniqueBy([]string{"B", "a", "b"}, strings.ToLower); !slices.Equal(got, []string{"B", "a"}) {
		t.Errorf("UniqueBy: %v", got)
	}
}
