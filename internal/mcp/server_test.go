package mcp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestToolsDescribeThemselves(t *testing.T) {
	a := withoutMemory(t).connect("test")
	if n := len(a.session.InitializeResult().Instructions); n == 0 || n > 4096 {
		t.Errorf("the instructions have %d bytes; Claude Code takes 4,096", n)
	}
	var readOnly, loaded []string
	for tool, err := range a.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
		if tool.Meta["anthropic/alwaysLoad"] == true {
			loaded = append(loaded, tool.Name)
		}
		if tool.Description == "" {
			t.Errorf("%s has no description", tool.Name)
		}
		for name, argument := range tool.InputSchema.(args)["properties"].(args) {
			if _, oneType := argument.(args)["type"].(string); !oneType || argument.(args)["description"] == nil {
				t.Errorf("%s.%s needs one type and a description: %v", tool.Name, name, argument)
			}
		}
	}
	if want := []string{"brief", "conversations", "graph", "history", "read", "search"}; !slices.Equal(readOnly, want) {
		t.Errorf("read-only tools are %v, want %v", readOnly, want)
	}
	if want := []string{"read", "remember", "search", "update"}; !slices.Equal(loaded, want) {
		t.Errorf("always loaded tools are %v, want %v", loaded, want)
	}
}

func TestExplainsItselfUntilInit(t *testing.T) {
	r := withoutMemory(t)
	a := r.connect("test")
	a.want(a.refused("remember", args{"description": "Too early"}), "gitmem init", "nothing was read or saved")
	r.run("gitmem", "init", "--client", "claude")
	a.call("remember", args{"description": "In time"})
}

func TestFindsTheProjectFromElsewhere(t *testing.T) {
	r := withMemory(t)
	r.run("gitmem", "add", "-d", "Found from afar")
	r.dir = r.home
	r.want(r.connect("test").refused("search", nil), "gitmem -C PROJECT mcp")
	r.want(r.connect("test", "--global").call("search", nil), `{"lessons":[]}`)
	r.env = append(r.env, "CLAUDE_PROJECT_DIR="+r.project)
	r.want(r.connect("test").call("search", nil), "Found from afar")
	r.env = append(r.env, "CLAUDE_PROJECT_DIR="+r.home)
	r.want(r.connect("test", "-C", "shop").call("search", nil), "Found from afar")
}

func TestCommitsNameSessionAndClient(t *testing.T) {
	r := withMemory(t)
	// As when one client is started from another's shell.
	r.env = append(r.env, "CLAUDE_CODE_SESSION_ID=from-env")
	for client, want := range map[string][]string{
		"claude-code":           {`"client":"claude"`, `"session":"from-env"`},
		"codex-mcp-client":      {`"client":"codex"`, `"session":"from-meta"`},
		"gemini-cli-mcp-client": {`"client":"gemini"`, "!from-"},
		"cursor":                {`"client":"cursor"`},
	} {
		a := r.connect(client)
		a.meta = sdk.Meta{"x-codex-turn-metadata": args{"session_id": "from-meta"}}
		a.call("remember", args{"id": client, "description": "Written by " + client})
		a.want(a.call("history", args{"id": client}), want...)
	}
	r.want(r.connect("test").call("history", args{"session": "from-meta"}), "codex-mcp-client", "!claude-code")
}

func TestSeesOtherWritersAndSurvivesRepack(t *testing.T) {
	a := withMemory(t).connect("test")
	base := a.get("remember", args{"id": "first", "description": "Pin the compiler"}).Rev
	for i := range 2 {
		id := fmt.Sprint("outside-", i)
		a.run("gitmem", "add", "--id", id, "-d", fmt.Sprint("Vendor the linter, take ", i))
		a.inStore("repack", "-adq")
		a.inStore("gc", "-q", "--prune=now")
		a.want(a.call("search", args{"query": "linter"}), id)
		a.want(a.call("read", args{"id": "first"}), "Pin the compiler")
	}
	a.call("update", args{"id": "first", "base": base, "body": "After the repack."})
	a.write(filepath.Join(a.run("gitmem", "path"), "lessons", "by-editor.md"), "Saved from an editor.\n")
	a.want(a.call("read", args{"id": "by-editor"}), "Saved from an editor.")
}

// exchange writes all its lines and closes the input without waiting, and
// returns the answers by id.
func (r *rig) exchange(lines ...string) map[string]string {
	r.Helper()
	cmd := r.command("gitmem", "mcp")
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\r\n"))
	out, err := cmd.Output()
	if err != nil {
		r.Fatal(err)
	}
	answers := map[string]string{}
	for line := range strings.Lines(string(out)) {
		var message struct{ ID json.RawMessage }
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			r.Fatalf("not a message: %q", line)
		}
		answers[string(message.ID)] += line
	}
	return answers
}

const (
	initialize  = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"claude-code","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func TestFinishesItsWorkWhenInputEnds(t *testing.T) {
	r := withMemory(t)
	lines := []string{initialize, initialized, "", "not json", strings.Repeat("x", maxLine+1)}
	for id := 2; id < 6; id++ {
		lines = append(lines, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"remember","arguments":{"description":"Last words %[1]d"}}}`, id))
	}
	answers := r.exchange(lines...)
	r.want(answers["null"], "one JSON-RPC 2.0 message", "over the limit")
	for id := 2; id < 6; id++ {
		r.want(answers[fmt.Sprint(id)], fmt.Sprint("last-words-", id))
	}
	r.want(r.run("gitmem", "list"), "words 2", "words 3", "words 4", "words 5")
	if answers := r.exchange(); len(answers) > 0 {
		t.Errorf("empty input was answered with %v", answers)
	}
}

// Claude Code opens with server/discover, and uses initialize if that is unknown.
func TestDiscoverComesFirst(t *testing.T) {
	r := withoutMemory(t)
	const meta = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"claude-code","version":"1"}}}`
	answers := r.exchange(
		`{"jsonrpc":"2.0","id":0,"method":"server/discover","params":`+meta+`}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":`+meta+`}`)
	r.want(answers["0"], "supportedVersions", "long-term memory")
	r.want(answers["2"], `"name":"remember"`)

	answers = r.exchange(`{"jsonrpc":"2.0","id":0,"method":"server/discover"}`, initialize, initialized, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	r.want(answers["0"], "-32601")
	r.want(answers["2"], `"name":"remember"`)
}

// Whatever comes before it, a request is answered, and every line of output is JSON.
func FuzzTransport(f *testing.F) {
	f.Add("[]\n\ufeff" + initialized + "\r\n{\nnull\n[7]\n{} {}")
	f.Add("[" + initialized + "," + initialized + "," + initialize + "," + initialize + "]")
	f.Fuzz(func(t *testing.T, input string) {
		if strings.Contains(input, "last") {
			t.Skip()
		}
		var out strings.Builder
		input += "\n" + `{"jsonrpc":"2.0","id":"last","method":"ping"}`
		if err := Serve(t.Context(), strings.NewReader(input), &out, Options{Dir: t.TempDir()}); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), `"id":"last"`) {
			t.Errorf("the last request got no answer: %s", &out)
		}
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("answered %q", line)
			}
		}
	})
}
