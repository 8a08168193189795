package rulecheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/git"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// A repo is a project in a home of its own, with one commit on main.
type repo struct {
	*testing.T
	dir string
}

type files map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRepo(t *testing.T, first files) repo {
	home := project.RealPath(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repo{t, filepath.Join(home, "shop")}
	write(home, files{".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n", "shop/README.md": "Shop\n"})
	r.git("init", "--initial-branch=main")
	r.commit(first)
	return r
}

// write deletes a file whose text is empty.
func write(dir string, all files) {
	for name, text := range all {
		file := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(file), 0o755))
		must(0, os.WriteFile(file, []byte(text), 0o644))
		if text == "" {
			must(0, os.Remove(file))
		}
	}
}

func (r repo) git(args ...string) { must(git.Runner{Dir: r.dir}.Text(r.Context(), args...)) }

func (r repo) commit(changed files) {
	write(r.dir, changed)
	r.git("add", "--all")
	r.git("commit", "--allow-empty", "-m", "Change")
}

// checker holds the project's rules against it, with these lessons or, given none, without a store.
func (r repo) checker(lessons files) *Checker {
	var lib *memory.Library
	if lessons == nil {
		lib = must(memory.OpenBeforeInit(r.dir, memory.Options{}))
		r.Cleanup(lib.Close)
	} else {
		m, _, err := memory.Create(r.Context(), project.At(r.dir), memory.Placement{}, memory.Options{})
		r.Cleanup(must(m, err).Close)
		write(m.LessonsDir(), lessons)
		must(m.Refresh(r.Context()))
		lib = m.Library
	}
	return must(New(r.Context(), lib, "origin/gitmem", nil))
}

// wantLines requires one line for each wanted text, in order, that holds that text.
func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func described(problems []rules.Problem) (lines []string) {
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%d warning=%t %s; %s", p.Line, p.Warning, p.Message, p.Suggestion))
	}
	return lines
}

func TestGlobsThatMatchNothing(t *testing.T) {
	r := newRepo(t, files{".gitignore": "dist/\n", "db/migrations/1.sql": "x", "gitmem.rules": `
rule "fine"    { on edit "db/**" show "x" }
rule "typo"    { on edit "db/migratoins/*.sql" show "x" }
rule "deeper"  { on edit "migrations/*.sql" show "x" }
rule "ignored" { on edit "dist/**" show "x" }
rule "to come" { on edit "api/**" show "x" fires edit "api/a.go" }
rule "never"   { on create "**/*.pem" deny "x" }
rule "gone"    { on read "vendor/**" show "x" }
`})
	report := must(r.checker(nil).Check(t.Context(), "", ""))
	wantLines(t, described(report.Problems),
		`3 warning=false the glob "db/migratoins/*.sql" matches no file; did you mean "db/migrations/*.sql"?`,
		`4 warning=false the glob "migrations/*.sql" matches no file; did you mean "**/migrations/*.sql"?`,
		`6 warning=true the glob "api/**"`,
		`8 warning=false the glob "vendor/**" matches no file; if such files are yet to come`)
	if report.Rules != 7 || !report.Failed() || report.LessonsChecked {
		t.Errorf("report = %+v", report)
	}
}

func TestLessonsThatRulesName(t *testing.T) {
	text := ""
	for _, id := range []string{"current", "currrent", "old", "mine"} {
		text += fmt.Sprintf("rule %q { on edit \"README.md\" show lesson %[1]q }\n", id)
	}
	c := newRepo(t, files{"gitmem.rules": text}).checker(files{
		"current.md": "---\nsupersedes: old\n---\nDeploy from tags.\n",
		"old.md":     "Deploy from main.\n",
		"mine.md":    "---\nprivate: true\n---\nMy shell is fish.\n",
	})
	wantLines(t, described(must(c.Check(t.Context(), "", "")).Problems),
		`2 warning=false there is no lesson "currrent"; did you mean "current"?`,
		`3 warning=true the lesson "old" is not current (superseded); "current" replaces it`,
		`4 warning=true the lesson "mine" is private`)
}

const noPanic = `rule "no panic" { on edit "**/*.go" adding /panic\(/ deny "Return an error, 100%." }` + "\n"

