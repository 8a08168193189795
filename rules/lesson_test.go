package rules

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
)

func TestALineOfWhenIsATriggerAProblemOrText(t *testing.T) {
	for line, want := range map[string]string{
		`on step Push, "pr" # why`:                   `step push, pr`,
		`step: commit`:                               `step commit`,
		`Always`:                                     `always`,
		`Edit “a” adding /` + "\bx\b/":               `edit "a" adding /\bx\b/`,
		`the importer is slow`:                       `text`,
		`Always run the linter`:                      `text`,
		`Step back and think`:                        `text`,
		`on Fridays`:                                 `text`,
		`eidt "a"`:                                   `problem`,
		`edit src/**`:                                `problem`,
		`error /(.{900}x){1}(.{900}y)/`:              `problem`,
		`prompt "` + strings.Repeat("a", 1000) + `"`: `problem`,
	} {
		all, got := OfLesson(&lesson.Lesson{When: []string{line}}), "text"
		if all.HasWhen() {
			got = all.Triggers[0].String()
		} else if len(all.Problems) > 0 {
			got = "problem"
		}
		if got != want || all.HasWhen() == slices.Contains(all.Text, line) {
			t.Errorf("%q: got %s, want %s; %+v", line, got, want, all)
		}
	}
}

func TestALessonsTriggersAreBounded(t *testing.T) {
	all := OfLesson(&lesson.Lesson{When: slices.Repeat([]string{"step push"}, 100), Paths: []string{"a"}})
	if len(all.Triggers) != maxWhenLines+1 || len(all.Problems) != 1 {
		t.Errorf("got %d triggers and the problems %v", len(all.Triggers), all.Problems)
	}
	all = OfLesson(&lesson.Lesson{When: []string{"never", "step push"}, Paths: []string{"a"}})
	if len(all.Triggers) != 1 || len(all.Problems) != 1 {
		t.Errorf("with never: got %v and the problems %v", all.Triggers, all.Problems)
	}
}

// checkFiled fails if an index would not offer a trigger that fires, or would load another.
func checkFiled(t *testing.T, on *Trigger, s *Subject) (fires bool) {
	t.Helper()
	loaded := DecodeTriggers(EncodeTriggers([]*Trigger{on}))
	verdict := on.Match(s, glob.IgnoreCase)
	if len(loaded) != 1 || !reflect.DeepEqual(loaded[0].Filings(), on.Filings()) || loaded[0].Match(s, glob.IgnoreCase) != verdict {
		t.Fatalf("%s was loaded as %v", on, loaded)
	}
	filed := slices.ContainsFunc(on.Filings(), func(f Filing) bool {
		return slices.ContainsFunc(f.Keys, func(key string) bool { return slices.Contains(s.Keys(), key) }) &&
			(f.Literals == nil || slices.ContainsFunc(f.Literals, func(l string) bool { return strings.Contains(s.Searchable(), l) }))
	})
	if verdict.Fires && !filed {
		t.Errorf("%s fires, but is filed as %q and the subject has %q", on, on.Filings(), s.Keys())
	}
	return verdict.Fires
}

func TestALessonsTriggerFiresAndIsFiled(t *testing.T) {
	query := func(arguments string) *Subject {
		return AboutTool(ToolCall{Name: "mcp__db__run_query", Arguments: arguments})
	}
	for _, c := range []struct {
		line    string
		subject *Subject
		fires   bool
	}{
		{`prompt "new ability"`, About(Prompt, "Add the new Abilities"), true},
		{`prompt "add an ability"`, About(Prompt, "adding abilities"), true},
		{`prompt "миграция"`, About(Prompt, "поправь миграции"), true},
		{`prompt "port"`, About(Prompt, "the report"), false},
		{`prompt "C++"`, About(Prompt, "plan c"), false},
		{`prompt "数据库"`, About(Prompt, "修改数据库"), true},
		{`modify "db/**/*.{sql,go}"`, About(Read, "DB/a/b.sql"), true},
		{`create "db/**"`, About(Read, "db/b.sql"), false},
		{`edit "**/gen/*.go" removing "Lock"`, AboutChange(Change{Path: "a/gen/b.go", Removed: "mu.Lock()"}), true},
		{`edit "*" adding /^\d+$/`, AboutChange(Change{Path: "a", Added: "x\r\n12\r\n"}), true},
		{`command "drop table"`, About(Command, `psql -c "DROP TABLE a"`), true},
		{`command "docker compose down"`, About(Command, "docker-compose down"), true},
		{`command "./ship.sh prod"`, About(Command, "sh -c './ship.sh prod'"), true},
		{`step push except "origin wip"`, About(Command, "git push origin wip"), false},
		{`step push`, About(Prompt, "push it"), true},
		{`tool "run_query" with /"limit":0/`, query(`{"limit": 0}`), true},
		{`tool "*query" with "drop table"`, query(`{"sql":"DROP\nTABLE a"}`), true},
		{`tool "run_query" with /live/`, query(`{"db":"test"}`), false},
		{`answer /should work/`, About(Answer, "It should work now."), true},
	} {
		all := OfLesson(&lesson.Lesson{When: []string{c.line}})
		if !all.HasWhen() || checkFiled(t, all.Triggers[0], c.subject) != c.fires {
			t.Errorf("%s: want fires = %v; problems: %v", c.line, c.fires, all.Problems)
		}
	}
}

func TestWithoutInADiff(t *testing.T) {
	set := compile(`rule "pair" { on edit "schema.sql" without edit "migrations/**" deny "x" }
		rule "generate" { on edit "schema.sql" without command "make gen" deny "x" }`)
	for other, want := range map[string]int{"migrations/1.sql": 0, "README.md": 1} {
		if got := set.Match(AboutChanges([]Change{{Path: "schema.sql"}, {Path: other}})[0]); len(got) != want {
			t.Errorf("with %s: got %v", other, got)
		}
	}
}

func FuzzOfLesson(f *testing.F) {
	f.Add(`edit "src/**/*.{a,b}" adding /x(y|z)+/i`, "src/q/r.a")
	f.Add(`command "git push -f", "ship it" without step test`, "git push --force")
	f.Add(`prompt "the releases"`, "release it")
	f.Fuzz(func(t *testing.T, line, subject string) {
		for _, on := range OfLesson(&lesson.Lesson{When: []string{line}}).Triggers {
			for kind := range Always {
				checkFiled(t, on, About(kind, subject))
			}
			checkFiled(t, on, AboutChange(Change{Path: subject, Added: subject}))
		}
	})
}
