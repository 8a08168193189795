package opencode

import (
	"cmp"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

// payload is what plugin.js sends: Claude Code's events with OpenCode's tools.
type payload struct {
	client.Payload
	Unattended bool `json:"unattended"`
}

func decode(data []byte) (*client.Event, error) {
	var p payload
	if err := client.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	e := p.ToEvent(client.StandardKind(p.Event))
	e.Unattended = p.Unattended
	switch {
	case e.Kind == client.BeforeTool || e.Kind == client.AfterTool:
		decodeTool(&p, e)
	case p.Event == "PreCompact":
		e.AfterCompaction()
	}
	return e, nil
}

type toolInput struct {
	File      string `json:"filePath"`
	Old       string `json:"oldString"`
	New       string `json:"newString"`
	Content   string `json:"content"`
	Patch     string `json:"patchText"`
	Path      string `json:"path"`
	Include   string `json:"include"`
	Command   string `json:"command"`
	Dir       string `json:"workdir"`
	AgentType string `json:"subagent_type"`
	Prompt    string `json:"prompt"`
}

type toolResult struct {
	Output string `json:"output"`
	Exit   int    `json:"exit"`
}

func decodeTool(p *payload, e *client.Event) {
	in := client.Part[toolInput](p.Input)
	switch p.Tool {
	case "read":
		e.Tool = client.ReadTool
		e.AddFile(in.File)
	case "grep":
		e.AddSearch(in.Path, in.Include)
	case "write":
		e.AddEdits(client.Written(in.File, in.Content))
	case "edit":
		e.AddEdits(client.Replaced(in.File, in.Old, in.New))
	case "apply_patch", "patch":
		e.AddEdits(shell.PatchChanges(in.Patch)...)
	case "bash":
		e.Tool, e.Command = client.ShellTool, in.Command
		e.Cwd = cmp.Or(e.Abs(in.Dir), e.Cwd)
		if result := client.Part[toolResult](p.Result); result.Exit != 0 {
			e.Failed, e.Output = true, result.Output
		}
	case "task":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.AgentType, Task: in.Prompt}
	default:
		e.SetMCPTool(p.Tool, "_")
	}
}

// output is a client.Reply as plugin.js reads it.
type output struct {
	Context string `json:"context,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	Block   string `json:"block,omitempty"`
	User    string `json:"user,omitempty"`
}

func encode(_ *client.Event, r client.Reply) any { return output(r) }
