package hooks

import (
	"strings"
	"testing"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/session"
)

func TestSizes(t *testing.T) {
	w := newWorld(t)
	a, core := w.session("s"), w.lessonFile("MEMORY")
	a.doWrite(core, "- one line\n").silent()
	a.doWrite(core, strings.Repeat("x", 12000)).shows("12000 of its 15000")
	a.doWrite(core, strings.Repeat("x", 15001)).shows("over its budget")
	a.doWrite(core, strings.Repeat("- a\n", 300)).shows("300 lines")
	a.doWrite(core, strings.Repeat("я", 14000)).shows("28000 bytes")
	a.doWrite(w.lessonFile("long"), lessonText("Long", "", strings.Repeat("word ", 2000))).shows("Split it")
	a.doWrite("CLAUDE.md", "<!--"+strings.Repeat("x", 30000)+"-->").silent()
	a.doWrite("CLAUDE.md", "<!--"+strings.Repeat("x", 30000)).shows("CLAUDE.md has 30004")

	markers := w.lessonFile("feedback_session_end_lessons")
	a.tryWrite(markers, "<!-- 2026-03-01 abc #ci — fine -->\n<!-- any\nother comment -->").passes()
	a.tryWrite(markers, "<!-- 2026-03-01 abc #ci — two\nlines -->").refuses("one line")
	a.tryWrite(markers, "<!-- 2026-03-01 "+strings.Repeat("x", 200)+" -->").refuses("one line")

	w.teach("second", migrations)
	w.write("gitmem.rules", "set lesson.max_count = 1\n")
	w.session("start").start("startup").shows("28000 bytes").tells("CLAUDE.md has", "has 2 lessons")
	for _, off := range []string{"set guard.sizes = false\n", "set core.budget = 0\nset instructions.budget = 0\n"} {
		w.write("gitmem.rules", off)
		w.session(off).start("startup").lacks("bytes", "characters")
	}
}

func TestLint(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.doWrite(w.lessonFile("bare"), "Just text.\n").shows("no description")
	a.doWrite(w.lessonFile("empty"), "---\ndescription:\n---\nOther text.\n").shows("no description")
	a.doWrite(w.lessonFile("wordy"), lessonText(strings.Repeat("long ", 120), "", "Body.")).shows("Keep it under 500")
	a.doWrite(w.lessonFile("date"), lessonText("Dated", "reverify_after: 01.02.2026\n", "Soon.")).shows("date.md:3")
	a.doWrite(w.lessonFile("orphan"), lessonText("Replaces", "supersedes: [nothing]\n", "None.")).shows("no such lesson")
	a.doWrite(w.lessonFile("again"), lessonText("Never edit a database migration once applied", "", "Checksums break on deploy.")).shows("nearly duplicates migrations")
	a.doWrite(w.lessonFile("broken"), "---\ndescription: \"unclosed\n---\nBody.\n").shows("broken.md:2")
	w.write("gitmem.rules", "set guard.lint = false\n")
	a.doWrite(w.lessonFile("bare2"), "More text.\n").silent()
}

func TestSubagents(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	for name, input := range map[string]fields{
		"none": {"prompt": "x"}, "inherit": {"prompt": "x", "model": "inherit"}, "strongest": {"prompt": "x", "subagent_type": "Explore", "model": "opus"},
	} {
		a := w.session(name)
		a.before("Task", input).refuses("sub-agent")
		a.before("Task", input).silent()
		a.start("compact")
		a.before("Agent", fields{"prompt": "y"}).silent()
	}
	a := w.session("s")
	a.before("Agent", fields{"prompt": "x", "subagent_type": "Plan"}).silent()
	input := fields{"prompt": aboutMigrations, "subagent_type": "Explore", "model": "haiku"}
	a.prompt(aboutMigrations).shows("Checksums")
	a.before("Agent", input).silent()
	a.send("SubagentStart", fields{"agent_id": "1", "agent_type": "Plan"}).lacks("Checksums")
	a.send("SubagentStart", fields{"agent_id": "2", "agent_type": "Explore"}).shows("Checksums")
	a.send("PostToolUse", fields{"tool_name": "Agent", "tool_input": input, "tool_use_id": "call2", "tool_response": fields{"resolvedModel": "claude-haiku-5"}}).silent()

	launches := 0
	for _, g := range session.SubagentGroups(w.local(), time.Time{}, nil) {
		launches += g.Launches
		if g.Model == "haiku" {
			t.Error("the launch was logged twice")
		}
	}
	if launches != 8 {
		t.Errorf("%d launches logged, want 8", launches)
	}
	w.write("gitmem.rules", "set guard.subagents = false\n")
	w.session("off").before("Agent", fields{"prompt": "x"}).silent()
}

