package codex

import (
	"bytes"
	"cmp"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

func decode(p *client.Payload, e *client.Event) {
	switch e.Kind {
	case client.BeforeTool, client.AfterTool:
		decodeTool(p, e)
	case client.UserPrompt:
		e.Interrupted = client.EndsInterrupted(e.Transcript, `"type":"turn_aborted"`, `"role":"assistant"`)
	case client.Stop, client.SessionEnd:
		e.Unattended = bytes.Contains(client.Head(e.Transcript), []byte(`"source":"exec"`))
	}
}

type toolInput struct {
	Command   string `json:"command"`
	Message   string `json:"message"`
	AgentType string `json:"agent_type"`
	Model     string `json:"model"`
}

func decodeTool(p *client.Payload, e *client.Event) {
	in, result := client.Part[toolInput](p.Input), client.Part[string](p.Result)
	switch {
	case p.Tool == "apply_patch":
		e.Failed = strings.HasPrefix(result, "Exit code: ") && !strings.HasPrefix(result, "Exit code: 0")
		e.AddEdits(shell.PatchChanges(in.Command)...)
	case p.Tool == "Bash":
		e.Tool, e.Command = client.ShellTool, in.Command
		e.GuessFailure(result) // Codex gives no exit code
	case strings.HasSuffix(p.Tool, "spawn_agent"):
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: cmp.Or(in.AgentType, "default"), Task: in.Message, ChosenModel: in.Model}
	case strings.HasPrefix(p.Tool, "mcp__"):
		e.SetMCPTool(strings.TrimPrefix(p.Tool, "mcp__"), "__")
	}
}
