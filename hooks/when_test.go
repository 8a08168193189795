package hooks

import (
	"fmt"
	"strings"
	"testing"
)

func (w *world) teachWhen(id string, lines ...string) {
	w.teach(id, lessonText("Mind "+id, "when:\n  - "+strings.Join(lines, "\n  - ")+"\n", "Body of "+id+"."))
}

func (a *agent) doEdit(file string) {
	a.tryEdit(file).passes()
	a.after("Edit", a.editInput(file))
}

// ran reports a command that succeeded, without running it.
func (a *agent) ran(command string) { a.after("Bash", fields{"command": command}) }

func TestAnEditIsNotedAndNotPaused(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("clock", `edit "src/**" except "src/clock.py" adding /\butcnow\(\)/`, `prompt "time zone"`)
	w.teachWhen("place", `modify "db/**"`)
	w.write("src/a.py", "t = clock.read()\n")
	a := w.session("s")
	a.read("src/a.py").silent()
	a.tryWrite("src/clock.py", "utcnow()").silent()
	// The pattern matches the line that results, and not the replaced part alone.
	a.tryReplace("src/a.py", "clock.read", "utcnow").passes().shows("adds `utcnow()` to src/a.py", "Body of clock")
	// Each further file is another mistake, up to a limit.
	a.tryWrite("src/a.py", "u = utcnow()").silent()
	for _, file := range []string{"src/b.py", "src/c.py", "src/d.py", "src/e.py"} {
		a.tryWrite(file, "utcnow()").passes().shows("adds `utcnow()` to " + file).lacks("Body of clock")
	}
	a.tryWrite("src/f.py", "utcnow()").silent()
	a.tryEdit("db/x.sql").passes().shows("Body of place")

	b := w.session("told")
	b.read("db/x.sql").shows("Body of place")
	b.tryEdit("db/x.sql").silent()
	b.prompt("mend the time-zones").shows("Body of clock")
	b.tryWrite("src/b.py", "utcnow()").passes().shows("adds `utcnow()`").lacks("Body of clock")
}

func TestANoteWaitsForTheResultWhereEarlyContextIsLost(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("clock", `edit "*.py" adding "utcnow"`)
	w.write("a.py", "t = 1\n")
	send := func(event string) string {
		return w.through(Options{Client: "gemini"}, fields{
			"hook_event_name": event, "session_id": "s", "cwd": w.path(""), "tool_name": "write_file",
			"tool_input": fields{"file_path": w.path("a.py"), "content": "t = utcnow()\n"},
		})
	}
	if early := send("BeforeTool"); strings.Contains(early, "clock") {
		t.Errorf("before the call: %s", early)
	}
	w.write("a.py", "t = utcnow()\n")
	wantReply(t, send("AfterTool"), "Body of clock")
}

func TestAStepPausesOnceForAllItsLessons(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("words", "step commit")
	w.teachWhen("sign", "step commit, push")
	w.teachWhen("brief", "step delegate")
	w.teachWhen("live", `tool "run_query" with /^DROP/`)
	a := w.session("s")
	a.tryShell("git log --grep commit").silent()
	a.tryShell("git add -A && git -C . commit -m x").refuses("Body of words", "Body of sign")
	a.endTurn()
	a.tryShell("git commit -m y && git push").silent()
	a.before("Agent", fields{"subagent_type": "reviewer", "prompt": "look"}).refuses("Body of brief")
	a.before("mcp__db__run_query", fields{"sql": "SELECT 1"}).silent()
	a.before("mcp__db__run_query", fields{"sql": "BEGIN;\nDROP TABLE a"}).refuses("Body of live")
	a.send("PreToolUse", fields{"agent_id": "x", "tool_name": "Bash", "tool_input": fields{"command": "jj commit"}}).
		refuses("Body of words")

	b := w.session("asked")
	b.prompt("commit").shows("Body of words", "Body of sign")
	b.tryShell("git commit -m x").silent()
}

func TestACommandCountsIfItSucceededSinceTheLastEdit(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("gate", `step push without command "make check"`)
	a := w.session("s")
	a.doEdit("a.txt")
	a.tryShell("make check && git push").silent()
	a.ran("make check")
	a.tryShell("git push").silent()
	a.doEdit("a.txt")
	a.fails("make check", "Exit code 1")
	a.tryShell("git push; make check").refuses(`still to do: command "make check"`)
	a.endTurn()
	a.tryShell("git push").silent()
}

func TestAnEditThatLacksItsCompanion(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("pair", `edit "schema.sql" without edit "migrations/**"`)
	w.teachWhen("generate", `edit "api.proto" without command "make gen"`)
	edited := func(session string, files ...string) *agent {
		a := w.session(session)
		for _, file := range files {
			a.doEdit(file)
		}
		return a
	}
	edited("both", "migrations/2.sql", "schema.sql").stop().silent()
	edited("commits", "schema.sql").tryShell("git commit -am x").refuses("schema.sql was changed without")
	a := edited("stops", "schema.sql")
	a.stop().blocks("Body of pair")
	a.stop().silent()

	a = edited("generates", "api.proto")
	a.tryShell("make gen && git commit -am x").silent()
	a.ran("make gen")
	a.doEdit("other.go")
	a.stop().silent()

	w.write("migrations/3.sql", "made by a script")
	edited("script", "schema.sql").tryShell("git commit -am x").silent()
}

func TestAnAnswerOrAFinishHoldsUpTheStopOnce(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("own-it", "answer /pre-?existing failure/i")
	w.teachWhen("lint", "step finish")
	a := w.session("s")
	a.answer("Nothing to do.").silent()
	a.answer("One Pre-existing failure is left.").blocks("says `Pre-existing failure`").lacks("lint")
	a.doEdit("a.go")
	a.answer("A preexisting failure.").blocks("Body of lint").lacks("own-it")
}

func TestARuleMayUseTheSameTriggers(t *testing.T) {
	w := newWorld(t).denying(`edit "schema.sql" without edit "migrations/**"`, `step deploy without step test`)
	a := w.session("s")
	a.doEdit("schema.sql")
	a.tryShell("terraform apply").refuses("Refused")
	a.ran("go test ./...")
	a.tryShell("terraform apply").silent()
	for range 2 {
		a.tryShell("git commit -am x").refuses("Refused")
	}
	a.doEdit("migrations/1.sql")
	a.tryShell("git commit -am x").silent()
}

func TestLessonsCannotPauseASessionWithoutEnd(t *testing.T) {
	w := newWorld(t)
	var lessons []string
	for n := range maxPauses + 1 {
		lessons = append(lessons, fmt.Sprint("l", n), lessonText("Mind it", fmt.Sprintf("when: command \"job%d\"\n", n), "Body."))
	}
	w.teach(lessons...)
	a := w.session("s")
	for n := range maxPauses {
		a.tryShell(fmt.Sprint("job", n)).refuses("Mind it")
	}
	a.tryShell(fmt.Sprint("job", maxPauses)).passes().shows("Mind it")
}

func TestASlowTriggerCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	w.teachWhen("a-slow", `edit "*.txt" adding /\S{0,900}xyz\d/`)
	w.teachWhen("sound", `edit "*.txt" adding "needle"`)
	w.session("s").tryWrite("a.txt", "needle "+strings.Repeat("xyz", 40_000)).
		passes().shows("Body of sound").tells("a-slow took too long")
}
