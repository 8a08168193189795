package vscode

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"unicode"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

// sent knows the documented spelling of the event's name, and the folder in which
// VS Code keeps transcripts. A payload that names no transcript looks like Copilot
// CLI's, except for the tool's name and what a stop says.
func sent(data []byte) bool {
	if client.HasKey(data, "hookEventName") {
		return true
	}
	if !client.HasKey(data, "timestamp") {
		return false
	}
	p := client.Part[client.Payload](data)
	if p.Transcript != "" || os.Getenv("COPILOT_PROJECT_DIR") != "" {
		return strings.Contains(p.Transcript, "GitHub.copilot-chat")
	}
	if p.Event == "Stop" {
		return !client.HasKey(data, "stop_reason")
	}
	// Copilot CLI gives its own tools Claude Code's names, and MCP tools a hyphen.
	return strings.HasPrefix(p.Tool, "mcp_") ||
		p.Tool != "" && unicode.IsLower(rune(p.Tool[0])) && !strings.Contains(p.Tool, "-")
}

type payload struct {
	client.Payload
	CamelEvent   string `json:"hookEventName"`
	CamelSession string `json:"sessionId"`
}

func decode(data []byte) (*client.Event, error) {
	var p payload
	if err := client.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	p.Event, p.Session = cmp.Or(p.CamelEvent, p.Event), cmp.Or(p.CamelSession, p.Session)
	e := p.ToEvent(client.StandardKind(p.Event))
	e.Deaf = e.Kind == client.UserPrompt
	switch {
	case e.Kind == client.BeforeTool || e.Kind == client.AfterTool:
		decodeTool(&p, e)
	case p.Event == "PreCompact":
		e.AfterCompaction()
	}
	return e, nil
}

type replacement struct {
	File string `json:"filePath"`
	Old  string `json:"oldString"`
	New  string `json:"newString"`
}

type toolInput struct {
	replacement
	Replacements []replacement `json:"replacements"`
	Files        []string      `json:"files"`
	Content      string        `json:"content"`
	Code         string        `json:"code"`
	Patch        string        `json:"input"`
	Include      string        `json:"includePattern"`
	Command      string        `json:"command"`
	Agent        string        `json:"agentName"`
	Prompt       string        `json:"prompt"`

	Cell json.RawMessage `json:"newCode"` // a text or its lines
	Task struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	} `json:"task"`
}

func decodeTool(p *payload, e *client.Event) {
	in := client.Part[toolInput](p.Input)
	var edits []shell.Change
	switch p.Tool {
	case "read_file":
		e.Tool = client.ReadTool
		e.AddFile(in.File)
	case "grep_search":
		e.AddSearch("", in.Include)
	case "create_file":
		edits = append(edits, client.Written(in.File, in.Content))
	case "replace_string_in_file", "multi_replace_string_in_file":
		for _, r := range append(in.Replacements, in.replacement) {
			edits = append(edits, client.Replaced(r.File, r.Old, r.New))
		}
	case "insert_edit_into_file", "edit_notebook_file", "editFiles":
		code := in.Code + client.Part[string](in.Cell) + strings.Join(client.Part[[]string](in.Cell), "\n")
		for _, file := range append(in.Files, in.File) {
			edits = append(edits, shell.Change{Path: file, Op: shell.Write, Added: code})
		}
	case "apply_patch":
		edits = shell.PatchChanges(in.Patch)
	case "run_in_terminal", "runTerminalCommand":
		e.Tool, e.Command = client.ShellTool, in.Command
		e.GuessFailure(client.Part[string](p.Result))
	case "create_and_run_task":
		e.Tool, e.Command = client.ShellTool, strings.Join(append([]string{in.Task.Command}, in.Task.Args...), " ")
	case "runSubagent":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.Agent, Task: in.Prompt}
	default:
		if name, ok := strings.CutPrefix(p.Tool, "mcp_"); ok {
			e.SetMCPTool(name, "_")
		}
	}
	if len(edits) > 0 {
		e.AddEdits(edits...)
	}
}

// blockedStop is nested, unlike that of other clients.
type blockedStop struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

func encode(e *client.Event, r client.Reply) any {
	if r.Block == "" {
		return client.StandardOutput(e, r)
	}
	return struct {
		SystemMessage string      `json:"systemMessage,omitempty"`
		Specific      blockedStop `json:"hookSpecificOutput"`
	}{r.User, blockedStop{e.Name, "block", r.Block}}
}
