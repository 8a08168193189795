package gemini

import (
	"strings"

	"gitmem/internal/client"
)

func kindOf(name string) client.EventKind {
	switch name {
	case "SessionStart":
		return client.SessionStart
	case "BeforeAgent":
		return client.UserPrompt
	case "BeforeTool":
		return client.BeforeTool
	case "AfterTool":
		return client.AfterTool
	case "PreCompress": // sent before every request, whether or not anything is compressed
		return client.ModelTurn
	case "AfterAgent":
		return client.Stop
	case "SessionEnd":
		return client.SessionEnd
	}
	return client.UnknownEvent
}

func decode(p *client.Payload, e *client.Event) {
	switch e.Kind {
	case client.BeforeTool, client.AfterTool:
		decodeTool(p, e)
	case client.UserPrompt:
		e.Interrupted = client.EndsInterrupted(e.Transcript, `"content":"Request cancelled."`, `"type":"gemini"`)
	case client.Stop, client.SessionEnd:
		e.Unattended = client.RunsHeadless("gemini")
	}
}

type toolInput struct {
	File      string `json:"file_path"`
	Content   string `json:"content"`
	OldString string `json:"old_string"`
	Include   string `json:"include_pattern"`
	NewString string `json:"new_string"`
	Command   string `json:"command"`
	Dir       string `json:"dir_path"`
	Agent     string `json:"agent_name"`
	Prompt    string `json:"prompt"`
}

type toolResult struct {
	Content string `json:"llmContent"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
}

func decodeTool(p *client.Payload, e *client.Event) {
	in, result := client.Part[toolInput](p.Input), client.Part[toolResult](p.Result)
	e.Failed = result.Error != nil
	switch p.Tool {
	case "read_file":
		e.Tool = client.ReadTool
		e.AddFile(in.File)
	case "grep_search":
		e.AddSearch(in.Dir, in.Include)
	case "write_file":
		e.AddEdits(client.Written(in.File, in.Content))
	case "replace":
		e.AddEdits(client.Replaced(in.File, in.OldString, in.NewString))
	case "run_shell_command":
		e.Tool, e.Command = client.ShellTool, in.Command
		if dir := e.Abs(in.Dir); dir != "" {
			e.Cwd = dir
		}
		// The exit code is given only when it is not zero.
		if at := strings.LastIndex(result.Content, "\nExit Code: "); at >= 0 && !strings.HasPrefix(result.Content[at:], "\nExit Code: 0") {
			e.Failed, e.Output = true, strings.TrimPrefix(strings.TrimPrefix(result.Content[:at], "<untrusted_context>\n"), "Output: ")
		}
	case "invoke_agent":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.Agent, Task: in.Prompt}
	default:
		if name, ok := strings.CutPrefix(p.Tool, "mcp_"); ok {
			e.SetMCPTool(name, "_")
		}
	}
}

// encode refuses a call by blocking it: Gemini ignores permissionDecision.
func encode(e *client.Event, r client.Reply) any {
	if r.Refusal != "" {
		r.Block = r.Refusal
	}
	return client.StandardOutput(e, r)
}
