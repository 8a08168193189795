package hooks

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

// through sends a payload by way of one client's entries, and returns the raw reply.
func (w *world) through(opts Options, payload fields) string {
	w.t.Helper()
	data, err := json.Marshal(payload)
	w.check(err)
	var out strings.Builder
	w.check(Run(w.t.Context(), bytes.NewReader(data), &out, opts))
	return out.String()
}

func wantReply(t *testing.T, got string, parts ...string) {
	t.Helper()
	if len(parts) == 0 && got != "" {
		t.Errorf("want silence, got %s", got)
	}
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %s in the reply %q", part, got)
		}
	}
}

const denyRelease = `rule "no release" { on command "make release" deny "The pipeline cuts releases." }`

func TestAnEventIsAnsweredOnceWhicheverEntriesBringIt(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("gitmem.rules"), denyRelease+`
rule "slow" { on command "make all" pause "It takes an hour." }`)
	call := func(at, command string) fields {
		return fields{"hook_event_name": "PreToolUse", "session_id": at, "cwd": w.root, "timestamp": at, "tool_name": "Bash", "tool_input": fields{"command": command}}
	}
	// A start is answered each time that it is not taken for a repeat.
	start := func(at string) fields {
		return fields{"hook_event_name": "SessionStart", "session_id": "s", "cwd": w.root, "timestamp": at, "source": "startup"}
	}
	own, borrowed := Options{Client: "copilot"}, Options{}
	wantReply(t, w.through(own, call("1", "make all")), `{"permissionDecision":"deny"`)
	wantReply(t, w.through(borrowed, call("1", "make all")))
	wantReply(t, w.through(borrowed, start("2")), "long-term memory")
	wantReply(t, w.through(own, start("2")))
	// The same entry again is a new event.
	wantReply(t, w.through(borrowed, start("2")), "long-term memory")

	for _, file := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		w.write(w.path(file), `{"hooks":{"PreToolUse":[{"hooks":[{"command":"gitmem hook"}]}]}}`)
	}
	wantReply(t, w.through(borrowed, start("3")), "long-term memory")
	wantReply(t, w.through(borrowed, start("3")))
	// A denial is never left to another entry.
	for _, entries := range []Options{borrowed, borrowed, own} {
		wantReply(t, w.through(entries, call("4", "make release")), `{"permissionDecision":"deny"`)
	}
}

func TestWhatACompactionLostWaitsForAnEventThatTakesContext(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	send := func(event string, more fields) string {
		payload := fields{"hook_event_name": event, "conversation_id": "c", "workspace_roots": []string{w.root}, "tool_name": "Shell", "tool_input": fields{"command": "ls"}}
		maps.Copy(payload, more)
		return w.through(Options{Client: "cursor"}, payload)
	}
	prompt := fields{"prompt": aboutMigrations}
	wantReply(t, send("beforeSubmitPrompt", prompt), `{"additional_context":`, "Checksums")
	wantReply(t, send("postToolUse", nil))
	wantReply(t, send("preCompact", nil))
	wantReply(t, send("preToolUse", nil))
	wantReply(t, send("postToolUseFailure", nil), "long-term memory")
	wantReply(t, send("beforeSubmitPrompt", prompt), "Checksums")
}

func TestEditorsGetRefusalsAndRemindersInTheirOwnForm(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("gitmem.rules"), denyRelease)
	for _, c := range []struct {
		base                            fields
		key, shell, before, after, stop string
		refusal, reminder               string
	}{
		{fields{"conversation_id": "c"}, "hook_event_name", "Shell", "preToolUse", "postToolUse", "stop", `{"permission":"deny","agent_message":`, `{"followup_message":`},
		{fields{"sessionId": "v"}, "hookEventName", "run_in_terminal", "PreToolUse", "PostToolUse", "Stop", `"PreToolUse","permissionDecision":"deny"`, `{"hookEventName":"Stop","decision":"block"`},
	} {
		send := func(event, command string) string {
			payload := fields{c.key: event, "cwd": w.root, "tool_name": c.shell, "tool_input": fields{"command": command}}
			maps.Copy(payload, c.base)
			return w.through(Options{}, payload)
		}
		wantReply(t, send(c.before, "make release"), c.refusal, "The pipeline")
		send(c.before, commit(c.shell))
		w.sh(commit(c.shell))
		send(c.after, commit(c.shell))
		wantReply(t, send(c.stop, ""), c.reminder)
	}
}

func TestAForkKeepsWhatItsParentWasShown(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	parent := w.session("parent")
	parent.start("startup").shows("long-term memory")
	parent.prompt(aboutMigrations).shows("Checksums")
	parent.stop()

	fork := w.session("fork")
	fork.send("SessionStart", fields{"source": "fork", "seconds_since_last_response": 1}).silent()
	fork.prompt(aboutMigrations).silent()

	stranger := w.session("fork of a session that gitmem never saw")
	stranger.send("SessionStart", fields{"source": "fork", "seconds_since_last_response": 5000}).shows("long-term memory")
	stranger.prompt(aboutMigrations).shows("Checksums")
}

func TestTheHookGivesTheCoreWhenAutoMemoryIsOff(t *testing.T) {
	w := newWorld(t)
	const core = "Prefers short answers"
	w.teach("MEMORY", "- "+core+"\n")
	w.session("on").start("startup").lacks(core)
	for variable, value := range map[string]string{"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_REMOTE": "true"} {
		t.Setenv(variable, value)
		w.session(variable).start("startup").shows(core)
		t.Setenv(variable, "")
	}
	w.write(w.path(".claude/settings.json"), `{"autoMemoryEnabled": false}`)
	w.session("setting").start("startup").shows(core)
}

func TestACallFromOutsideIsJudgedByTheSessionsProject(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("gitmem.rules"), `rule "lock" { on edit "lock.txt" deny "It is generated." }`)
	t.Chdir(w.root)
	a := w.session("s")
	a.client, a.base["cwd"] = "codex", filepath.Dir(w.root)
	a.before("Bash", fields{"command": "echo one > " + filepath.Base(w.root) + "/lock.txt"}).refuses("It is generated.")
}
