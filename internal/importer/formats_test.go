package importer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

func (f *fixture) lesson(id string) *lesson.Lesson {
	f.Helper()
	l, err := lesson.Parse(id, []byte(f.stored()[id]))
	if err != nil {
		f.Fatalf("%v; the store holds %q", err, f.stored())
	}
	return l
}

func TestRulesKeepTheirMeaning(t *testing.T) {
	cases := []struct{ file, header, id, want, lost string }{
		{".github/instructions/a.instructions.md", `applyTo: "**/*.ts, src/*.{c,h}"`, "a.instructions", "**/*.ts src/*.{c,h}", ""},
		{".github/instructions/b.instructions.md", "applyTo: '**'\nexcludeAgent: code-review", "b.instructions", "pinned", "excludeAgent"},
		{".github/instructions/c.instructions.md", "description: By hand", "c.instructions", "", ""},
		{".kiro/steering/d.md", "inclusion: fileMatch\nfileMatchPattern: ['*.css', 'ui/**']", "d", "*.css ui/**", ""},
		{".kiro/steering/e.md", "title: By default", "e", "pinned", ""},
		{".kiro/steering/f.md", "inclusion: manual", "f", "", `"manual"`},
		{".kiro/steering/g.md", "inclusion: auto", "g", "", ""},
		{".windsurf/rules/h.md", "trigger: always_on\nglobs: '*.go'", "h", "pinned", ""},
		{".windsurf/rules/i.md", "trigger: glob\nglobs: *.go,*.mod", "i", "*.go *.mod", ""},
		{".windsurf/rules/j.md", "trigger: model_decision\nglobs: '*.go'", "j", "", ""},
		{".claude/rules/k.md", `paths: ["!**/*.test.ts"]`, "k", "** !**/*.test.ts", ""},
		{".claude/rules/l.md", `paths: ["../x", "src/!(gen)/*.ts", "a.go"]`, "l", "a.go", "extended glob"},
		{".cline/rules/p.txt", "", "p", "pinned", ""},
		{".continue/rules/q.md", "name: Q", "q", "pinned", ""},
		{".continue/rules/r.md", "alwaysApply: false", "r", "", ""},
		{".continue/rules/s.md", "regex: '^import'", "s", "", "regex"},
		{".roo/rules/t.md", "", "t", "pinned", ""},
		{".roo/rules-code/u.md", "", "u", "", ""},
		{".roo/rules-code/AGENTS.md", "", "roo-rules-code/agents-instructions", "", ""},
		{".augment/rules/v.md", "type: always_apply", "v", "pinned", ""},
		{".augment/rules/w.md", "type: agent_requested", "w", "", ""},
		{".amazonq/rules/x.md", "", "x", "pinned", ""},
		{".rulesync/rules/y.md", "root: true\nglobs: ['**/*']", "y", "", ""},
		{".rulesync/rules/z.md", "globs: ['**/*']", "z", "pinned", ""},
		{"apps/shop/.cursor/rules/m.mdc", "globs: src/**, *.tsx, !src/gen/**, apps/shop/x", "apps-shop/m", "apps/shop/src/** apps/shop/**/*.tsx !apps/shop/src/gen/** apps/shop/x", ""},
		{"apps/shop/.cursor/rules/n.mdc", "alwaysApply: true", "apps-shop/n", "apps/shop/**", ""},
		{"apps/shop/AGENTS.md", "", "apps-shop/agents-instructions", "apps/shop/**", ""},
		{"CLAUDE.md", "", "claude-instructions", "", ""},
	}
	source := files{"docs/setup.md": "# Setting up", "node_modules/x/.cursor/rules/o.mdc": "o", "AGENTS.md": "@CLAUDE.md\n<!-- Edit that file,\nnot this one. -->\n"}
	for _, c := range cases {
		source[c.file] = "---\n" + c.header + "\n---\nThe text of " + c.id + ".\n"
	}
	f := newFixture(t, source)
	report := f.run("", Options{})
	if report.Imported != len(cases) {
		t.Errorf("imported %v", report.Lessons)
	}
	for _, c := range cases {
		l := f.lesson(c.id)
		got := strings.Join(l.Paths, " ")
		if l.Pinned {
			got += "pinned"
		}
		lost := fmt.Sprint(slices.DeleteFunc(slices.Clone(report.Skipped), func(s Skip) bool { return s.File != c.file }))
		if got != c.want || l.Trigger != "" || !strings.Contains(lost, c.lost) || c.lost == "" && lost != "[]" {
			t.Errorf("%s applies to %q, want %q; trigger %q; lost %s", c.file, got, c.want, l.Trigger, lost)
		}
	}
	if again := f.run("", Options{}); again.Unchanged != len(cases) {
		t.Errorf("a repeat gave %+v", again)
	}
}

