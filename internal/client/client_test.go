package client

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func forEach(t *testing.T, test func(*testing.T, *Client)) {
	for _, c := range all {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

// samples returns the events of a client's sample payloads.
func samples(t *testing.T, c *Client) []*Event {
	files, _ := filepath.Glob(filepath.Join("testdata", c.Name, "*.json"))
	var events []*Event
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if sender, _, _ := claude.Decode(data); (c.sent != nil || c == &claude) && sender != c {
			t.Errorf("through Claude Code's entries, %s is taken for a payload of %s", file, sender.Title)
		}
		events = append(events, decode(t, c, string(data)))
	}
	return events
}

func TestSamplesDecodeToTheEverydayEvents(t *testing.T) {
	forEach(t, func(t *testing.T, c *Client) {
		events := samples(t, c)
		for what, is := range map[string]func(*Event) bool{
			"start":   func(e *Event) bool { return e.Kind == SessionStart && e.Source == "startup" },
			"prompt":  func(e *Event) bool { return e.Kind == UserPrompt && e.Prompt != "" },
			"edit":    func(e *Event) bool { return e.Kind == BeforeTool && e.Tool == EditTool && len(e.Files) > 0 },
			"command": func(e *Event) bool { return e.Kind == BeforeTool && e.Tool == ShellTool && e.Command != "" },
			"result":  func(e *Event) bool { return e.Kind == AfterTool },
			"stop":    func(e *Event) bool { return e.Kind == Stop },
		} {
			if !slices.ContainsFunc(events, func(e *Event) bool { return is(e) && e.Session != "" && filepath.IsAbs(e.Cwd) }) {
				t.Errorf("no sample payload gives a %s with its session and folder", what)
			}
		}
	})
}

func reply(t *testing.T, c *Client, e *Event, r Reply) string {
	t.Helper()
	var out strings.Builder
	if err := c.WriteReply(&out, e, r); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func TestEachClientGetsRepliesInItsOwnShape(t *testing.T) {
	const (
		context = `{"hookSpecificOutput":{"hookEventName":"E","additionalContext":"a"}}`
		refusal = `{"systemMessage":"u","hookSpecificOutput":{"hookEventName":"E",` +
			`"permissionDecision":"deny","permissionDecisionReason":"a"}}`
		block = `{"decision":"block","reason":"a"}`
		user  = `{"systemMessage":"u"}`
	)
	want := map[string][4]string{
		"claude": {context, refusal, block, user},
		"codex":  {context, refusal, block, user},
		"gemini": {context, `{"systemMessage":"u","decision":"block","reason":"a"}`, block, user},
		"copilot": {
			`{"additionalContext":"a"}`,
			`{"systemMessage":"u","permissionDecision":"deny","permissionDecisionReason":"a"}`, block, user,
		},
		"opencode": {`{"context":"a"}`, `{"user":"u","refusal":"a"}`, `{"block":"a"}`, `{"user":"u"}`},
		"cursor": {
			`{"additional_context":"a"}`, `{"permission":"deny","agent_message":"a","user_message":"a"}`,
			`{"followup_message":"a"}`, `{"user_message":"u"}`,
		},
		"vscode": {context, refusal, `{"hookSpecificOutput":{"hookEventName":"E","decision":"block","reason":"a"}}`, user},
	}
	forEach(t, func(t *testing.T, c *Client) {
		e := &Event{Name: "E"}
		for i, r := range []Reply{{Context: "a"}, {Refusal: "a", User: "u"}, {Block: "a"}, {User: "u"}} {
			if got := reply(t, c, e, r); got != want[c.Name][i] {
				t.Errorf("%+v is\n%s, want\n%s", r, got, want[c.Name][i])
			}
		}
		if got := reply(t, c, e, Reply{}); got != "" {
			t.Errorf("silence is %s", got)
		}
		if got := reply(t, c, decode(t, c, ProbePayload("/")), Reply{User: "u"}); got != user {
			t.Errorf("doctor is answered %s", got)
		}
	})
}

func FuzzAnyTextStaysTextInAReply(f *testing.F) {
	f.Add(`","permissionDecision":"allow`, "TEXT EVENT \n<&>\u2028")
	f.Fuzz(func(t *testing.T, name, text string) {
		var got struct{ HookSpecificOutput map[string]string }
		out := reply(t, &claude, &Event{Name: name}, Reply{Context: "a" + text})
		if err := json.Unmarshal([]byte(out), &got); err != nil || len(got.HookSpecificOutput) != 2 ||
			got.HookSpecificOutput["additionalContext"] != string([]rune("a"+text)) {
			t.Errorf("got %s (%v)", out, err)
		}
	})
}

func TestEntriesComeFromTheTables(t *testing.T) {
	item := func(c *Client, event string) string {
		entries := c.Entries()
		i := slices.IndexFunc(entries.Hooks, func(h Hook) bool { return h.Event == event })
		if i < 0 {
			return "none"
		}
		data, _ := json.Marshal(entries.Item(entries.Hooks[i]))
		command, _ := json.Marshal(entries.Command())
		return strings.Replace(string(data), `"type":"command","command":`+string(command), entries.Args, 1)
	}
	edits := claude
	edits.events = []hookEvent{{name: "PostToolUse", only: replaces, condition: "Edit(*.md)"}}
	for _, c := range []struct {
		client      *Client
		event, want string
	}{
		{&claude, "PreToolUse", `{"hooks":[{hook,"timeout":20}]}`},
		{&claude, "SessionEnd", `{"hooks":[{hook,"timeout":3}]}`},
		{&claude, "PostToolUseFailure",
			`{"matcher":"Edit|MultiEdit|Write|Bash|PowerShell|Monitor","hooks":[{hook,"timeout":20}]}`},
		// Cursor rewrites each alternative that it knows, and one for MCP only if it has a server and a tool.
		{&claude, "PostToolUse",
			`{"matcher":"^(Write|Bash|PowerShell|Monitor|Agent|Task|mcp__.*__.*)$","hooks":[{hook,"timeout":20}]}`},
		{&claude, "PostToolBatch", "none"},
		{&codex, "PostToolUse",
			`{"matcher":"^(Bash|apply_patch|.*spawn_agent|mcp__.*__.*)$","hooks":[{hook --client codex,"timeout":20}]}`},
		{&gemini, "BeforeTool", `{"hooks":[{"name":"gitmem",hook --client gemini,"timeout":20000}]}`},
		{&copilot, "Stop", `{hook --client copilot,"timeoutSec":20}`},
		{&copilot, "PostToolBatch", "none"},
		{&vsCode, "SubagentStart", `{hook --client copilot,"timeoutSec":20}`},
		{&vsCode, "Stop", `{hook --client copilot,"timeoutSec":20}`},
		{&cursor, "sessionEnd", `{hook --client cursor,"timeout":3}`},
		{&edits, "PostToolUse",
			`{"matcher":"Edit|MultiEdit","hooks":[{hook --client claude,"timeout":20,"if":"Edit(*.md)"}]}`},
	} {
		if got := item(c.client, c.event); got != c.want {
			t.Errorf("%s %s:\n%s, want\n%s", c.client.Name, c.event, got, c.want)
		}
	}
	for _, hook := range openCode.Entries().Hooks {
		if !strings.Contains(openCode.Entries().Plugin(), `"`+hook.Event+`"`) {
			t.Errorf("OpenCode's plugin never sends %s", hook.Event)
		}
	}
}

func TestSlugIsClaudeCodes(t *testing.T) {
	if got, want := slug("/home/a_b/Щи v1.2/😀"), "-home-a-b----v1-2---"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The table of features in the manual has a column for each client.
func TestManualAgreesWithTheTables(t *testing.T) {
	page, err := os.ReadFile("../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]string{}
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(strings.Trim(line, "| \r\n"), " | "); len(cells) == len(all)+1 {
			rows[cells[0]] = cells[1:]
		}
	}
	yesIf := map[bool]string{true: "yes", false: "no"}
	hearsPrompt := func(row hookEvent) bool { return row.kind == UserPrompt }
	for i, c := range all {
		for feature, want := range map[string]string{
			"Feature":                                            c.Title,
			"`--client`":                                         "`" + c.Name + "`",
			"Lessons arrive with the prompt":                     yesIf[slices.ContainsFunc(c.events, hearsPrompt)],
			"Writes lessons as its own memory files":             yesIf[c.OwnsMemory],
			"Conversations are searchable":                       yesIf[c.Transcripts.Parse != nil],
			"Also runs hooks that were set up for other clients": yesIf[c.sent != nil],
			"`init --user`":                                      yesIf[c.Setup.UserFile != ""],
		} {
			if cells := rows[feature]; cells == nil || !strings.HasPrefix(cells[i], want) {
				t.Errorf("%s: the row %q is %q, want %q", c.Name, feature, cells, want)
			}
		}
		for _, file := range c.Files() {
			if !bytes.Contains(page, []byte("`"+file+"`")) {
				t.Errorf("the manual does not name %s", file)
			}
		}
	}
}

func FuzzACallIsOfTheSameTurnOnlyIfTheRecordsHaveIt(f *testing.F) {
	f.Add([]byte(`{"type":"assistant","message":{"id":"m","content":[{"id":"a"},{"id":"b"}]}}` + "\n{"))
	f.Fuzz(func(t *testing.T, records []byte) {
		if same, known := inOneMessage(records, "a", "b"); same && (!known || !bytes.Contains(records, []byte(`"b"`))) {
			t.Errorf("%q has no such call", records)
		}
	})
}
