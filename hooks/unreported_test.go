package hooks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/session"
)

// editUnreported makes an edit as Claude Code does with a file of code: no hook follows it.
func (a *agent) editUnreported(file, text string) result {
	r := a.before("Edit", fields{"file_path": a.path(file), "old_string": "old", "new_string": text}).passes()
	a.write(file, text)
	return r
}

func (a *agent) wantEdited(count int, files ...string) {
	a.t.Helper()
	if s := session.Read(a.local(), a.base["session_id"].(string)); s.Edits != count || !slices.Equal(s.Edited, files) {
		a.t.Errorf("the journal has %d edits of %q, want %d of %q", s.Edits, s.Edited, count, files)
	}
}

func TestAnEditWithNoHookAfterItCountsOnlyIfItWasMade(t *testing.T) {
	w := newWorld(t)
	w.teach("finish", whenLesson("Say what was tested", "step finish"))
	a := w.session("s")
	a.tryEdit("a.txt").silent() // the user turns it down
	a.stop().silent()
	w.write("a.txt", "changed by hand\n")
	a.prompt("go on")
	a.wantEdited(0)

	a.tryEdit("a.txt").silent()
	a.subagent("helper").read("b.txt") // while the user is being asked
	w.write("a.txt", "b\n")
	a.stop().blocks("Say what was tested")
	a.wantEdited(1, "a.txt")

	a.doWrite("c.txt", "reported\n")
	a.stop()
	a.wantEdited(2, "a.txt", "c.txt")
}

func TestWhatFollowsFromAnEditWithNoHookAfterIt(t *testing.T) {
	w := newWorld(t)
	w.teach("clock", whenLesson("Take the time from the clock", `edit "src/**" adding /\bnow\(\)/`),
		"check", whenLesson("Pushes need a check", `step push without command "make check"`))
	w.write("gitmem.rules", "set instructions.budget = 20\nset instructions.files = \"rules.txt\"\n"+
		`rule "frozen" { on edit "db/**" except "db/new.sql" deny "It is frozen." }`+"\n"+
		`rule "new" { on edit "db/new.sql" show "Number it." }`+"\n")
	w.write("src/a.py", "old")
	a := w.session("s")
	a.editUnreported("src/a.py", "t = now()").shows("Take the time")
	a.editUnreported("src/a.py", "t = clock.time")
	a.stop()
	if got := w.results().Outcomes; got.Noted != 1 || got.Amended != 1 {
		t.Errorf("the outcomes are %+v", got)
	}

	a.tryShell("make check").passes()
	a.editUnreported("rules.txt", strings.Repeat("Be brief. ", 9))
	a.after("Bash", fields{"command": "make check"}) // it began before the edit
	a.tryShell("git push").refuses("Pushes need a check", "over its budget")

	// Another session does not answer for it, even before the next event of this one.
	other := w.session("other")
	other.prompt("go on")
	other.doShell("true")
	a.editUnreported("db/new.sql", "select 1").shows("Number it.")
	other.stop().lacks("Number it.")
}

func TestAnEditOfALessonThatWasTurnedDownDoesNotBlindTheConflictGuard(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a, file := w.session("s"), w.lessonFile("migrations")
	a.before("Read", fields{"file_path": file})
	a.tryEdit(file).passes()
	w.write(file, migrations+"A teammate's line.\n")
	a.tryEdit(file).refuses("A teammate's line.")
}

func TestClaudesTranscriptTellsARetryFromACallOfTheSameTurn(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", `rule "db" { on edit "db/**" pause "Mind the checksums." }`+"\n")
	for agentID, file := range map[string]string{"": "../s.jsonl", "sub": "../s/subagents/agent-sub.jsonl"} {
		a, records := w.session("s"), ""
		a.base["transcript_path"], a.base["agent_id"] = w.path("../s.jsonl"), agentID
		log := func(message, block string) {
			records += fmt.Sprintf(`{"message":{"id":%q,"content":[{%s}]},"type":"assistant"}`+"\n", message, block)
			w.write(file, records)
		}
		a.tryEdit("db/a.sql").refuses("checksums")
		log("first", `"id":"call1"`)
		log("first", `"id":"call2"`)
		a.tryEdit("db/b.sql").refuses("checksums")
		records += `{"type":"api-request-blob","content":[{"id":"call1"}]}` + "\n"
		log("second", `"text":"I will add a file."`) // the call itself is not written yet
		a.tryEdit("db/c.sql").silent()
	}
}
