package hooks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/importer"
	"gitmem/internal/upkeep/learn"
)

const correction = "you used npm again, this repo is on pnpm"

func (a *agent) answer(text string) result {
	return a.send("Stop", fields{"stop_hook_active": false, "last_assistant_message": text})
}

func (a *agent) fails(command, output string) result {
	return a.send("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": command}, "error": output})
}

func (w *world) wantCandidates(kinds string) {
	w.t.Helper()
	all, err := learn.List(w.t.Context(), w.memory(""))
	w.check(err)
	var got []string
	for _, c := range all {
		got = append(got, c.Kind)
	}
	slices.Sort(got) // their order goes by score and time
	if strings.Join(got, " ") != kinds {
		w.t.Errorf("the candidates are %q, want %q", got, kinds)
	}
}

func TestACorrectionAsksWithItsPromptAndBlocksNothing(t *testing.T) {
	a := newWorld(t).session("s")
	a.prompt("Add a counter. Do not touch the tests.").silent() // part of the task
	a.answer("You're right, done.").silent()
	a.prompt("No, do not touch the tests.").passes().shows("record a lesson", "`when`")
	a.doShell(commit("Add a counter"))
	a.answer("Understood.").silent()
	a.prompt("No, do not touch the tests.").silent()
	a.prompt("<task-notification>No, never do that again.</task-notification>").silent()
}

func TestRequestsThatYieldNothingStop(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	for _, name := range []string{"lodash", "moment", "jquery"} {
		a.prompt("I told you to leave out " + name).shows("record a lesson")
	}
	a.prompt("I told you to leave out axios").silent()
	w.wantCandidates("correction")
	a.doWrite(w.lessonFile("port"), lessonText("The port is 4040", "", "Always."))
	a.prompt("Нет, не используй здесь глобальные переменные").shows("record a lesson")
}

func TestACorrectionThatRepeatsALesson(t *testing.T) {
	w := newWorld(t)
	w.teach("pnpm", lessonText("Use pnpm, never npm", "", "The lock file is pnpm's."))
	w.session("s").prompt(correction).shows("lesson pnpm", "did not reach you")
	b := w.session("shown")
	b.prompt("use pnpm or npm?").shows("- pnpm")
	b.prompt(correction).shows("lesson pnpm", "had been shown")
}

func TestAMendedCommandAsksOnce(t *testing.T) {
	a := newWorld(t).session("s")
	for round := range 2 {
		a.fails("jobctl list --all-queues", "Exit code 2\nunknown flag: --all-queues")
		a.after("Bash", fields{"command": "jobctl list --help"}).silent()
		r := a.after("Bash", fields{"command": "jobctl list --queue=all"})
		if round == 0 {
			r.shows("--all-queues", "--queue=all")
		} else {
			r.silent()
		}
	}
	a.answer("Three.").silent()
}

func TestAnUnattendedRunGetsCandidatesAndNoReminder(t *testing.T) {
	w := newWorld(t)
	t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
	a := w.session("s")
	a.prompt(correction)
	a.fails("jobctl list --all-queues", "unknown flag: --all-queues")
	a.after("Bash", fields{"command": "jobctl list --queue=all"}).passes()
	a.doShell("git commit -q --allow-empty -m 'Fix the footer' -m 'It overlapped because its height was fixed. Closes #4'")
	a.answer("Switched.").silent()
	w.wantCandidates("command correction fix")
}

func TestTheCommitReminderBacksOffUntilItYields(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	var blocked []int
	for n := range 13 {
		a.prompt("go on")
		a.doShell(commit("Work"))
		if a.stop().block != "" {
			blocked = append(blocked, n)
		}
		if n == 10 {
			a.doWrite(w.lessonFile("tag"), lessonText("Tag each release", "", "Or the deploy skips it."))
		}
		a.send("Stop", fields{"stop_hook_active": true})
	}
	if got := fmt.Sprint(blocked); got != "[0 1 10 11 12]" {
		t.Errorf("blocked after commits %s", got)
	}
}