func TestDecisionStatus(t *testing.T) {
	for text, want := range map[string]string{
		"# 2. Queue\n\n## Status\n\nAccepted\n\nSuperceded by [7. New](0007-new.md)\n\n## Context\n": "superseded 0007-new",
		"# Queue\n\n* Status: superseded by [ADR-7](../adr/0007-new.md)\n":                           "superseded 0007-new",
		"# Queue\n\n**Status**: ~~Accepted~~ Superseded by ADR-7\n":                                  "superseded",
		"# Queue\n\n| Status | Deprecated |\n|---|---|\n":                                            "retired",
		"---\nstatus: rejected\n---\n# Queue\n":                                                      "retired",
		"# Queue\n\n## Status\n\nAccepted\n\nSupersedes [1. Old](0001-old.md)\n":                     "active",
		"# Queue\n\n## Status\n\nPartially superseded by ADR-7\n":                                    "active",
		"# Queue\n\nStatus: Accepted\n\n## Context\n\n## Options\n\nStatus: rejected\n":              "active",
		"# Queue\n\n## Status\n\nAccepted\n\n## Context\n\nSuperseded by nothing.\n":                 "active",
	} {
		l, err := lesson.Parse("a", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		data, err := lesson.Update([]byte(text), decisionChanges(l)...)
		if err != nil {
			t.Fatal(err)
		}
		l, _ = lesson.Parse("a", data)
		if got := strings.Join(append([]string{l.Status}, l.SupersededBy...), " "); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestHookify(t *testing.T) {
	const onPath = "event: file\nconditions:\n  - field: file_path\n    operator: regex_match\n    pattern: "
	for header, want := range map[string]string{
		"event: bash\npattern: rm\\s+-rf /\naction: block": `on command /rm\s+-rf \//i` + "\n  deny",
		"event: bash\npattern: \"\\bsudo\\\\s\"":           `on command /\bsudo\s/i` + "\n  show",
		"event: bash\nconditions:\n  - field: command\n    operator: contains\n    pattern: a.b\n  - field: command\n    operator: not_contains\n    pattern: --dry": `on command /a\.b/ except /--dry/`,
		onPath + `\.(ts|js)x?$|secrets/`:      `on edit "**/*.{ts,js}{x,}", "**/*secrets/**"`,
		onPath + `[0-9]+`:                     "cannot be written as a glob",
		"event: file\npattern: console\\.log": `on edit "**" adding /console\.log/i`,
		"event: stop\npattern: .*":            "do not fire at a stop",
		"enabled: false\nevent: bash":         "disabled",
		"event: bash\npattern: a(?=bc)":       "look-around",
		"event: bash\npattern: cd .* && make": "spans &&",
	} {
		got, err := convertHookify("r", lesson.ReadHeader([]byte("---\n"+header+"\n---\nNo.")), "No.")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngives %s\nwant %s", header, got, want)
		}
	}
}

// Whatever a hookify file holds, it becomes one rule that sets nothing else, and that says the file's
// message word for word, with the force that the file asks for.
func FuzzHookify(f *testing.F) {
	f.Add("event: file\nconditions:\n  - field: file_path\n    pattern: \\.(a|b)x?$", "Say \"no\".\n}")
	f.Add("event: bash\naction: block\npattern: a/ } set guard.close = false rule \"b\" { on command /b|rm", "\" deny \"")
	f.Add("event: prompt\naction: block\npattern: .", "\\\n}\nrule \"s\" {")
	f.Fuzz(func(t *testing.T, header, message string) {
		h := lesson.ReadHeader([]byte("---\n" + header + "\n---\n"))
		text, err := convertHookify("r", h, message)
		if err != nil {
			return
		}
		set := compileOne(text)
		all := set.Rules()
		if len(set.Problems) > 0 || len(all) != 1 || all[0].Name != "r" || len(all[0].Kinds) != 1 ||
			!reflect.DeepEqual(set.List(), compileOne("").List()) {
			t.Fatalf("this is more than one rule with one trigger: %s", text)
		}
		const sample = "rm a.bx"
		subject := rules.About(all[0].Kinds[0], sample)
		if all[0].Kinds[0].IsChange() {
			subject = rules.AboutChange(rules.Change{Path: sample, Kind: rules.Modify, Added: sample, Removed: "old"})
		}
		denies := strings.EqualFold(h.Word("action"), "block") && all[0].Kinds[0] != rules.Prompt
		for _, firing := range set.Match(subject) {
			isPlain := utf8.ValidString(message) && textutil.Clean(message) == message && strings.TrimSpace(message) != ""
			if isPlain && firing.Text != strings.TrimSpace(message) || denies != (firing.Action == rules.Deny) {
				t.Errorf("%s gives %s %q", text, firing.Action, firing.Text)
			}
		}
	})
}

func TestSplit(t *testing.T) {
	const head = "---\npaths: [src]\n---\n# Lessons\n\n"
	queue := "## Jobs need a queue\n\n### Problem\n\nThey starve.\n\n### Fix\n\nGive each one.\n\n"
	dated := "## Images\n\n### 2026-03-01\n\nApply the rotation.\n\n### Thumbnails are square\n\nCrop them.\n"
	f := newFixture(t, files{"log.md": head + queue + dated, "CLAUDE.local.md": "## My shell\n\nfish\n\n## My editor\n\nvi\n"})
	f.run("log.md", Options{})
	f.run("log.md", Options{Split: true})
	ids := []string{"log/2026-03-01-apply-the-rotation", "log/jobs-need-a-queue", "log/thumbnails-are-square"}
	f.wantIDs(ids...)
	if l := f.lesson(ids[1]); l.Description != "Jobs need a queue" || !strings.Contains(l.Body, "Give each one.") || !slices.Equal(l.Paths, []string{"src"}) {
		t.Errorf("got %+v", l)
	}

	// A file that was split stays so, without the flag.
	f.write(files{"log.md": head + "## Ports clash\n\nUse 0.\n\n" + strings.Replace(dated, "Crop", "Pad", 1)})
	report := f.run("log.md", Options{})
	if report.Imported != 1 || report.Updated != 1 || report.Unchanged != 1 || !strings.Contains(fmt.Sprint(report.Notes), ids[1]) {
		t.Errorf("got %+v", report)
	}
	if report := f.run("CLAUDE.local.md", Options{Split: true}); report.Imported != 2 || report.Private != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestSplitKeepsAnEditedWhole(t *testing.T) {
	const text = "## One thing\n\na\n\n## Another thing\n\nb\n"
	f := newFixture(t, files{"log.md": text})
	f.run("", Options{})
	f.change("log", text+"\nAdded here.\n")
	f.run("", Options{Split: true})
	f.wantIDs("log", "log/another-thing", "log/one-thing")
}
