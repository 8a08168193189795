package mcp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/recall"
)

func TestAClientWithoutHooksGetsTheCoreAndPinnedLessonsOnce(t *testing.T) {
	r := withMemory(t)
	r.write(filepath.Join(r.project, ".gitmem/lessons/MEMORY.md"), "- The staging database is called heron.\n")
	r.write(filepath.Join(r.project, ".gitmem/lessons/queues.md"), "---\ndescription: Queue names are lower case\npinned: true\n---\n")
	r.run("gitmem", "status")
	unrelated := args{"query": "zebra"}

	unknown := r.connect("some-editor")
	r.want(unknown.session.InitializeResult().Instructions, "heron", "Queue names")
	r.want(unknown.call("search", unrelated), "!heron")

	known := r.connect("codex-mcp-client")
	r.want(known.session.InitializeResult().Instructions, "!heron")
	r.want(known.call("search", unrelated), "heron", "Queue names")
	r.want(known.call("search", unrelated), "!heron")

	r.beforeCall("s", `{"query": "zebra"}`)
	r.want(r.connect("claude-code").call("search", unrelated), "!heron")
}

func (r *rig) beforeCall(session, arguments string) {
	r.Helper()
	hook := r.command("gitmem", "hook")
	hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"cwd":%q,"tool_name":"mcp__gitmem__x","tool_input":%s}`, session, r.project, arguments))
	if out, err := hook.CombinedOutput(); err != nil || len(out) > 0 {
		r.Fatalf("%v: %s", err, out)
	}
}

func TestAWriteBelongsToTheSessionOfItsHook(t *testing.T) {
	r := withMemory(t)
	r.env = append(r.env, "CLAUDE_CODE_SESSION_ID=at-launch")
	a := r.connect("claude-code")
	r.beforeCall("resumed", `{"id": "queues", "description": "Queue names are lower case"}`)
	r.beforeCall("another", `{"description": "Something else"}`)
	a.call("remember", args{"description": "Queue names are lower case", "id": "queues"})
	r.want(r.run("gitmem", "log", "--session", "resumed"), "queues")
}

func TestListingsLeaveOutSensitiveLessons(t *testing.T) {
	r := withMemory(t)
	a := r.connect("some-editor")
	a.call("remember", args{"id": "bands", "description": "Salary bands start at the zebra grade", "body": "See [[lint]] and [[proj:pay]].", "sensitive": true})
	a.call("remember", args{"id": "lint", "description": "Run the linter first"})
	r.want(a.call("search", args{"query": " "}), "linter", "!zebra")
	r.want(a.call("search", args{"all": true}), "linter", "!zebra")
	r.want(a.call("history", args{"diffs": true}), "linter", "!zebra")
	r.want(a.call("graph", args{"query": "hubs"}), "!zebra")
	r.want(a.call("graph", args{"query": "neighbors", "id": "lint"}), "!zebra")
	r.want(a.call("graph", args{"query": "neighbors", "id": "bands"}), "linter")
	r.want(a.call("graph", args{"query": "search", "id": "salary"}), "zebra")
	r.want(a.call("search", args{"query": "salary bands"}), "zebra")
}

func TestUpdateChangesOnlyWhatItWasAskedTo(t *testing.T) {
	const old = "A <system> tag is text.\nHTML has &lt;b> and &lt;system>.\nEnd.\n"
	for _, c := range []struct {
		in        updateArgs
		old, want string
	}{
		{updateArgs{OldText: "End.", NewText: "Write &lt; for it."}, old, strings.Replace(old, "End.", "Write &lt; for it.", 1)},
		{updateArgs{NewText: "Or &lt;system>."}, "A <system> tag.\n", "A <system> tag.\n\nOr &lt;system>."},
		{updateArgs{OldText: "A &lt;system> tag", NewText: "The &lt;system> tag, &lt; too,"}, "A <system> tag is text.", "The <system> tag, &lt; too, is text."},
		{updateArgs{Body: recall.Inert(old) + "More."}, old, old + "More."},
	} {
		if got, err := c.in.newBody(c.old); err != nil || got != c.want {
			t.Errorf("%+v gave %q (%v), want %q", c.in, got, err, c.want)
		}
	}
}

func TestABatchGetsOneListOfAnswers(t *testing.T) {
	r := withMemory(t)
	server := r.command("gitmem", "mcp")
	server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}
[{"jsonrpc":"2.0","method":"notifications/initialized"}]
[{"jsonrpc":"2.0","id":2,"method":"ping"},7,{"jsonrpc":"2.0","method":"notifications/roots/list_changed"},{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"search","arguments":{}}}]
`)
	out, err := server.Output()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	slices.Sort(lines) // the list comes first
	var answers []json.RawMessage
	if err != nil || len(lines) != 3 || json.Unmarshal([]byte(lines[0]), &answers) != nil || len(answers) != 2 {
		t.Fatalf("%v: %s", err, out)
	}
	r.want(lines[0], `"id":2`, `"id":3`, "lessons")
	r.want(lines[2], `"id":null`, "-32600")
}
