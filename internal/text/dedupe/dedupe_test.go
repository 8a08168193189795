package dedupe

import (
	"slices"
	"strings"
	"testing"
)

func TestTheFirstOfEachStays(t *testing.T) {
	if got := Values([]int{3, 1, 3, 2, 1}); !slices.Equal(got, []int{3, 1, 2}) {
		t.Errorf("Values: %v", got)
	}
	if got := By([]string{"B", "a", "b"}, strings.ToLower); !slices.Equal(got, []string{"B", "a"}) {
		t.Errorf("By: %v", got)
	}
}
