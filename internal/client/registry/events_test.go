package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

func decode(t *testing.T, name, payload string) *client.Event {
	t.Helper()
	c, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	e, err := c.Event([]byte(payload))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestEditsNameTheirTextAndKind(t *testing.T) {
	t.Chdir(t.TempDir())
	altered := shell.Change{Path: "a.go", Op: shell.Alter, Removed: "old", Added: "new"}
	written := shell.Change{Path: "a.go", Op: shell.Replace, Added: "all"}
	for _, c := range []struct {
		client, event, tool, input string
		want                       []shell.Change
	}{
		{"claude", "PreToolUse", "Edit", `{"file_path":"a.go","old_string":"old","new_string":"new"}`, []shell.Change{altered}},
		{"claude", "PreToolUse", "Write", `{"file_path":"a.go","content":"all"}`, []shell.Change{written}},
		{"claude", "PreToolUse", "MultiEdit", `{"file_path":"a.go","edits":[{"old_string":"old","new_string":"new"},{"old_string":"old","new_string":"new"}]}`, []shell.Change{altered, altered}},
		{"gemini", "BeforeTool", "replace", `{"file_path":"a.go","old_string":"old","new_string":"new"}`, []shell.Change{altered}},
		{"gemini", "BeforeTool", "write_file", `{"file_path":"a.go","content":"all"}`, []shell.Change{written}},
		{"codex", "PreToolUse", "apply_patch", `{"command":"*** Begin Patch\n*** Update File: a.go\n@@\n-old\n+new\n*** Delete File: b.go\n*** End Patch\n"}`,
			[]shell.Change{{Path: "a.go", Op: shell.Alter, Removed: "old\n", Added: "new\n"}, {Path: "b.go", Op: shell.Remove}}},
	} {
		e := decode(t, c.client, fmt.Sprintf(`{"hook_event_name":%q,"tool_name":%q,"tool_input":%s}`, c.event, c.tool, c.input))
		for i := range c.want {
			c.want[i].Path = filepath.Join(e.Cwd, c.want[i].Path)
		}
		if e.Tool != client.EditTool || e.ToolName != c.tool || !slices.Equal(e.Edits, c.want) {
			t.Errorf("%s %s: got %+v, want %+v", c.client, e.ToolName, e.Edits, c.want)
		}
	}
}

func TestSearchReadsWhatItNames(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]bool{`{"path":".env"}`: true, `{"glob":".env*"}`: true, `{"glob":"**/.{env,npmrc}"}`: true, `{"glob":"*.go"}`: false, `{}`: false} {
		e := decode(t, "claude", `{"hook_event_name":"PreToolUse","tool_name":"Grep","tool_input":`+input+`}`)
		if got := slices.Contains(e.Files, filepath.Join(e.Cwd, ".env")); got != want || e.Tool != client.ReadTool {
			t.Errorf("%s reads %q", input, e.Files)
		}
	}
}

func TestPromptKnowsOfAnInterruption(t *testing.T) {
	for _, c := range []struct{ client, event, answer, interruption string }{
		{"claude", "UserPromptSubmit", `{"type":"assistant"}`, `{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user for tool use]"}]}}`},
		{"codex", "UserPromptSubmit", `{"payload":{"type":"message","role":"assistant"}}`, `{"type":"event_msg","payload":{"type":"turn_aborted"}}`},
		{"gemini", "BeforeAgent", `{"type":"gemini"}`, `{"type":"info","content":"Request cancelled."}`},
	} {
		for lines, want := range map[string]bool{
			c.answer + c.interruption: true, c.interruption + c.answer: false, c.answer + strconv.Quote(c.interruption): false, "": false,
		} {
			transcript := filepath.Join(t.TempDir(), "t.jsonl")
			if err := os.WriteFile(transcript, []byte(lines), 0o600); err != nil {
				t.Fatal(err)
			}
			if e := decode(t, c.client, fmt.Sprintf(`{"hook_event_name":%q,"transcript_path":%q}`, c.event, transcript)); e.Interrupted != want {
				t.Errorf("%s: interrupted is %v after %s", c.client, e.Interrupted, lines)
			}
		}
	}
}
