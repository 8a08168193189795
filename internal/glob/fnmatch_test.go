package glob

import (
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestFnmatchStarCrossesSlash(t *testing.T) {
	for pattern, paths := range map[string][]string{ // the last one must not match
		"c/*.go":      {"c/x.go", "c/d/x.go", "d/x.go"},
		"*.go":        {"x.go", "a/b/x.go", "x.ts"},
		"src/*":       {"src/a", "src/a/b", "lib/a"},
		"b/**/*.go":   {"b/x.go", "b/c/x.go", "x.go"},
		"a/*/x.go":    {"a/b/x.go", "a/b/c/x.go", "a/x.go"},
		"db/mig*.sql": {"db/mig1.sql", "db/migrations/a/1.sql", "db/seed.sql"},
		"*test*":      {"test", "a/mytest/b.go", "a/b.go"},
	} {
		for i, path := range paths {
			if ok, _ := doublestar.Match(FromFnmatch(pattern), path); ok != (i < len(paths)-1) {
				t.Errorf("%s as %s on %s: %v", pattern, FromFnmatch(pattern), path, ok)
			}
		}
	}
}