func TestImportsCountTowardTheInstructionsBudget(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", "set instructions.budget = 100\n")
	w.write("CLAUDE.md", "@docs/style.md\n")
	w.write("docs/style.md", "Short.\n")
	a := w.session("s")
	a.start("startup").lacks("budget")
	a.doWrite("docs/style.md", strings.Repeat("x", 200)).shows("CLAUDE.md", "215 characters", "docs/style.md")
	w.session("next").start("startup").tells("215 characters")
}

func TestWhatAClientLoadsIsNotShownAgain(t *testing.T) {
	w := newWorld(t)
	w.write("CLAUDE.md", "# Never kill the metrics daemon\n\nIt holds port 4040.\n")
	w.write(".claude/rules/logs.md", "# Never log card numbers\n")
	w.write(".claude/rules/ts.md", "---\npaths: ['*.ts', '!*.test.ts']\n---\n# No default exports\n")
	_, err := importer.Import(t.Context(), w.memory(""), w.root, importer.Options{})
	w.check(err)
	const prompt = "kill the metrics daemon on port 4040"

	claude := w.session("claude")
	claude.start("startup").lacks("card numbers")
	claude.prompt(prompt).silent()
	claude.read("a.ts").silent()
	claude.tryEdit("a.ts").silent()
	unread := w.session("unread")
	unread.tryEdit("a.test.ts").silent()
	unread.tryShell("echo x > b.ts").refuses("No default exports")

	codex := w.session("codex")
	codex.client = "codex"
	codex.start("startup").shows("card numbers")
	codex.prompt(prompt).shows("metrics daemon")

	w.write(".claude/rules/logs.md", "# Never log card numbers or names\n")
	w.write(".claude/rules/new.md", "# New\n")
	w.session("later").start("startup").tells(".claude/rules/logs.md, .claude/rules/new.md", "gitmem import")
	w.session("again").start("startup").lacks("gitmem import")
}

func TestAWhenFiresThoughTheClientLoadsItsLesson(t *testing.T) {
	w := newWorld(t)
	w.write("CLAUDE.md", "Never kill the metrics daemon.\n")
	w.teach("daemon", "---\ndescription: Never kill the metrics daemon\nimported_from: [CLAUDE.md]\nwhen: command \"pkill\"\n---\n")
	a := w.session("s")
	a.start("startup").lacks("metrics daemon")
	a.prompt("restart the metrics daemon, never kill it").lacks("- daemon")
	a.tryShell("pkill metricsd").refuses("metrics daemon")

	w.write(".claude/rules/clock.md", "---\npaths: ['src/**']\n---\nUse the clock.\n")
	w.teach("clock", "---\npaths: ['src/**']\nimported_from: [.claude/rules/clock.md]\nwhen: command \"date\"\n---\nUse the clock.\n")
	b := w.session("reader")
	b.read("src/a.py").silent()
	b.tryEdit("src/a.py").silent()
}

func TestASplitIsNoWithdrawal(t *testing.T) {
	w := newWorld(t)
	w.write("notes.md", "## Ports\n\nThe metrics daemon holds port 4040.\n\n## Logs\n\nRotate them daily.\n")
	_, err := importer.Import(t.Context(), w.memory(""), w.path("notes.md"), importer.Options{})
	w.check(err)
	a := w.session("s")
	a.start("startup").shows("- notes")
	_, err = importer.Import(t.Context(), w.memory(""), w.path("notes.md"), importer.Options{Split: true})
	w.check(err)
	a.prompt("go on").lacks("withdrawn")
}

func TestAFailureThatAPipeHidesIsMet(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("port", `error /EADDRINUSE|failed/`)
	a, output := w.session("s"), "ok. 12 passed; 0 failed"
	ran := func(command string) result {
		return a.send("PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{"command": command},
			"tool_response": fields{"stdout": output}})
	}
	ran("cargo test 2>&1 | tail -3").silent()
	output = "Error: listen EADDRINUSE"
	ran("grep -rn listen src 2>&1 | sort").silent()
	ran("make check 2>&1 || true").silent()
	ran("cat old.log 2>&1 | tail").silent()
	ran("git show 2>&1 | head").silent()
	ran("npm test 2>&1 | tail -5").shows("Body of port")
}
