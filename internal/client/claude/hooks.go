package claude

import (
	"cmp"
	"os"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

func decode(p *client.Payload, e *client.Event) {
	switch e.Kind {
	case client.BeforeTool, client.AfterTool:
		decodeTool(p, e)
	case client.UserPrompt:
		e.Interrupted = client.EndsInterrupted(e.Transcript, `"text":"[Request interrupted by user`, `"type":"assistant"`)
	case client.Stop, client.SessionEnd:
		e.Unattended = os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
	}
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

type toolInput struct {
	File    string `json:"file_path"`
	Content string `json:"content"`
	replacement
	Edits    []replacement `json:"edits"`
	Notebook string        `json:"notebook_path"`
	Cell     string        `json:"new_source"`

	Path         string `json:"path"`
	Glob         string `json:"glob"`
	Command      string `json:"command"`
	Prompt       string `json:"prompt"`
	SubagentType string `json:"subagent_type"`
	Model        string `json:"model"`
}

type toolResult struct {
	GitOperation struct {
		Commit struct {
			SHA string `json:"sha"`
		} `json:"commit"`
	} `json:"gitOperation"`
	ResolvedModel string `json:"resolvedModel"`
}

func decodeTool(p *client.Payload, e *client.Event) {
	in := client.Part[toolInput](p.Input)
	e.Failed = p.Event == "PostToolUseFailure"
	if e.Failed && !p.Interrupted {
		e.Output = p.Error
	}
	switch p.Tool {
	case "Read":
		e.Tool = client.ReadTool
		e.AddFile(in.File)
	case "Grep":
		e.AddSearch(in.Path, in.Glob)
	case "Write":
		e.AddEdits(client.Written(in.File, in.Content))
	case "Edit":
		e.AddEdits(client.Replaced(in.File, in.Old, in.New))
	case "MultiEdit":
		var edits []shell.Change
		for _, edit := range in.Edits {
			edits = append(edits, client.Replaced(in.File, edit.Old, edit.New))
		}
		e.AddEdits(edits...)
	case "NotebookEdit":
		e.AddEdits(shell.Change{Path: in.Notebook, Op: shell.Alter, Added: in.Cell})
	case "Bash", "PowerShell", "Monitor":
		e.Tool, e.Command, e.Commit = client.ShellTool, in.Command, client.Part[toolResult](p.Result).GitOperation.Commit.SHA
	case "Agent", "Task":
		e.Tool = client.AgentTool
		e.Launch = client.Launch{
			Kind: cmp.Or(in.SubagentType, "general-purpose"), Task: in.Prompt,
			ChosenModel: in.Model, ActualModel: client.Part[toolResult](p.Result).ResolvedModel,
		}
		if in.Model == "inherit" {
			e.Launch.ChosenModel = ""
		}
	default:
		if name, ok := strings.CutPrefix(p.Tool, "mcp__"); ok {
			e.SetMCPTool(name, "__")
		}
	}
}
