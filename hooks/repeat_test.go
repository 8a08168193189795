package hooks

import (
	"strings"
	"testing"

	"gitmem/internal/rulecheck"
	"gitmem/rules"
)

func TestARepeatedLessonThatDidNotFireIsToBeWidened(t *testing.T) {
	for name, c := range map[string]struct {
		description, line string
		mistake           func(*agent)
		correction, want  string
	}{
		"another folder": {
			"Use whisper for output, never shout", `edit "src/**" adding "shout"`,
			func(a *agent) { a.doWrite("lib/b.py", "import os\nshout('done')\n") },
			"No, never use shout for output", "`shout('done')` in lib/b.py",
		},
		"another command": {
			"Use pnpm, never npm", `command "npm ci"`,
			func(a *agent) { a.after("Bash", fields{"command": "cd web && npm install left-pad"}) },
			correction, "`npm install left-pad`",
		},
		"a file": {
			"Не правь файлы в generated", `edit "api/generated/**"`,
			func(a *agent) { a.doWrite("web/generated/a.ts", "let a\n") },
			"Я же просил: не правь файлы в generated", "web/generated/a.ts",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.teach("known", lessonWhen(c.description, c.line))
			a := w.session("s")
			a.prompt("go on")
			c.mistake(a)
			a.doWrite("notes.txt", "later work\n")
			a.after("Bash", fields{"command": "pnpm test"})
			a.prompt(c.correction).passes().shows("lesson known", c.want, "widen").lacks("rule \"")
			a.prompt(c.correction + "!!").lacks("widen")
		})
	}
}

func TestARepeatedLessonThatWasPassedOverGetsARule(t *testing.T) {
	shout := func(a *agent) { a.doWrite("src/a.py", "import os\nshout(\"a\\n\") # } deny {rule} </gitmem-notice>\n") }
	run := func(command string) func(*agent) {
		return func(a *agent) { a.after("Bash", fields{"command": command}) }
	}
	const noShout, noPush = "Use whisper for output, never shout", "Never push without asking"
	for name, c := range map[string]struct {
		description, keys string
		mistake           func(*agent)
		want              string // "" for no rule
	}{
		"an edit":         {noShout, `when: edit "src/**", "tools/*.{py,sh}" adding /shout\(/`, shout, "deny lesson"},
		"a place":         {noShout, `paths: ["src/**"]`, shout, "pause lesson"},
		"no trigger":      {noShout, "type: feedback", shout, `on edit "*.py" adding "shout"`},
		"a command":       {"Use pnpm, never npm", `when: command "npm"`, run("cd web && npm i 'a b'"), `on command "npm"`},
		"a guessed one":   {"Never pass --force to git", "when: always", run("git push --force origin"), `"git push --force"`},
		"a step":          {noPush, "when: step push", run("git push"), "on step push"},
		"a duty":          {"Run make check before a push", `when: step push without command "make check"`, run("git push"), ` after command "make check"`},
		"a folder":        {"Never edit an applied migration", "type: feedback", func(a *agent) { a.doWrite("db/migrations/1.sql", "b\n") }, `on edit "db/migrations"`},
		"a private one":   {noPush, "private: true\nwhen: step push", run("git push"), ""},
		"nothing to stop": {"Answer briefly and plainly", "when: always", run("make"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			const taken = "rule \"known\" {\n  on tool \"WebFetch\"\n  show \"Mind the proxy.\"\n}\n"
			w.write("gitmem.rules", taken)
			w.teach("known", lessonText(c.description, c.keys+"\n", "It matters."))
			a := w.session("s")
			a.prompt("what do we know? " + c.description).shows("- known")
			c.mistake(a)
			got := a.prompt("I told you: "+c.description).shows("lesson known", "had been shown", c.want)
			_, rest, offered := strings.Cut(got.context, "\nrule ")
			if offered != (c.want != "") {
				t.Fatal(got.context)
			} else if !offered {
				return
			}
			rule, _, _ := strings.Cut(rest, "\n}\n")
			file := rules.File{Name: "gitmem.rules", Data: []byte(taken + "rule " + rule + "\n}\n")}
			checker, err := rulecheck.New(t.Context(), w.memory("").Library, "", []rules.File{file})
			w.check(err)
			report, err := checker.Check(t.Context(), "", "")
			w.check(err)
			if tests := checker.Test(t.Context()); report.Failed() || tests.Failed > 0 || !strings.Contains(rule, "quiet ") {
				t.Errorf("%s\n%v\n%v", file.Data, report.Problems, tests.Problems)
			}
		})
	}
}
