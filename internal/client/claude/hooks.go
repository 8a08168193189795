package claude

import (
	"cmp"
	"strings"

	"gitmem/internal/client"
)

type toolInput struct {
	File      string `json:"file_path"`
	Notebook  string `json:"notebook_path"`
	Content   string `json:"content"`
	NewString string `json:"new_string"`
	Edits     []struct {
		NewString string `json:"new_string"`
	} `json:"edits"`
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
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		e.Tool, e.Whole, e.Text = client.EditTool, p.Tool == "Write", in.Content+in.NewString
		for _, edit := range in.Edits {
			e.Text += "\n" + edit.NewString
		}
		e.AddFile(cmp.Or(in.File, in.Notebook))
	case "Bash":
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
		if strings.HasPrefix(p.Tool, "mcp__gitmem__") {
			e.Tool = client.MemoryTool
		}
	}
}
