package glob

import (
	"slices"
	"testing"
)

func TestExclusionsWinWhereverTheyStand(t *testing.T) {
	patterns := []string{"!**/*.test.ts", "**/*.ts", "docs", "!docs/old"}
	for name, want := range map[string]bool{"src/a.ts": true, "src/a.test.ts": false, "docs/a.md": true, "docs/old/a.md": false, "a.go": false} {
		matches := slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
		if got := matches && !MindCase.Excludes(patterns, name); got != want {
			t.Errorf("%s is covered: %v", name, got)
		}
	}
}
