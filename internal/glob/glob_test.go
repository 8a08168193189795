package glob

import (
	"strings"
	"testing"
)

var matchCases = []struct {
	pattern, path string
	want          bool
}{
	{"db/migrations/**", "db/migrations/2026/01.sql", true},
	{"db/migrations/**", "db/migrations-old/01.sql", false},
	{"db/migrations", "db/migrations/a/01.sql", true},
	{"db/migrations/", "db/migrations/01.sql", true},
	{"db/migrations", "x/db/migrations/01.sql", false},
	{"src/app", "src/application.ts", false},
	{"vendor", "a/vendor/b.go", true},
	{"vendor/", "a/vendor/b.go", true},
	{"/vendor", "a/vendor/b.go", false},
	{"./Makefile", "Makefile", true},
	{"./Makefile", "sub/Makefile", false},
	{"*.go", "a/b/c.go", true},
	{"*.go", "a/b/c.gob", false},
	{"*.GO", "c.go", false},
	{"src/*.go", "src/a/b.go", false},
	{"docs/*", "docs/a.md", true},
	{"docs/*", "docs/a/b.md", false},
	{"**/README.md", "README.md", true},
	{"src/**/*.{ts,tsx}", "src/a/b.tsx", true},
	{"{Makefile,ci/{a,b}.yml}", "sub/Makefile", true},
	{"{Makefile,ci/{a,b}.yml}", "ci/b.yml", true},
	{"{{name}}/setup.py", "{{name}}/setup.py", true},
	{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
	{"app/[id]/page.tsx", "app/i/page.tsx", false},
	{"app/[post-slug]/**", "app/p/page.tsx", false},
	{"app/[[...slug]]/**", "app/[[...slug]]/page.tsx", true},
	{`app/\[id\]/*`, "app/[id]/page.tsx", true},
	{"app/(shop)/**", "app/(shop)/page.tsx", true},
	{"db/[0-9]*.sql", "db/42.sql", true},
	{"db/[0-9]*.sql", "db/x.sql", false},
	{`src\api\*.go`, "src/api/a.go", true},
	{"docs/caf\u00e9.md", "docs/cafe\u0301.md", true},
	{"мои файлы/*", "мои файлы/а.txt", true},
	{"**", ".github/ci.yml", true},
	{"./", "a/b", true},
	{"", "a", false},
	{"a{b", "a{b", false},
}

func TestMatch(t *testing.T) {
	for _, c := range matchCases {
		if got := Match(c.pattern, c.path); got != c.want {
			t.Errorf("Match(%q, %q) = %v, want %v", c.pattern, c.path, got, c.want)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, bad := range []string{"", " ", "a{b", "a}", "../x", "!x", "~/x", `C:\x`, strings.Repeat("{a,b}", 30)} {
		if Check(bad) == nil {
			t.Errorf("Check(%q) found nothing wrong", bad)
		}
	}
	for _, good := range []string{"app/[id", "app/[...x]/a", "**/*.{a,b}", "/x/"} {
		if err := Check(good); err != nil {
			t.Errorf("Check(%q) = %v", good, err)
		}
	}
}

func TestIgnoringCase(t *testing.T) {
	for pattern, path := range map[string]string{"db/**": "DB/a", "*.SQL": "a/b.sql", "Док/{А,б}": "док/а", "v[A-C]": "vb", "ΟΔΟΣ": "οδος"} {
		if !IgnoreCase.Match(pattern, path) || MindCase.Match(pattern, path) {
			t.Errorf("%q and %q differ only in case", pattern, path)
		}
	}
}

func TestPrefix(t *testing.T) {
	for pattern, want := range map[string]string{
		"db/migrations/**": "db/migrations", "*.go": "", "Makefile": "", "/Makefile": "Makefile",
		"./src/a*.go": "src/a", "src/{api,app}/x": "src/ap", "{a/b,c}": "", "app/[id]/x": "app", "d/{а,б}": "d/",
	} {
		if got := Prefix(pattern); got != want {
			t.Errorf("Prefix(%q) = %q, want %q", pattern, got, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	for _, c := range matchCases {
		f.Add(c.pattern, c.path)
	}
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if path != normalize(path) || strings.HasPrefix(path, "./") {
			t.Skip()
		}
		if Match(pattern, path) && !strings.HasPrefix(path, Prefix(pattern)) {
			t.Errorf("%q matches %q, which lacks the prefix %q", pattern, path, Prefix(pattern))
		}
		// A folder that is passed over must hold no match.
		compiled := MindCase.Compile(pattern)
		for end := range len(path) {
			if path[end] == '/' && Match(pattern, path) && !compiled.Reaches(Name(path[:end])) {
				t.Errorf("%q matches %q, but does not reach %q", pattern, path, path[:end])
			}
		}
	})
}
