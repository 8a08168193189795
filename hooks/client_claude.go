package hooks

import (
	"cmp"
	"strings"
)

func claudeClient() *client {
	return &client{
		name: "claude", projectVariable: "CLAUDE_PROJECT_DIR",
		kindOf: standardKind, decodeTool: decodeClaudeTool, encode: standardOutput,
		ownsMemory: true, picksModels: true,
	}
}

type claudeInput struct {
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

type claudeResult struct {
	GitOperation struct {
		Commit struct {
			SHA string `json:"sha"`
		} `json:"commit"`
	} `json:"gitOperation"`
	ResolvedModel string `json:"resolvedModel"`
}

func decodeClaudeTool(p *payload, e *event) {
	in := decode[claudeInput](p.Input)
	e.failed = p.Event == "PostToolUseFailure"
	if e.failed && !p.Interrupted {
		e.output = p.Error
	}
	switch p.Tool {
	case "Read":
		e.tool = readTool
		e.addFile(in.File)
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		e.tool, e.whole, e.text = editTool, p.Tool == "Write", in.Content+in.NewString
		for _, edit := range in.Edits {
			e.text += "\n" + edit.NewString
		}
		e.addFile(cmp.Or(in.File, in.Notebook))
	case "Bash":
		e.tool, e.command, e.commit = shellTool, in.Command, decode[claudeResult](p.Result).GitOperation.Commit.SHA
	case "Agent", "Task":
		e.tool = agentTool
		e.launch = launch{cmp.Or(in.SubagentType, "general-purpose"), in.Prompt, in.Model, decode[claudeResult](p.Result).ResolvedModel}
		if in.Model == "inherit" {
			e.launch.chosenModel = ""
		}
	default:
		if strings.HasPrefix(p.Tool, "mcp__gitmem__") {
			e.tool = memoryTool
		}
	}
}
