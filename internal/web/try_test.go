package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/hooks"
	"gitmem/internal/memory"
)

// withTriggers adds to the shop a lesson or a rule for each kind of trigger.
func withTriggers(t testing.TB) *rig {
	r := withShop(t)
	r.writeFile(filepath.Join(r.dir, memory.RulesFile), `
rule "dumps" { on edit "db/dump/**" except "db/dump/README.md" deny "Dumps are generated." }
rule "hint" { on edit "db/**" show "Run the migration tests." }
rule "new" { on create "docs/**" show "Add it to the contents." }
rule "old" { on modify "docs/**" show "Keep its headings." }
rule "writes" { on tool "Write" with "TODO" show "Leave no TODO." }
`)
	r.writeFile(filepath.Join(r.dir, "docs", "intro.md"), "Hello.\n")
	r.writeFile(filepath.Join(r.dir, "CLAUDE.md"), "Lint with make lint.\n")
	var files []string
	for id, header := range map[string]string{
		"clock":     `when: ['edit "src/**" adding /\bnow\(\)/']`,
		"check":     `when: ['step push without command "make check"']`,
		"schema":    `when: ['edit "api/*.proto" without edit "CHANGES.md"']`,
		"live":      `when: ['tool "run_query" with /orders_live/']`,
		"excuse":    `when: ['answer /pre-?existing/i']`,
		"wrap-up":   `when: ['step finish']`,
		"pulls":     `when: ['step pr']`,
		"port":      `when: ['error /ECONNREFUSED/']`,
		"old-build": "when: ['command \"make legacy\"', 'read \"legacy/**\"']\nstatus: retired",
		"vault":     "when: ['command \"vault login\"']\nsensitive: true",
		"lint":      "commands: [make lint]\nimported_from: [CLAUDE.md]",
	} {
		files = append(files, id, "---\ndescription: About "+id+"\n"+header+"\n---\nThe reason for "+id+".\n")
	}
	r.record(r.dir, "", files...)
	return r
}

func TestTryAgreesWithTheHook(t *testing.T) {
	r := withTriggers(t)
	push, proto := act{"command", "git push"}, act{"edit", "api/a.proto\n+int32 n = 1;"}
	for i, c := range []struct {
		acts  []act // the last is tried
		parts []string
	}{
		{[]act{{"start", ""}}, []string{"long-term memory", `"key":"indexes"`}},
		{[]act{{"prompt", "build indexes concurrently on large tables, then deploy"}}, []string{`"shown":[{"key":"indexes"`, "its words match", `"passed":[{"key":"deploy-`}},
		{[]act{{"prompt", "every merge is deployed"}}, []string{"it does not hold today"}},
		{[]act{{"prompt", "good morning"}}, []string{`"text":""`, `"shown":[]`}},
		{[]act{{"prompt", "now push the branch"}}, []string{`"shown":[{"key":"check"`, `"steps":["push"]`}},
		{[]act{{"read", "./db/1.sql"}}, []string{`"action":"show"`, `its paths include \"db/**\"`}},
		{[]act{{"edit", filepath.Join(r.dir, "db", "1.sql")}}, []string{`"action":"pause"`, `"rule":"hint"`}},
		{[]act{{"edit", "db/dump/all.sql"}}, []string{`"action":"deny"`, "but the call is denied"}},
		{[]act{{"edit", "db/dump/README.md"}}, []string{`"action":"pause"`, "makes an exception"}},
		{[]act{{"edit", "README.md"}}, []string{`"text":""`}},
		{[]act{{"edit", "docs/new.md\n+TODO"}}, []string{`"rule":"new"`, `"rule":"writes"`, `!"rule":"old"`, `"creates":true`}},
		{[]act{{"edit", "docs/intro.md\n-Hello.\n+TODO"}}, []string{`"rule":"old"`, `!"rule":"new"`, `!"rule":"writes"`}},
		{[]act{{"edit", "src/a.py\nt = now()"}}, []string{`"action":"show"`, `"shown":[{"key":"clock"`}},
		{[]act{push}, []string{`"action":"pause"`, `"shown":[{"key":"check"`, `"steps":["push"]`}},
		{[]act{{"command", "make check"}, push}, []string{`"text":""`}},
		{[]act{{"command", "make check"}, proto, push}, []string{`"action":"pause"`}},
		{[]act{proto, {"command", "git commit -am x"}}, []string{`"action":"pause"`, `"shown":[{"key":"schema"`}},
		{[]act{proto, {"edit", "CHANGES.md\n+n"}, {"command", "git commit -am x"}}, []string{`"text":""`}},
		{[]act{{"tool", `mcp__db__run_query {"sql": "select * from orders_live"}`}}, []string{`"action":"pause"`, `"key":"live"`}},
		{[]act{{"tool", "mcp__db__run_query\n{\"sql\": \"select 1\"}"}}, []string{`"text":""`}},
		{[]act{{"tool", "mcp__github__create_pull_request"}}, []string{`"key":"pulls"`, `"steps":["pr"]`}},
		{[]act{{"answer", "That failure is pre-existing."}}, []string{`"action":"pause"`, `"key":"excuse"`, `!"key":"wrap-up"`}},
		{[]act{{"edit", "src/a.py\n+x = 1"}, {"answer", "Done."}}, []string{`"action":"pause"`, `"key":"wrap-up"`}},
		{[]act{{"error", "connect ECONNREFUSED 127.0.0.1"}}, []string{`"shown":[{"key":"port"`}},
		{[]act{{"command", "make legacy"}}, []string{`"text":""`, "it is retired"}},
		{[]act{{"read", "legacy/a.c"}}, []string{`"text":""`, "it is retired"}},
		{[]act{{"command", "vault login"}}, []string{`"text":""`, "it is sensitive"}},
		{[]act{{"command", "make lint"}}, []string{`"text":""`, "loads the file"}},
	} {
		r.agree(fmt.Sprint("session-", i), c.acts, c.parts...)
	}
	// Trying counts for nothing: these are the hook's own three times.
	r.expect(200, "lesson?id=migrations", nil, `"fired":{"count":3`)
	r.expect(200, "try", act{"step", "push"}, `"action":"pause"`, `"key":"check"`)
	r.expect(200, "try", act{"step", "finish"}, `"action":"pause"`, `"key":"wrap-up"`)
}

