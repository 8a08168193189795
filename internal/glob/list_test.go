package glob

import "testing"

func TestExclusionsWinWhereverTheyStand(t *testing.T) {
	patterns := []string{"!**/*.test.ts", "**/*.ts", "docs", "!docs/old"}
	for name, want := range map[string]bool{"src/a.ts": true, "src/a.test.ts": false, "docs/a.md": true, "docs/old/a.md": false, "a.go": false} {
		if _, got := Covering(patterns, name); got != want {
			t.Errorf("Covering(%s) = %v", name, got)
		}
	}
}