func TestModels(t *testing.T) {
	w := newWorld(t)
	w.session("known").send("SessionStart", fields{"model": "claude-opus-5"}).lacks("gitmem models")
	w.session("unknown").send("SessionStart", fields{"model": "claude-epic-1"}).shows("claude-epic-1")
	w.write("../t.jsonl", `{"message":{"model":"claude-epic-1","id":"1","role":"assistant"}}`)
	w.session("headless").send("UserPromptSubmit", fields{"prompt": "hi", "transcript_path": w.path("../t.jsonl")}).shows("claude-epic-1")
	w.check(w.local().Save(local.Reminders, session.Reminders{Models: session.Models{Families: []string{"epic"}}}))
	w.session("recorded").send("SessionStart", fields{"model": "claude-epic-1"}).lacks("gitmem models")

	w.write(w.local().Path(local.Link), `{"created":"2020-01-01T00:00:00Z"}`)
	w.write("gitmem.rules", "set guard.models = false\n")
	w.session("off").send("SessionStart", fields{"model": "other"}).lacks("gitmem models")
	w.write("gitmem.rules", "")
	w.session("due").start("startup").shows("gitmem models verified")
	w.session("same day").start("startup").lacks("gitmem models")
	w.session("same day").prompt("close session").shows("gitmem models verified")
	w.check(w.local().Save(local.Reminders, session.Reminders{Models: session.Models{Checked: time.Now()}}))
	w.session("verified").start("startup").lacks("gitmem models")
}

func TestSelfCheck(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", "set recall.limt = 3\nset message.size.count = \"{sise}\"\nset recall.budget = \"6\"\n")
	w.write(".claude/settings.local.json", `{"autoMemoryDirectory": "/elsewhere"}`)
	w.write(w.lessonFile("cp1251"), "\xcf\xf0\xe8\xe2\xe5\xf2")
	w.write(w.lessonFile("migrations"), migrations)
	a := w.session("s")
	a.start("startup").tells(`"recall.limit"`, "{sise}", "gitmem.rules:3", "memory folder", "cp1251.md:1")
	a.prompt(aboutMigrations).shows("Checksums")
	w.write("gitmem.rules", "set guard.selfcheck = false\n")
	w.session("off").start("startup").lacks("memory folder", "cp1251")
}

func TestNoticesShareTheBudget(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", "set recall.budget = 1000\nset start.notes = [\""+strings.Repeat("x", 990)+"\"]\n")
	w.write(w.lessonFile("MEMORY"), strings.Repeat("- a\n", 5000))
	if text := w.session("s").start("startup").shows("more notices left out").context; len([]rune(text)) > 1000 {
		t.Fatal(text)
	}
}

func TestEachLaunchCountsWithoutCallIDs(t *testing.T) {
	w := newWorld(t)
	a, call := w.session("s"), fields{"tool_name": "Agent", "tool_input": fields{"prompt": "x", "model": "haiku"}}
	for _, event := range []string{"PreToolUse", "PostToolUse", "PreToolUse", "PostToolUse", "PostToolUse"} {
		a.send(event, call).silent()
	}
	if groups := session.SubagentGroups(w.local(), time.Time{}, nil); len(groups) != 1 || groups[0].Launches != 3 {
		t.Fatal(groups)
	}
}