// withManyPinned pins more lessons than a start has room for. Each is about the word "gadget" and its number.
func withManyPinned(t testing.TB) *rig {
	r := newRig(t)
	var files []string
	for i := range 24 {
		files = append(files, fmt.Sprintf("pin-%02d", i), fmt.Sprintf(
			"---\ndescription: %s\npinned: true\nwhen: ['prompt \"gadget%d\"']\n---\n", strings.Repeat("Mind this. ", 24), i))
	}
	r.record(r.dir, "", files...)
	return r
}

func TestTryKnowsWhichPinnedLessonsFitAtTheStart(t *testing.T) {
	r := withManyPinned(t)
	var start struct{ Shown []object }
	r.check(json.Unmarshal([]byte(r.agree("a", []act{{On: onStart}}, "fill recall.budget")), &start))
	fitting := len(start.Shown)
	r.agree("b", []act{{"prompt", fmt.Sprint("gadget", fitting-1)}}, "given at the session's start")
	r.agree("c", []act{{"prompt", fmt.Sprint("gadget", fitting)}}, fmt.Sprintf(`"shown":[{"key":"pin-%02d"`, fitting))
}

func TestTryAsksForWhatIsMissing(t *testing.T) {
	r := withShop(t)
	r.expect(400, "try", act{"edit", "+console.log(x)"}, "path on the first line")
	r.expect(400, "try", act{"edit", "-a\n+b"}, "path on the first line")
	r.expect(400, "try", act{"read", " "}, "path on the first line")
	r.expect(400, "try", act{"tool", `{"sql": 1}`}, "name first")
	r.expect(400, "try", act{"tool", "run_query select 1"}, "JSON object")
	r.expect(400, "try", act{"step", "dance"}, "commit")
	r.expect(400, "try", act{"always", ""}, "is not prompt")
}

// agree tries the last of some acts, and checks that a real session is told the same. It returns the route's answer.
func (r *rig) agree(session string, acts []act, parts ...string) string {
	r.Helper()
	last, before := acts[len(acts)-1], acts[:len(acts)-1]
	answer := r.expect(200, "try", tryRequest{last, before}, parts...)
	var tried struct{ Text string }
	r.check(json.Unmarshal([]byte(answer), &tried))
	if last.On != onStart {
		r.hook(session, act{On: onStart})
	}
	for _, a := range before {
		r.hook(session, a)
		r.hook(session, a) // in case it was paused
		payload := r.payloadOf(a)
		payload["hook_event_name"] = "PostToolUse"
		r.runHook(session, payload)
	}
	if hooked := r.hook(session, last); tried.Text != hooked {
		r.Errorf("%v: the page says\n%s\nbut the hook\n%s", acts, tried.Text, hooked)
	}
	return answer
}

// hook returns what the real hook tells a session.
func (r *rig) hook(session string, a act) string { return r.runHook(session, r.payloadOf(a)) }

// payloadOf returns what Claude Code sends for an act.
func (r *rig) payloadOf(a act) object {
	call := func(tool string, input any) object {
		return object{"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}
	}
	first, rest, _ := strings.Cut(a.Text, "\n")
	file := filepath.Join(r.dir, strings.TrimPrefix(first, r.dir))
	switch removed, added := sidesOf(rest); a.On {
	case onStart:
		return object{"hook_event_name": "SessionStart", "source": "startup"}
	case "prompt":
		return object{"hook_event_name": "UserPromptSubmit", "prompt": a.Text}
	case "answer":
		return object{"hook_event_name": "Stop", "last_assistant_message": a.Text}
	case "error":
		return object{"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": object{"command": "./run"}, "error": a.Text}
	case "read":
		return call("Read", object{"file_path": file})
	case "command":
		return call("Bash", object{"command": a.Text})
	case "tool":
		name := strings.Fields(a.Text)[0]
		input := object{}
		_ = json.Unmarshal([]byte(a.Text[len(name):]), &input) // it may have none
		return call(name, input)
	default:
		if _, err := os.Stat(file); err != nil {
			return call("Write", object{"file_path": file, "content": added})
		}
		return call("Edit", object{"file_path": file, "old_string": removed, "new_string": added})
	}
}

func (r *rig) runHook(session string, payload object) string {
	payload["session_id"], payload["cwd"] = session, r.dir
	data, _ := json.Marshal(payload)
	var out bytes.Buffer
	r.check(hooks.Run(r.Context(), bytes.NewReader(data), &out, hooks.Options{}))
	var reply struct {
		Reason             string
		HookSpecificOutput struct{ AdditionalContext, PermissionDecisionReason string }
	}
	if out.Len() > 0 {
		r.check(json.Unmarshal(out.Bytes(), &reply))
	}
	return reply.Reason + reply.HookSpecificOutput.AdditionalContext + reply.HookSpecificOutput.PermissionDecisionReason
}