func TestDiffNamesTheLineAndSparesMovedOnes(t *testing.T) {
	filler := strings.Repeat("// filler\n", 20)
	r := newRepo(t, files{"gitmem.rules": noPanic, "moved.go": "panic(1)\n" + filler, "a,b.go": filler})
	r.git("switch", "-c", "topic")
	r.commit(files{"moved.go": filler + "panic(1)\n", "a,b.go": filler + "one()\npanic(2)\n"})
	c := r.checker(files{
		"shared.md": "---\ndescription: Keep it short\npaths: [moved.go]\n---\n",
		"mine.md":   "---\ndescription: Ask Ann first\npaths: [moved.go]\nprivate: true\n---\n",
	})
	report := must(c.Check(t.Context(), "main", ""))
	if !report.Failed() || report.Diff.Denied() != 1 || len(report.Diff.Lessons) != 2 {
		t.Errorf("diff = %+v", report.Diff)
	}
	// The private lesson is for the terminal only.
	var commands []string
	for _, a := range Annotations(report.Problems, report.Diff) {
		commands = append(commands, a.Command())
	}
	wantLines(t, commands,
		`::error file=a%2Cb.go,line=22,col=1,title=gitmem rule no panic::deny "Return an error, 100%25."`,
		`::notice file=moved.go,title=gitmem lesson shared::Keep it short`)
}

func TestADenyHoldsPastTheFilesThatCuesReach(t *testing.T) {
	r := newRepo(t, files{"gitmem.rules": noPanic})
	many := files{"z.go": "panic(1)\n"}
	for i := range recall.MaxCuedFiles {
		many[fmt.Sprintf("f%d.go", i)] = "one()\n"
	}
	write(r.dir, many)
	diff := must(r.checker(nil).Check(t.Context(), "main", "")).Diff
	if diff.Denied() != 1 || !slices.Equal(diff.Rules[0].Files, []string{"z.go"}) {
		t.Errorf("rules = %+v", diff.Rules)
	}
}

func TestAChangeCannotLiftItsOwnRule(t *testing.T) {
	r := newRepo(t, files{"gitmem.rules": noPanic, "a.go": "one()\n"})
	r.git("switch", "-c", "topic")
	r.commit(files{"gitmem.rules": "", "a.go": "panic(1)\n"})
	c := r.checker(nil)
	if must(c.Check(t.Context(), "main", "")).Failed() || !must(c.Check(t.Context(), "main", "main")).Failed() {
		t.Error("the change must pass by its own rules, and fail by those of main")
	}
}

func TestFailedTestsSayWhy(t *testing.T) {
	report := newRepo(t, files{"gitmem.rules": `rule "db" {
  on edit "db/**" except "**/*.md"
  show "x"
  fires edit "db/1.sql"
  fires edit "db/notes.md"
  quiet edit "db/2.sql"
  fires prompt "hello"
}
rule "text" { on edit "**" adding /x/ show "x" fires edit "a.go" }
rule "untested" { on prompt "hello" show "x" }
`}).checker(nil).Test(t.Context())
	wantLines(t, described(report.Problems),
		`**/*.md excepts it`, `should be quiet on edit "db/2.sql"`, `it has no "on prompt" line`, `the edit's text`)
	if report.Passed != 1 || report.Failed != 4 || !slices.Equal(report.Untested, []string{"untested"}) {
		t.Errorf("report = %+v", report)
	}
}

func TestExplainTellsAPathFromText(t *testing.T) {
	r := newRepo(t, files{"src/a.go": "x", "gitmem.rules": noPanic + `rule "push" { on command "git push" pause "x" }`})
	c := r.checker(nil)
	for subject, want := range map[Subject]string{
		{Text: "a.go"}:                    "src/a.go [edit read] [] true",
		{Text: "a.go", Added: "panic(1)"}: "src/a.go [edit read] [no panic] false",
		{Text: "make && git push"}:        "make && git push [command prompt error] [push] false",
	} {
		x := must(c.Explain(t.Context(), filepath.Join(r.dir, "src"), subject, "any"))
		var fired []string
		for _, hit := range x.Rules {
			fired = append(fired, hit.Rule)
		}
		if got := fmt.Sprintf("%s %v %v %t", x.Subject, x.Triggers, fired, x.NeedsText); got != want {
			t.Errorf("%+v gives %s, want %s", subject, got, want)
		}
	}
}

func TestReplayCountsCommitsAndFiles(t *testing.T) {
	r := newRepo(t, files{"gitmem.rules": noPanic + `rule "go" { on edit "*.go" show "x" }
rule "push" { on command "git push" pause "x" }`})
	r.commit(files{"a.go": "panic(1)\n", "b.go": "two()\n"})
	r.commit(files{"a.go": "panic(1)\none()\n"})
	r.commit(nil)
	c := r.checker(files{"about-b.md": "---\ndescription: Mind b\npaths: [b.go]\n---\n"})
	replay := must(c.Replay(t.Context(), "HEAD"))
	var got []string
	for _, tally := range slices.Concat(replay.Rules, replay.Lessons) {
		got = append(got, fmt.Sprintf("%s %d %d", tally.Name, tally.Commits, tally.Files))
	}
	wantLines(t, got, "no panic 1 1", "go 2 3", "about-b 1 1")
	if replay.Commits != 3 || !slices.Equal(replay.Skipped, []string{"push"}) {
		t.Errorf("replay = %+v", replay)
	}
}
