package hooks

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gitmem/internal/local"
	"gitmem/internal/memory/usage"
	"gitmem/internal/upkeep"
)

func whenLesson(description, trigger string) string {
	return lessonText(description, "when:\n  - "+trigger+"\n", "")
}

func (w *world) results() upkeep.Results {
	r, err := upkeep.OwnResults(w.t.Context(), w.memory(""))
	w.check(err)
	return r
}

// pausedAt makes a call that must be paused, and lets the model read the reason.
func (a *agent) pausedAt(command string) {
	a.t.Helper()
	a.tryShell(command).refuses("gitmem-notes")
	a.endTurn()
}

// runs goes through the hooks of a command, without running it.
func (a *agent) runs(command string) {
	a.t.Helper()
	a.tryShell(command).passes()
	a.after("Bash", fields{"command": command})
	a.endTurn()
}

func (a *agent) end() { a.send("SessionEnd", nil) }

func (a *agent) subagent(id string) *agent {
	sub := a.session(a.base["session_id"].(string))
	sub.base["agent_id"] = id
	return sub
}

func (a *agent) stopAgain(answer string) {
	a.send("Stop", fields{"stop_hook_active": true, "last_assistant_message": answer})
}

func TestOutcomes(t *testing.T) {
	w := newWorld(t)
	w.teach("scripts", whenLesson("Use `npm run format`", `command "npx"`),
		"pinned", whenLesson("Tools are pinned", `command "npx eslint"`),
		"check", whenLesson("Pushes need a check", `step push without command "make check"`),
		"plan", whenLesson("Run `terraform plan` before applying", `command "terraform apply"`),
		"clock", whenLesson("Take the time from the clock", `edit "src/**" adding /\bnow\(\)/`),
		"lock", whenLesson("Keep the lock", `edit "src/**" removing "lock()"`),
		"guess", whenLesson("Say what was tested", `answer "should work"`))
	w.write("gitmem.rules", "set guard.record = false\nrule \"drop\" {\n on command \"dropdb\"\n pause \"Ask.\"\n}\n"+
		"rule \"wipe\" {\n on command \"wipe\"\n deny \"No.\"\n}\n"+
		"rule \"print\" {\n on edit \"src/**\" adding \"print\"\n show \"Log.\"\n}\n")
	heeded, passedOver := usage.Outcomes{Paused: 1, Heeded: 1}, usage.Outcomes{Paused: 1, PassedOver: 1}
	unknown, noted, amended := usage.Outcomes{Paused: 1}, usage.Outcomes{Noted: 1}, usage.Outcomes{Noted: 1, Amended: 1}
	const old = "a = now()\nlock()\n"
	w.write("src/a.py", old)
	w.sh("git add -A && git commit -qm More")
	for _, c := range []struct {
		name string
		want usage.Outcomes
		work func(a *agent)
	}{
		{"changed", heeded, func(a *agent) { a.pausedAt("npx x"); a.runs("npm run format"); a.stop(); a.end() }},
		{"dropped", heeded, func(a *agent) { a.pausedAt("npx x"); a.stop() }},
		{"retried", passedOver, func(a *agent) { a.pausedAt("npx x"); a.runs("cd . && npx  x 2>&1 | tail -3"); a.stop() }},
		{"retried after another way", passedOver, func(a *agent) {
			a.pausedAt("npx x")
			a.runs("npm run format")
			a.runs("npx x")
			a.stop()
		}},
		{"two lessons", heeded, func(a *agent) { a.pausedAt("npx eslint"); a.stop() }},
		{"parallel calls", passedOver, func(a *agent) {
			a.endTurn()
			a.tryShell("npx x").refuses("scripts")
			a.pausedAt("npx y")
			a.runs("npx y")
			a.runs("npx x")
			a.stop()
		}},
		{"a parallel call is no answer", unknown, func(a *agent) {
			a.endTurn()
			a.tryShell("npx x").refuses("scripts")
			a.runs("make")
			a.end()
		}},
		{"interrupted", unknown, func(a *agent) { a.pausedAt("npx x"); a.prompt("leave it"); a.stop() }},
		{"changed, and no stop", heeded, func(a *agent) { a.pausedAt("npx x"); a.runs("npm run format"); a.end() }},
		{"duty done", heeded, func(a *agent) { a.pausedAt("git push"); a.runs("make check"); a.runs("git push") }},
		{"duty shirked", passedOver, func(a *agent) { a.pausedAt("git push"); a.runs("git push origin main"); a.stop() }},
		{"duty in the text", heeded, func(a *agent) {
			a.pausedAt("terraform apply")
			a.runs("terraform plan")
			a.runs("terraform apply")
		}},
		{"a rule", passedOver, func(a *agent) { a.pausedAt("dropdb x"); a.runs("dropdb x") }},
		{"a denial", usage.Outcomes{}, func(a *agent) { a.pausedAt("npx x; wipe"); a.stop() }},
		{"a sub-agent that outlasts the turn", passedOver, func(a *agent) {
			a.subagent("s").pausedAt("npx x")
			a.stop()
			a.subagent("s").runs("npx x")
		}},
		{"each context by itself", usage.Outcomes{Paused: 2, Heeded: 1, PassedOver: 1}, func(a *agent) {
			a.subagent("s").pausedAt("npx x")
			a.after("Agent", fields{"prompt": "format"})
			a.pausedAt("npx x")
			a.runs("npx x")
			a.stop()
		}},
		{"answer changed", heeded, func(a *agent) {
			a.send("Stop", fields{"last_assistant_message": "It should work."}).blocks("guess")
			a.stopAgain("The tests pass.")
		}},
		{"answer kept", passedOver, func(a *agent) {
			a.send("Stop", fields{"last_assistant_message": "It should work."}).blocks("guess")
			a.stopAgain("It should work.")
		}},
		{"amended beside an old match", amended, func(a *agent) {
			a.doWrite("src/a.py", old+"b = now()\n")
			a.doWrite("src/a.py", old+"b = clock.time()\n")
			a.stop()
		}},
		{"left in", noted, func(a *agent) { a.doWrite("src/a.py", old+"b = now()\n"); a.stop() }},
		{"amended too late", noted, func(a *agent) {
			a.doWrite("src/a.py", old+"b = now()\n")
			a.stop()
			a.doWrite("src/a.py", old)
			a.stop()
		}},
		{"never made", noted, func(a *agent) { a.tryWrite("src/a.py", old+"b = now()\n").shows("clock"); a.stop() }},
		{"put back", amended, func(a *agent) { a.doWrite("src/a.py", "a = now()\n"); a.doWrite("src/a.py", old); a.end() }},
		{"a rule's note", amended, func(a *agent) {
			a.doWrite("src/a.py", old+"print(a)\n")
			a.doWrite("src/a.py", old)
			a.stop()
		}},
	} {
		w.write("src/a.py", old)
		w.check(w.local().Remove(local.UsageLog))
		w.check(w.local().Remove(local.Uses))
		c.work(w.session(c.name))
		if got := w.results().Outcomes; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestARepeatedCorrectionIsCounted(t *testing.T) {
	w := newWorld(t)
	w.teach("whisper", lessonText("Use whisper for output, never shout", "", ""))
	a := w.session("s")
	a.prompt("add a counter")
	a.prompt("No, that's wrong. Never use shout for output, always use whisper.")
	if r := w.results(); r.Outcomes != (usage.Outcomes{Repeated: 1}) || r.Lessons[0].ID != "whisper" {
		t.Errorf("%+v", r)
	}
}

func TestATriggerThatIsPassedOverStopsPausing(t *testing.T) {
	w := newWorld(t)
	w.teach("scripts", whenLesson("Use our scripts", "command \"npx\"\n  - command \"bunx\""))
	w.write("gitmem.rules", "rule \"drop\" {\n on command \"dropdb\"\n pause \"Ask.\"\n}\n")
	sessions := 0
	next := func() *agent { sessions++; return w.session(fmt.Sprint(sessions)) }
	passOver := func(times int, command string) {
		t.Helper()
		for range times {
			a := next()
			a.pausedAt(command)
			a.runs(command)
		}
	}
	unhelpful := func() (text string) {
		queue, err := upkeep.Queue(t.Context(), w.memory(""))
		w.check(err)
		for _, e := range queue {
			if e.Kind == upkeep.ReviewUnhelpful {
				text += fmt.Sprint(e.ID, e.Reasons)
			}
		}
		return text
	}
	passOver(4, "npx x")
	a := next()
	a.pausedAt("npx x")
	a.stop() // one that is heeded starts the count anew
	passOver(5, "npx x")
	passOver(6, "dropdb x")
	_, err := w.memory("").Confirm(t.Context(), "scripts", "still true")
	w.check(err)
	next().tryShell("npx x").passes().shows("scripts")
	next().pausedAt("bunx x")
	if got := unhelpful(); !strings.Contains(got, "`command \"npx\"`") || !strings.Contains(got, "rule:drop") {
		t.Errorf("the queue has %q", got)
	}

	w.teach("scripts", whenLesson("Use our scripts", `command "npx x"`))
	w.write("gitmem.rules", "rule \"drop\" {\n on command \"dropdb prod\"\n pause \"Ask.\"\n}\n")
	next().pausedAt("npx x")
	if got := unhelpful(); got != "" {
		t.Errorf("after the change, the queue has %q", got)
	}
}

func TestPurgeErasesCounts(t *testing.T) {
	w := newWorld(t)
	w.teach("acme-deal", whenLesson("Use our scripts", `command "npx"`), "other", whenLesson("Pin", `command "npx y"`))
	for _, command := range []string{"npx x", "npx y"} {
		a := w.session(command)
		a.pausedAt(command)
		a.runs(command)
	}
	running := w.session("running")
	running.pausedAt("npx x")
	_, err := w.memory("").Purge(t.Context(), "acme-deal", nil)
	w.check(err)
	running.stop()
	if got := w.results().Outcomes; got != (usage.Outcomes{Paused: 1, PassedOver: 1}) {
		t.Errorf("got %+v", got)
	}
	for _, name := range []local.Name{local.UsageLog, local.UsageTotals, local.Uses.For("acme-deal")} {
		if data, _ := os.ReadFile(w.local().Path(name)); strings.Contains(string(data), "acme-deal") {
			t.Errorf("%s still has %s", name, data)
		}
	}
}
