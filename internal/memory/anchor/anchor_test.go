package anchor

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

func lines(words string) *text { return newText([]byte(strings.ReplaceAll(words, " ", "\n"))) }

func anchorIn(t *text, from, to int) lesson.Anchor {
	return lesson.Anchor{File: "f", From: from, To: to, Hash: t.stamp(from-1, to-from+1).String()}
}

// Lessons hold these hashes, so a later release must compute the same.
func TestHashIsStable(t *testing.T) {
	for _, file := range []string{"a\nb\n", "a\nb", "\uFEFFa \r\nb\r\n", "\xff\xfea\x00\n\x00b\x00"} {
		if got := newText([]byte(file)).stamp(0, 2).String(); got != "2f4818f73306" {
			t.Errorf("%q: %s", file, got)
		}
	}
}

func TestLocate(t *testing.T) {
	for _, c := range []struct {
		before   string
		from, to int
		after    string
		want     int // the first line, or 0 if changed
	}{
		{"a b c d", 2, 3, "x x a b c", 4},
		{"a b c d", 2, 3, "a b x c d", 0},
		{"a b c d", 2, 3, "a c b d", 0},
		{"a b c d", 2, 3, "a", 0},
		{"a r b c r d", 5, 5, "a r b c x d", 0}, // an equal line elsewhere is not this one
		{"a r b c r d", 5, 5, "a x b c r d", 5},
		{"a r b c r d", 2, 2, "x x x a r b c r d", 5},
		{"a r b c r d", 5, 5, "a r b y r z", 5},
	} {
		now, found := lines(c.after).locate(anchorIn(lines(c.before), c.from, c.to))
		if found != (c.want > 0) || found && now.From != c.want {
			t.Errorf("%+v: got %v, %v", c, now, found)
		}
	}
}

func TestFollow(t *testing.T) {
	for after, want := range map[string][2]int{
		"x a b C D E e f": {4, 6},
		"a b c D e f":     {3, 4},
		"a B C D E f":     {3, 4},
		"a b e f":         {},
	} {
		if from, to, ok := lines("a b c d e f").follow(3, 4, lines(after)); ok != (want[0] > 0) || ok && [2]int{from, to} != want {
			t.Errorf("%s: got %d-%d, %v", after, from, to, ok)
		}
	}
}

func FuzzStamp(f *testing.F) {
	f.Add("a r b r", "0123456789ab-2-1-1-0123456789ab", uint8(1), uint8(0))
	f.Fuzz(func(t *testing.T, words, hash string, start, more uint8) {
		file, from, to := lines(words), int(start)+1, int(start)+1+int(more)
		file.locate(lesson.Anchor{From: from, To: to, Hash: hash})
		if to > len(file.lines) {
			return
		}
		a := anchorIn(file, from, to)
		if now, found := file.locate(a); !Stamped(a) || !found || now != a {
			t.Fatalf("%v became %v, %v", a, now, found)
		}
		if newFrom, newTo, _ := file.follow(from, to, file); newFrom != from || newTo != to {
			t.Fatalf("%v followed to %d-%d in the same text", a, newFrom, newTo)
		}
	})
}

func repository(t *testing.T) (*project.Project, func(string)) {
	root := project.RealPath(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA"} {
		t.Setenv(name, root)
	}
	sh := func(script string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", "commit() { git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm x; }; "+script)
		cmd.Dir = root
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	if err := os.MkdirAll(filepath.Join(root, "db", "sql"), 0o755); err != nil {
		t.Fatal(err)
	}
	sh("git init -q; seq 1 30 >db/sql/a.sql; seq 9 13 >other.sql; echo dist >.gitignore; commit")
	p, err := project.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	return p, sh
}

func TestCheck(t *testing.T) {
	for script, want := range map[string]struct {
		state State
		place string
	}{
		"mv db/sql/a.sql b.sql":                                        {Intact, "b.sql:10-12"},
		"git mv db/sql/a.sql b; commit; git mv b c; commit":            {Intact, "c:10-12"},
		"rm db/sql/a.sql; (seq 100 200; seq 10 12) >b.sql; commit":     {Intact, "b.sql:102-104"},
		"git mv db/sql/a.sql b; commit; echo new >db/sql/a.sql":        {Intact, "b:10-12"},
		"git sparse-checkout set nothing":                              {Intact, "db/sql/a.sql:10-12"},
		"grep -v 11 db/sql/a.sql >b.sql; rm db/sql/a.sql; commit":      {Changed, "b.sql:10-12"},
		"rm db/sql/a.sql; commit # other.sql always had these lines":   {Gone, "db/sql/a.sql:10-12"},
		"rm -rf .git other.sql; git init -q; mv db/sql/a.sql db/z.sql": {Intact, "db/z.sql:10-12"},
	} {
		p, sh := repository(t)
		a, err := NewCheckout(p).Stamp(t.Context(), lesson.Anchor{File: "db/sql/a.sql", From: 10, To: 12})
		if err != nil {
			t.Fatal(err)
		}
		sh(script)
		c := NewCheckout(p)
		if now, state := c.Check(t.Context(), a); state != want.state || Place(now) != want.place || c.Err() != nil {
			t.Errorf("%s: got %s in state %d, %v", script, Place(now), state, c.Err())
		}
	}
}

func TestRenewFollowsLinesThatWereAnchoredBeforeTheirCommit(t *testing.T) {
	p, sh := repository(t)
	sh("printf 'a\\nb\\nc\\n' >new")
	a, err := NewCheckout(p).Stamp(t.Context(), lesson.Anchor{File: "new", From: 2})
	sh("commit; printf 'x\\ny\\na\\nB\\nc\\n' >new")
	if now, exists := NewCheckout(p).Renew(t.Context(), a); err != nil || !exists || Place(now) != "new:4-4" {
		t.Errorf("got %v, %v, %v", now, exists, err)
	}
}

func TestPatterns(t *testing.T) {
	p, sh := repository(t)
	sh("mv db data; commit; mkdir -p dist/js lib; touch dist/js/app.js; mv other.sql lib/")
	c := NewCheckout(p)
	for _, pattern := range []string{"data", "data/", "./data/**/*.sql", "*.sql", "**/sql/*", "{x,data}/sql/a.sql", "dist/**/*.js", "lib/other.sql"} {
		if !c.Matches(t.Context(), pattern) {
			t.Errorf("%s matches nothing", pattern)
		}
	}
	for pattern, want := range map[string]string{
		"db/**/*.sql": "data/**/*.sql", "db/sql/a.sql": "data/sql/a.sql", "db/": "data", "/other.sql": "lib/other.sql", "*.go": "", "../*": "",
	} {
		if got := c.Suggest(t.Context(), pattern); got != want || c.Matches(t.Context(), pattern) {
			t.Errorf("%s: suggested %q, want %q and no match", pattern, got, want)
		}
	}
}
