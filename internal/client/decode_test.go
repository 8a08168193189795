package client

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/shell"
)

func decode(t *testing.T, c *Client, payload string) *Event {
	t.Helper()
	sender, e, err := c.Decode([]byte(payload))
	if err != nil || sender != c {
		t.Fatalf("%s is not read as a payload of %s (%v)", payload, c.Title, err)
	}
	return e
}

// effects says in a few words what an event does, with paths from the working folder.
func effects(e *Event, dir string) string {
	ops := map[shell.Op]string{shell.Write: "write", shell.Replace: "replace", shell.Alter: "alter", shell.Remove: "remove"}
	var parts []string
	for _, edit := range e.Edits {
		part := fmt.Sprintf("%s %s %s>%s", ops[edit.Op], edit.Path, edit.Removed, edit.Added)
		parts = append(parts, strings.TrimSuffix(part, " >"))
	}
	switch e.Tool {
	case ReadTool:
		parts = append(parts, "read "+strings.Join(e.Files, " "))
	case ShellTool:
		parts = append(parts, "run "+e.Command+" in "+e.Cwd+"/")
	case AgentTool:
		parts = append(parts, fmt.Sprintf("ask %s (%s) to %s", e.Launch.Kind, e.Launch.ChosenModel, e.Launch.Task))
	}
	return strings.ReplaceAll(filepath.ToSlash(strings.Join(parts, "; ")), filepath.ToSlash(dir)+"/", "")
}

const patch = `"*** Begin Patch\n*** Update File: a\n@@\n-1\n+2\n*** Delete File: b\n*** End Patch\n"`

// calls has, for each client, its tools with their arguments and what they do.
var calls = map[string][][3]string{
	"claude": {
		{"Read", `{"file_path":"a"}`, "read a"},
		{"Grep", `{"path":"a"}`, "read a"},
		{"Write", `{"file_path":"a","content":"all"}`, "replace a >all"},
		{"Edit", `{"file_path":"a","old_string":"1","new_string":"2"}`, "alter a 1>2"},
		{"Edit", `{"file_path":"a","old_string":"","new_string":"2"}`, "write a >2"},
		{"MultiEdit", `{"file_path":"a","edits":[{"old_string":"1","new_string":"2"},{"old_string":"3"}]}`,
			"alter a 1>2; alter a 3>"},
		{"NotebookEdit", `{"notebook_path":"a","new_source":"2"}`, "alter a >2"},
		{"Bash", `{"command":"ls"}`, "run ls in "},
		{"PowerShell", `{"command":"ls"}`, "run ls in "},
		{"Monitor", `{"command":"ls"}`, "run ls in "},
		{"Agent", `{"prompt":"look","subagent_type":"Explore","model":"haiku"}`, "ask Explore (haiku) to look"},
		{"Task", `{"prompt":"look","model":"inherit"}`, "ask general-purpose () to look"},
		{"WebFetch", `{"url":"a"}`, ""},
	},
	"codex": {
		{"Bash", `{"command":"ls"}`, "run ls in "},
		{"apply_patch", `{"command":` + patch + `}`, "alter a 1\n>2\n; remove b"},
		{"collaborationspawn_agent", `{"message":"look","model":"mini"}`, "ask default (mini) to look"},
		{"spawn_agent", `{"message":"look","agent_type":"explorer"}`, "ask explorer () to look"},
	},
	"gemini": {
		{"read_file", `{"file_path":"a"}`, "read a"},
		{"grep_search", `{"dir_path":"d","include_pattern":"*.c"}`, "read d d/x.c"},
		{"write_file", `{"file_path":"a","content":"all"}`, "replace a >all"},
		{"replace", `{"file_path":"a","old_string":"1","new_string":"2"}`, "alter a 1>2"},
		{"run_shell_command", `{"command":"ls","dir_path":"d"}`, "run ls in d/"},
		{"invoke_agent", `{"agent_name":"helper","prompt":"look"}`, "ask helper () to look"},
	},
	"copilot": {
		{"Read", `{"path":"a"}`, "read a"},
		{"Grep", `{"paths":["a","b"]}`, "read a b"},
		{"Grep", `{"paths":"d","glob":"*.c"}`, "read d d/x.c"},
		{"Write", `{"path":"a","file_text":"all"}`, "replace a >all"},
		{"Edit", `{"path":"a","old_str":"1","new_str":"2"}`, "alter a 1>2"},
		{"Edit", `{"command":"view","path":"a"}`, "read a"},
		{"Edit", `{"command":"create","path":"a","file_text":"all"}`, "replace a >all"},
		{"Edit", `{"command":"insert","path":"a","insert_text":"2"}`, "write a >2"},
		{"Edit", patch, "alter a 1\n>2\n; remove b"},
		{"Edit", `{"input":` + patch + `}`, "alter a 1\n>2\n; remove b"},
		{"Bash", `{"command":"ls"}`, "run ls in "},
		{"Agent", `{"agent_type":"explore","prompt":"look","model":"mini"}`, "ask explore (mini) to look"},
	},
	"opencode": {
		{"read", `{"filePath":"a"}`, "read a"},
		{"grep", `{"path":"d","include":"*.c"}`, "read d d/x.c"},
		{"write", `{"filePath":"a","content":"all"}`, "replace a >all"},
		{"edit", `{"filePath":"a","oldString":"1","newString":"2"}`, "alter a 1>2"},
		{"apply_patch", `{"patchText":` + patch + `}`, "alter a 1\n>2\n; remove b"},
		{"bash", `{"command":"ls","workdir":"d"}`, "run ls in d/"},
		{"task", `{"subagent_type":"explore","prompt":"look"}`, "ask explore () to look"},
	},
	"cursor": {
		{"Read", `{"file_path":"a"}`, "read a"},
		{"Grep", `{"path":"d","glob":"*.c"}`, "read d d/x.c"},
		{"Write", `{"path":"a","contents":"all"}`, "replace a >all"},
		{"Write", `{"file_path":"a","old_string":"1","new_string":"2"}`, "alter a 1>2"},
		{"Delete", `{"path":"a"}`, "remove a"},
		{"Shell", `{"command":"ls","working_directory":"d"}`, "run ls in d/"},
		{"Task", `{"subagent_type":"explore","prompt":"look"}`, "ask explore () to look"},
	},
	"vscode": {
		{"read_file", `{"filePath":"a"}`, "read a"},
		{"grep_search", `{"includePattern":"d/*.c"}`, "read d/x.c"},
		{"create_file", `{"filePath":"a","content":"all"}`, "replace a >all"},
		{"replace_string_in_file", `{"filePath":"a","oldString":"1","newString":"2"}`, "alter a 1>2"},
		{"multi_replace_string_in_file", `{"replacements":[{"filePath":"a","oldString":"1"},{"filePath":"b","oldString":"3"}]}`,
			"alter a 1>; alter b 3>"},
		{"insert_edit_into_file", `{"filePath":"a","code":"2"}`, "write a >2"},
		{"edit_notebook_file", `{"filePath":"a","newCode":["1","2"]}`, "write a >1\n2"},
		{"editFiles", `{"files":["a","b"]}`, "write a; write b"},
		{"apply_patch", `{"input":` + patch + `}`, "alter a 1\n>2\n; remove b"},
		{"run_in_terminal", `{"command":"ls"}`, "run ls in "},
		{"create_and_run_task", `{"task":{"command":"rm","args":["-f","a"]}}`, "run rm -f a in "},
		{"runSubagent", `{"agentName":"Plan","prompt":"look"}`, "ask Plan () to look"},
	},
}

