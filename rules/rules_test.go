package rules

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

const example = `set recall.limit = 7
close "close session", "Туши свет", /\bDone\b/

rule "migrations are append-only" {
  on edit "db/migrations/**" except "**/README.md"
  pause lesson "append-only-migrations"
  fires edit "db/migrations/0042_users.sql"
  quiet edit "db/migrations/README.md"
}

rule "no force push" {
  on command /git push .*--force(\s|$)/
  deny "Use --force-with-lease."
}
`

func compile(text string) *Set { return Compile(File{Name: "gitmem.rules", Data: []byte(text)}) }

// mustCompile returns the set as a hook sees it: after a trip through the cache.
func mustCompile(t testing.TB, text string) *Set {
	t.Helper()
	set := compile(text)
	if len(set.Problems) > 0 {
		t.Fatalf("%s\nhas problems: %v", text, set.Problems)
	}
	return reload(t, set)
}

func reload(t testing.TB, set *Set) *Set {
	t.Helper()
	data, err := set.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	var loaded Set
	if err := loaded.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return &loaded
}

func TestFirings(t *testing.T) {
	set := mustCompile(t, example+`rule "many" { on read "db" on prompt "schema" show "a" pause lesson "x.md", "y" "b" }`)
	for _, c := range []struct {
		trigger Kind
		subject string
		want    []Firing
	}{
		{Edit, "db/migrations/1.sql",
			[]Firing{{"migrations are append-only", Pause, []string{"append-only-migrations"}, "", "db/migrations/**", "gitmem.rules", 4}}},
		{Edit, "db/migrations/README.md", nil},
		{Command, "git push origin --force",
			[]Firing{{"no force push", Deny, nil, "Use --force-with-lease.", `/git push .*--force(\s|$)/`, "gitmem.rules", 11}}},
		{Command, "git push --force-with-lease", nil},
		{Read, "db/a", []Firing{{"many", Show, nil, "a", "db", "gitmem.rules", 15}, {"many", Pause, []string{"x", "y"}, "b", "db", "gitmem.rules", 15}}},
		{Prompt, "the Schema", []Firing{{"many", Show, nil, "a", "schema", "gitmem.rules", 15}, {"many", Show, []string{"x", "y"}, "b", "schema", "gitmem.rules", 15}}},
	} {
		if got := set.Match(About(c.trigger, c.subject)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v %q:\n got %+v\nwant %+v", c.trigger, c.subject, got, c.want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		trigger          Kind
		pattern, subject string
		want             bool
	}{
		{Prompt, `"deploy"`, "Please DEPLOY.", true},
		{Prompt, `"deploy"`, "redeploy the deployment", false},
		{Prompt, `"свет"`, "рассвет, светло", false},
		{Prompt, `"туши свет"`, "Всё, ТУШИ\n  свет!", true},
		{Prompt, `"учет"`, "Учёт", true},
		{Prompt, `"café"`, "the cafe\u0301 app", true},
		{Prompt, `"caf"`, "café", false},
		{Prompt, `"οδος"`, "ΟΔΟΣ", true},
		{Prompt, `"备份"`, "部署前必须备份redis数据", true},
		{Prompt, `"redis"`, "备份redis数据", true},
		{Prompt, `"c++"`, "in C++17", true},
		{Prompt, `"don't"`, "don’t", true},
		{Prompt, `"a b"`, "ab", false},
		{Prompt, `exact "Done"`, "done", false},
		{Prompt, `exact "Done"`, "Done.", true},
		{Prompt, `"deploy" except "staging"`, "deploy to staging", false},
		{Prompt, `/\bсвет\b/`, "туши свет", true},
		{Prompt, `/\bсвет\b/`, "рассвет", false},
		{Prompt, `/\bDone\b/`, "Doneя", false},
		{Prompt, `/\bDone\b/`, "done", false},
		{Prompt, `/\bГОТОВО\b/i`, "готово", true},
		{Prompt, `/^ошибк\w+$/`, "ошибками", true},
		{Prompt, `/^[\w-.]+$/`, "по-русски.", true},
		{Prompt, `/а\Wб/`, "аяб", false},
		{Prompt, `/а[\W]б/`, "а—б", true},
		{Prompt, `/\b备份\b/`, "必须备份数据", true},
		{Error, `/^panic: /m`, "ok\npanic: x", true},
		{Error, `/(ab)?c|x{0,2}d/`, "d", true},
		{Error, `/a\/b[/]c/`, "a/b/c", true},
		{Command, `"git branch -D"`, "git branch -d x", false},
		{Command, `"git branch -D"`, "git  branch -D x", true},
		{Command, `"drop table"`, "psql -c 'DROP TABLE x'", true},
		{Command, `"git push --force"`, "git push --force-with-lease", false},
		{Edit, `"src\new\*.go"`, "src/new/a.go", true},
		{Edit, `"b/**/*.go"`, "b/x.go", true},
		{Edit, `"d/"`, "d/x.go", true},
		{Edit, `"*.{ts,tsx}"`, "a/b.tsx", true},
		{Edit, `"app/[id]/*.tsx"`, "app/[id]/page.tsx", true},
	} {
		set := mustCompile(t, fmt.Sprintf("rule \"r\" {\n on %v %s\n show \"x\"\n}", c.trigger, c.pattern))
		if got := len(set.Match(About(c.trigger, c.subject))) > 0; got != c.want {
			t.Errorf("on %v %s with %q: fired = %v", c.trigger, c.pattern, c.subject, got)
		}
	}
}

func TestOneProblemSpoilsOneStatement(t *testing.T) {
	for source, want := range map[string]string{
		`rul "a" {` + "\n on edit \"x\"\n}":                           `1:1: expected "set", "close" or "rule", found "rul"; did you mean "rule"?`,
		"rule \"я\" { on eidt \"x\" show \"y\" }":                     `1:15: unknown trigger "eidt"; did you mean "edit"?`,
		`rule "a" { on write "x" show "y" }`:                          `1:15: unknown trigger "write"; use read, edit, command, prompt, error, create, modify, delete, tool, step or answer`,
		"rule \"a\" {\n on edit \"x\"\n puase \"y\"\n}":               `3:2: expected "on", an action, a test or "}", found "puase"; did you mean "pause"?`,
		`rule "a" { on edit "x" show leson "y" }`:                     `1:29: expected lesson "id" or a text in quotes, found "leson"; did you mean "lesson"?`,
		"rule \"a\" {\n on edit \"x\"\n show \"y\"":                   `1:1: this rule has no closing "}"`,
		"rule \"a\"\n on edit \"x\"\n show \"y\"\n}":                  `1:6: expected "{" after "a"`,
		"rule \"a\" {\n on edit \"x\n show \"y\"\n}":                  `2:10: this text has no closing quote`,
		`rule "a" { on edit src/** show "y" }`:                        `1:20: expected a text in quotes, found "src"; put it in double quotes`,
		`rule "a" { on edit "x" "z" show "y" }`:                       `1:24: expected "on", an action, a test or "}", found "z"; separate the items`,
		`rule a { on edit "x" show "y" }`:                             `1:6: expected the rule's name in quotes`,
		`rule "a" { on edit "x" }`:                                    `1:6: this rule does nothing`,
		`rule "a" { show "x" }`:                                       `1:6: this rule never fires`,
		`rule "a" { on edit "{x" show "y" }`:                          `1:20: this glob cannot match: its braces do not balance`,
		`rule "a" { on edit /x/ show "y" }`:                           `1:20: "edit" takes globs`,
		`rule "a" { on prompt "" show "y" }`:                          `1:22: this phrase is empty`,
		`rule "a" { on command /(/ deny "y" }`:                        "1:23: bad pattern: missing closing ): `(`",
		`rule "a" { on command /a(?!b)/ deny "y" }`:                   "1:23: bad pattern: invalid or unsupported Perl syntax: `(?!`; there is no look-ahead",
		`rule "a" { on command /a/b/ deny "y" }`:                      `1:27: this pattern has no closing "/"`,
		`rule "a" { on read "x" adding "y" show "z" }`:                `1:24: "adding" is about an edit's text, and "read" has none`,
		`rule "a" { on create "x" removing "y" show "z" }`:            `1:26: a new file has no text to remove`,
		`rule "a" { on edit "x" adding /y/ adding /z/ show "z" }`:     `1:35: this line has "adding" twice`,
		`rule "a" { on edit "x" ading /y/ show "z" }`:                 `1:24: expected "on", an action, a test or "}", found "ading"; did you mean "adding"?`,
		`rule "a" { on edit "x" adding show "z" }`:                    `1:31: expected a text in quotes, found "show"`,
		`rule "a" { on edit "x" show "z" adding /y/ }`:                `1:33: expected "on", an action, a test or "}", found "adding"; it goes at the end`,
		`rule "a" { on modify, delete "x" show "z" }`:                 `1:21: expected a text in quotes, found ","; give each trigger a line`,
		`rule "a" { on edit "x" show "z" fires edit "x" adding /y/ }`: `1:55: expected a text in quotes, found /y/; a test takes`,
		`rule "a" { on tool "Read|Write" show "z" }`:                  `1:20: this is not a tool's name`,
		`close /a/g`:                  `1:7: unknown pattern flags "g"`,
		`on edit "x"`:                 `1:1: expected "set", "close" or "rule", found "on"; it belongs inside rule`,
		`// note`:                     `1:1: a comment starts with "#"`,
		`<<<<<<< HEAD`:                `1:1: this is a merge conflict marker`,
		"# caf\xe9":                   `1:1: byte 0xE9 is not valid UTF-8`,
		"\n# a\x00":                   `2:1: binary data`,
		`set recall.limt = 3`:         `1:5: unknown setting "recall.limt"; did you mean "recall.limit"?`,
		`set max_lines = 3`:           `1:5: unknown setting "max_lines"; did you mean "core.max_lines"?`,
		`core.budget = 3`:             `1:1: expected "set", "close" or "rule", found "core.budget"; write "set core.budget = ..."`,
		`set core.budget: 3`:          `1:16: unexpected character ':'`,
		`set core.budget 3`:           `1:17: expected "=", found "3"`,
		`set core.budget =`:           `1:17: expected a value after "="`,
		`set core.budget = "6"`:       `1:19: core.budget takes a whole number`,
		`set core.budget = -1`:        `1:19: core.budget takes a whole number`,
		`set core.budget = 15,000`:    `1:22: core.budget takes a whole number`,
		`set core.warn_ratio = NaN`:   `1:23: core.warn_ratio takes a number from 0 to 1`,
		`set guard.lint = maybe`:      `1:18: guard.lint takes true or false`,
		`set language = "de"`:         `1:16: language takes en or ru`,
		`set task.pattern = /closes/`: `1:20: task.pattern takes one /pattern/ with a (group)`,
		`set models.known = ["a"`:     `1:21: expected "," or "]" after "a"`,
	} {
		set := reload(t, compile(source+"\n"+example))
		if len(set.Problems) != 1 || !strings.HasPrefix(set.Problems[0].Error(), "gitmem.rules:"+want) {
			t.Errorf("%s\n got %v\nwant %s", source, set.Problems, want)
		}
		settings := Defaults()
		settings.Recall.Limit = 7
		if len(set.Rules()) != 2 || !reflect.DeepEqual(set.Settings, settings) {
			t.Errorf("%s\nleft %d rules and settings %+v", source, len(set.Rules()), set.Settings)
		}
	}
}

func TestProblemDetail(t *testing.T) {
	got := compile("\n\tset язык = 1").Problems[0].Detail()
	want := "gitmem.rules:2:6: unknown setting \"язык\"; \"gitmem config\" lists the settings\n     set язык = 1\n         ^"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWarningsKeepTheStatement(t *testing.T) {
	set := compile(`set core.budget = 1
set core.budget = 2
rule "a" { on prompt "x" deny "y" }
rule "a" { on prompt "x" show "y" }`)
	if len(set.Problems) != 3 || set.Settings.Core.Budget != 2 || len(set.Match(About(Prompt, "x"))) != 2 {
		t.Fatalf("budget %d, problems %v", set.Settings.Core.Budget, set.Problems)
	}
	for _, p := range set.Problems {
		if !p.Warning {
			t.Errorf("not a warning: %v", p)
		}
	}
}

func TestUntrustedFile(t *testing.T) {
	set := Compile(File{Name: "rules/team.rules", Untrusted: true, Data: []byte(`set store.url = "x"
set message.a = "b"
set close.case_sensitive = true
close "bye"
rule "a" { on edit "x" deny "y" }
rule "b" { on edit "x" pause "y" }`)})
	firings := set.Match(About(Edit, "x"))
	if len(set.Problems) != 4 || !reflect.DeepEqual(set.Settings, Defaults()) || len(firings) != 1 || firings[0].Action != Pause {
		t.Errorf("problems %v, firings %v, settings %+v", set.Problems, firings, set.Settings)
	}
	if !set.Closes("bye") || !set.Closes("close session") {
		t.Errorf("close phrases are %q", set.ClosePhrases())
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(example)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	curl := func(open, end string) string {
		text := example
		for strings.Contains(text, `"`) {
			text = strings.Replace(strings.Replace(text, `"`, open, 1), `"`, end, 1)
		}
		return text
	}
	want := mustCompile(t, example)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + example, "CRLF": strings.ReplaceAll(example, "\n", "\r\n"), "CR": strings.ReplaceAll(example, "\n", "\r"),
		"UTF-16": string(wide), "curly": curl("“", "”"), "German": curl("„", "“"), "angle": curl("«", "»"), "single": curl("'", "'"),
		"no-break spaces": strings.ReplaceAll(example, " ", "\u00a0"),
	} {
		got := mustCompile(t, text)
		if got.Settings.Recall.Limit != 7 || !got.Closes("туши свет") || len(got.Match(About(Command, "git push --force"))) != 1 ||
			!reflect.DeepEqual(got.Rules()[0].Tests, want.Rules()[0].Tests) {
			t.Errorf("%s reads differently: %+v", name, got.Rules())
		}
	}
}

func BenchmarkMatchMegabytePrompt(b *testing.B) {
	for name, c := range map[string]struct{ pattern, filler string }{
		"phrase":          {`"close session"`, "close the door "},
		"regexp-absent":   {`/\bdeploy\w*\b/`, "close the door "},
		"regexp":          {`/\bdoo\b/`, "close the door "},
		"regexp-cyrillic": {`/\bсвет\b/`, "рассвет светлый "},
	} {
		b.Run(name, func(b *testing.B) {
			set := mustCompile(b, `rule "r" { on prompt `+c.pattern+` show "x" }`)
			prompt := strings.Repeat(c.filler, 1<<20/len(c.filler))
			for b.Loop() {
				set.Match(About(Prompt, prompt))
			}
		})
	}
}
