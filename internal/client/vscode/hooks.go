package vscode

import (
	"bytes"
	"cmp"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

// sent knows the documented spelling of the event's name, and the folder in
// which VS Code keeps transcripts.
func sent(data []byte) bool {
	return client.HasKey(data, "hookEventName") ||
		bytes.Contains(data, []byte("copilot-chat")) && strings.Contains(client.Part[client.Payload](data).Transcript, "GitHub.copilot-chat")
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
		for _, file := range append(in.Files, in.File) {
			edits = append(edits, shell.Change{Path: file, Op: shell.Write, Added: in.Code})
		}
	case "apply_patch":
		edits = shell.PatchChanges(in.Patch)
	case "run_in_terminal", "runTerminalCommand":
		e.Tool, e.Command = client.ShellTool, in.Command
		e.GuessFailure(client.Part[string](p.Result))
	case "runSubagent":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.Agent, Task: in.Prompt}
	default:
		if strings.HasPrefix(p.Tool, "mcp_gitmem_") {
			e.Tool = client.MemoryTool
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
