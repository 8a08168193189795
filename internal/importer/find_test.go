package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/lesson"
)

func TestWhatCountsInAProject(t *testing.T) {
	code := codeFolders([]string{"lib/rules/semi.js", "memory/data.json", ".claude/memory/hook.sh"})
	for file, want := range map[string]string{
		".claude/memory/a.md":                   ".claude/memory",
		".claude-memory/a.md":                   ".claude-memory",
		".claude/agent-memory/x/a.md":           ".claude/agent-memory",
		".claude/docs/deep/a.md":                ".claude/docs",
		".claude/docs/solutions/a.md":           ".claude/docs/solutions",
		".Jules/bolt.md":                        ".Jules",
		".newtool/rules/a.md":                   ".newtool/rules",
		".roo/rules-code/a.md":                  ".roo/rules-code",
		".roo/rules/a.txt":                      ".roo/rules",
		"app/.mulch/expertise/a.jsonl":          "app/.mulch/expertise",
		"memory/a.md":                           "memory",
		"docs/dev/common-pitfalls/a.md":         "docs/dev/common-pitfalls",
		"tools/ai/memory/a.md":                  "tools/ai/memory",
		"docs/rules/semi.md":                    "left docs/rules",
		"src/kernel/memory/a.md":                "left src/kernel/memory",
		".claude/commands/memory/save.md":       "left .claude/commands",
		".claude/skills/ship/SKILL.md":          "left .claude/skills",
		".kiro/specs/login/tasks.md":            "left .kiro/specs",
		".github/prompts/a.prompt.md":           "left .github/prompts",
		".planning/phase.md":                    "left .planning",
		".claude/skills/gitmem-recall/SKILL.md": "",
		".claude/rules/a.txt":                   "",
		".github/ISSUE_TEMPLATE/bug.md":         "",
		".changeset/brave-cats.md":              "",
		"node_modules/x/.claude/memory/a.md":    "",
		"docs/setup.md":                         "",
	} {
		at := sourceOf(file, code)
		if at.left != "" {
			at.place = "left " + at.place
		}
		if at.place != want {
			t.Errorf("%s belongs to %q, want %q", file, at.place, want)
		}
	}
}

func TestUnfilledTemplates(t *testing.T) {
	for text, want := range map[string]bool{
		"# Requests\n\nWishes go below.\n\n---\n":                              true,
		"# Bolt's Journal\n":                                                   true,
		"# Brief\n\n## Goal\n[What it is for]\n\n## Scope\n- **In:** TBD\n":    true,
		"# Requests\n\nAdd an entry:\n\n```\n## YYYY-MM-DD title\n```\n":       true,
		"# Requests\n\nWishes go below.\n\n---\n\n## 2026-03-01 Dark mode\n":   false,
		"# Requests\n\nTime out after a second.\n":                             false,
		"# Never log card numbers\n":                                           false,
		"# Queues\n\nDrain them first.\n\n---\n":                               false,
		"# Queues\n\n- [x] Drain them\n- [Retry](retry.md)\n\nOwner: [name]\n": false,
	} {
		l, err := lesson.Parse("requests", []byte(text))
		if err != nil || isUnfilled("REQUESTS.md", l) != want {
			t.Errorf("%q: want %v (%v)", text, want, err)
		}
	}
}

func TestWorkflowsAndRulesThatAreOff(t *testing.T) {
	f := newFixture(t, files{
		".clinerules/workflows/deploy.md": "Deploy now.", ".clinerules/old.md": "---\npaths: []\n---\nUse jQuery.",
		".continue/rules/ask.md": "---\ninvokable: true\n---\nExplain this.",
	})
	f.run("", Options{})
	f.wantIDs("old")
	f.run(".clinerules/workflows", Options{})
	if old, deploy := f.lesson("old"), f.lesson("deploy"); old.Pinned || old.Status != lesson.Retired || deploy.Pinned {
		t.Errorf("got %+v and %+v", old, deploy)
	}
}

func TestOneRuleForManyTools(t *testing.T) {
	const body = "Name every constraint, so that a failed migration says which one broke.\n"
	f := newFixture(t, files{
		".amazonq/rules/sql.md":                    "<!-- generated -->\n" + body,
		".claude/rules/sql.md":                     "---\npaths: ['*.sql']\n---\n" + body,
		".claude/rules/prisma.md":                  "---\npaths: ['*.prisma']\n---\nAnd this.\n" + body,
		".github/instructions/sql.instructions.md": "---\napplyTo: db/**\n---\n" + body,
		".cursor/rules/mine.local.mdc":             body,
	}).inProject()
	for range 2 {
		f.run("", Options{})
		f.wantIDs("prisma", "sql")
	}
	if l := f.lesson("sql"); l.Pinned || len(l.ImportedFrom) != 3 || !slices.Equal(l.Paths, []string{"*.sql", "db/**"}) {
		t.Errorf("got %+v", l)
	}
}