func TestEachClientsToolsAreRead(t *testing.T) {
	t.Chdir(writeAll(t, map[string]string{"d/x.c": ""}))
	dir, _ := os.Getwd()
	forEach(t, func(t *testing.T, c *Client) {
		before := c.events[slices.IndexFunc(c.events, func(row hookEvent) bool { return row.kind == BeforeTool })]
		if len(calls[c.Name]) == 0 {
			t.Error("no calls to try")
		}
		for _, call := range calls[c.Name] {
			e := decode(t, c, fmt.Sprintf(`{"hook_event_name":%q,"tool_name":%q,"tool_input":%s}`, before.name, call[0], call[1]))
			if got := effects(e, dir); got != call[2] || e.ToolName != call[0] {
				t.Errorf("%s %s: got %q, want %q", call[0], call[1], got, call[2])
			}
		}
	})
}

// moment says in a few words what an event tells beside its tool's effects.
func moment(e *Event) string {
	words := []string{string(e.Kind), e.Source, e.Session, e.Answer, e.Output, e.Commit, e.Launch.ActualModel}
	for i, set := range []bool{e.Failed, e.Deaf, e.StopActive, e.Unattended, e.Interrupted} {
		if set {
			words = append(words, []string{"FAILED", "DEAF", "ACTIVE", "UNATTENDED", "INTERRUPTED"}[i])
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// moments has, for each client, an event's name, the rest of its payload, and what it tells.
var moments = map[string][][3]string{
	"claude": {
		{"SessionStart", `"source":"compact"`, "start compact"},
		{"PostToolBatch", `"session_id":"s"`, "model-turn s"},
		{"UserPromptSubmit", `"prompt":" <gitmem-notice>"`, ""},
		{"PostToolUseFailure", `"tool_name":"Bash","error":"boom"`, "after-tool boom FAILED"},
		{"PostToolUseFailure", `"tool_name":"Bash","error":"boom","is_interrupt":true`, "after-tool FAILED INTERRUPTED"},
		{"PostToolUse", `"tool_name":"Bash","tool_response":{"gitOperation":{"commit":{"sha":"abc"}}}`, "after-tool abc"},
		{"PostToolUse", `"tool_name":"Agent","tool_response":{"resolvedModel":"opus"}`, "after-tool opus"},
		{"Stop", `"stop_hook_active":true,"last_assistant_message":"Done.","model":{}`, "stop Done. ACTIVE"},
		{"PreCompact", `"trigger":"auto"`, ""},
	},
	"codex": {
		{"PostToolUse", `"tool_name":"apply_patch","tool_response":"Exit code: 1"`, "after-tool FAILED"},
		{"PostToolUse", `"tool_name":"apply_patch","tool_response":"Exit code: 0"`, "after-tool"},
		{"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"make"},"tool_response":"error: x"`, "after-tool error: x"},
		{"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"cat a"},"tool_response":"error: x"`, "after-tool"},
		{"Stop", `"transcript_path":"exec.jsonl"`, "stop UNATTENDED"},
	},
	"gemini": {
		{"PreCompress", `"session_id":"s"`, "model-turn s"},
		{"AfterTool", `"tool_name":"read_file","tool_response":{"error":{"message":"x"}}`, "after-tool FAILED"},
		{"AfterTool", `"tool_name":"run_shell_command","tool_response":{"llmContent":"Output: boom\nExit Code: 2"}`,
			"after-tool boom FAILED"},
		{"AfterAgent", `"prompt_response":"Done."`, "stop Done."},
	},
	"copilot": {
		{"SessionStart", `"source":"new"`, "start startup"},
		{"PreCompact", `"session_id":"s"`, "start compact s DEAF"},
		{"UserPromptSubmit", `"session_id":"child","parent_agent_id":"s"`, "subagent s"},
		{"Stop", `"session_id":"child","parent_agent_id":"s"`, "s"},
		{"Stop", `"transcript_path":"copilot.jsonl"`, "stop Done."},
		{"PostToolUse", `"tool_name":"Edit","tool_result":{"result_type":"failure"}`, "after-tool FAILED"},
		{"PostToolUse", `"tool_name":"Bash","tool_result":{"text_result_for_llm":"boom\n<completed with exit code 3>"}`,
			"after-tool boom FAILED"},
	},
	"opencode": {
		{"PreCompact", `"session_id":"s"`, "start compact s DEAF"},
		{"PostToolUse", `"tool_name":"bash","tool_response":{"output":"boom","exit":1}`, "after-tool boom FAILED"},
		{"Stop", `"unattended":true`, "stop UNATTENDED"},
	},
	"cursor": {
		{"sessionStart", `"conversation_id":"s"`, "start startup s"},
		{"beforeSubmitPrompt", `"prompt":"Go"`, "prompt"},
		{"postToolUseFailure", `"error_message":"boom"`, "after-tool boom FAILED"},
		{"postToolUse", `"tool_name":"Shell","tool_output":"{\"exitCode\":1,\"stderr\":\"boom\"}"`, "after-tool boom FAILED"},
		{"stop", `"status":"aborted","is_background_agent":true`, "stop ACTIVE UNATTENDED"},
	},
	"vscode": {
		{"", `"hookEventName":"UserPromptSubmit","sessionId":"s"`, "prompt s"},
		{"PreCompact", `"session_id":"s"`, "start compact s DEAF"},
		{"PostToolUse", `"tool_name":"run_in_terminal","tool_input":{"command":"make"},"tool_response":"fatal: x"`,
			"after-tool fatal: x"},
	},
}

func TestEachClientsEventsAreRead(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
	t.Chdir(writeAll(t, map[string]string{
		"exec.jsonl":    `{"payload":{"source":"exec"}}`,
		"copilot.jsonl": `{"type":"assistant.message","data":{"content":"Done."}}` + "\n",
	}))
	forEach(t, func(t *testing.T, c *Client) {
		if len(moments[c.Name]) == 0 {
			t.Error("no events to try")
		}
		for _, m := range moments[c.Name] {
			if got := moment(decode(t, c, `{"hook_event_name":"`+m[0]+`",`+m[1]+`}`)); got != m[2] {
				t.Errorf("%s %s: got %q, want %q", m[0], m[1], got, m[2])
			}
		}
	})
}

func TestWindowsPathsWorkOnAnySystem(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("they are this system's own")
	}
	dir, _ := os.Getwd()
	for path, want := range map[string]string{`C:\Work\src\a`: "read src/a", `src\a`: "read src/a", `D:\a`: "read ",
		"/c/work/src/a": "read src/a", "/c:/work/src/a": "read src/a"} {
		e := decode(t, &cursor, `{"hook_event_name":"preToolUse","workspace_roots":["/c:/work"],"tool_name":"Read",`+
			`"tool_input":{"path":`+quoted(path)+`}}`)
		if got := effects(e, dir); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestSearchReadsWhatItNames(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]bool{`{"path":".env"}`: true, `{"glob":".env*"}`: true, `{"glob":"**/.{env,npmrc}"}`: true, `{"glob":"*.go"}`: false, `{}`: false} {
		e := decode(t, &claude, `{"hook_event_name":"PreToolUse","tool_name":"Grep","tool_input":`+input+`}`)
		if got := slices.Contains(e.Files, filepath.Join(e.Cwd, ".env")); got != want || e.Tool != ReadTool {
			t.Errorf("%s reads %q", input, e.Files)
		}
	}
}