func TestIncludes(t *testing.T) {
	f := newFixture(t, files{
		".gitignore": "CLAUDE.local.md\nignored.md\n", "../secret.md": "Not the project's.", "../mine.md": "My habits.",
		"CLAUDE.md":       "Build with make, and see\n@docs/a.md @ignored.md @../secret.md @link.md @.env `@docs/code.md`\n",
		"CLAUDE.local.md": "My own words, and more in\n@../mine.md @docs/a.md @docs/habit.md\n",
		"docs/a.md":       "First. @b.md", "docs/b.md": "Second. @a.md @../CLAUDE.md", "docs/code.md": "Code.",
		"docs/habit.md": "Habit.", "ignored.md": "Ignored.", ".env": "A=1",
	})
	f.must(os.Symlink("../secret.md", filepath.Join(f.src, "link.md")))
	report := f.inProject().run("", Options{})
	f.wantIDs("a", "b", "claude-instructions", "claude-local-instructions (private)",
		"habit (private)", "ignored (private)", "mine (private)")
	if got := fmt.Sprint(report.Skipped); strings.Count(got, "includes it") != 2 {
		t.Errorf("skipped %s", got)
	}
}

func TestCommittedMemoryIsSharedAndTheRestIsNot(t *testing.T) {
	f := newFixture(t, files{
		".claude/memory/MEMORY.md": "- [A](a.md)\n", ".claude/memory/a.md": "a",
		".claude/agent-memory/qa/MEMORY.md": "# QA\n\nTests need Redis.\n", ".claude/agent-memory-local/qa/b.md": "b",
	}).inProject()
	f.write(files{".claude/scratch.md": "Ask for a raise."})
	f.run("", Options{})
	f.wantIDs("MEMORY (private)", "a", "qa/b (private)", "qa/memory-notes", "scratch (private)")
}

func TestMulch(t *testing.T) {
	const start = `{"classification":"tactical","type":`
	f := newFixture(t, files{"package.json": `{"name":"shop"}`, ".mulch/expertise/mail.jsonl": strings.Join([]string{
		start + `"pattern","id":"mx-1","name":"outbox","description":"Stale","files":["src/w.ts"]}`,
		start + `"pattern","id":"mx-1","name":"outbox","description":"Drain first","files":["src/w.ts"]}`,
		start + `"failure","id":"mx-2","description":"Mail hangs","resolution":"Set a timeout","supersedes":["mx-3"]}`,
		start + `"decision","id":"mx-3","title":"No timeouts","rationale":"They hide faults"}`,
		start + `"custom","id":"mx-4"}`, "<<<<<<< ours",
	}, "\r\n")})
	report := f.run("", Options{})
	f.wantIDs("mail/mail-hangs", "mail/no-timeouts", "mail/outbox")
	if l := f.lesson("mail/outbox"); l.Description != "Drain first" || !slices.Equal(l.OriginFiles, []string{"src/w.ts"}) {
		t.Errorf("got %+v", l)
	}
	l := f.lesson("mail/mail-hangs")
	if !strings.Contains(l.Body, "Set a timeout") || !slices.Equal(l.Supersedes, []string{"mail/no-timeouts"}) {
		t.Errorf("got %+v", l)
	}
	if len(report.Skipped) != 2 || report.Skipped[0].Line != 5 || f.run("", Options{}).Unchanged != 3 {
		t.Errorf("got %+v", report)
	}
	if _, err := Import(t.Context(), f.m, filepath.Join(f.src, "package.json"), Options{}); err == nil {
		t.Error("package.json was imported")
	}
}

func FuzzMulch(f *testing.F) {
	f.Add(`{"id":"mx-1","name":"../a","description":"b","supersedes":["mx-1"]}` + "\n" + `{"content":"index"}`)
	f.Fuzz(func(t *testing.T, text string) {
		out := conversion{file: &file{id: "domain"}}
		out.addMulch([]byte(text))
		for _, it := range out.items {
			if err := lesson.Portable(it.id); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestAJournalIsDescribedByItsName(t *testing.T) {
	f := newFixture(t, files{
		"speed_notes.md": "## 2026-03-01 - Cache the parser\n\nIt is slow.\n\n## 2026-03-02 - Batch writes\n\nThey lock.\n",
		"one.md":         "## Ports clash\n\n## Problem\n\nIn use.\n\n## Fix\n\nUse zero.\n",
	})
	notes := fmt.Sprint(f.run("", Options{}).Notes)
	if got := f.lesson("speed_notes").Description; got != "speed notes (2 entries)" || f.lesson("one").Description != "Ports clash" {
		t.Errorf("described as %q", got)
	}
	if !strings.Contains(notes, "--split") || !strings.Contains(notes, "speed_notes.md") || strings.Contains(notes, "one.md") {
		t.Errorf("the report says %s", notes)
	}
}
