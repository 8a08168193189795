package cursor

import (
	"cmp"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

type payload struct {
	client.Payload
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	Output       string   `json:"tool_output"` // JSON, as a string
	Failure      string   `json:"error_message"`
	Status       string   `json:"status"`
	Loops        int      `json:"loop_count"`
	Background   bool     `json:"is_background_agent"`
}

func kindOf(name string) client.EventKind {
	switch name {
	case "sessionStart":
		return client.SessionStart
	case "beforeSubmitPrompt":
		return client.UserPrompt
	case "preToolUse":
		return client.BeforeTool
	case "postToolUse", "postToolUseFailure":
		return client.AfterTool
	case "stop":
		return client.Stop
	case "sessionEnd":
		return client.SessionEnd
	}
	return client.UnknownEvent
}

func decode(data []byte) (*client.Event, error) {
	var p payload
	if err := client.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	p.Session = cmp.Or(p.Conversation, p.Session)
	if p.Cwd == "" && len(p.Roots) > 0 {
		p.Cwd = p.Roots[0]
		if len(p.Cwd) > 3 && p.Cwd[0] == '/' && p.Cwd[2] == ':' { // as in /c:/work
			p.Cwd = p.Cwd[1:]
		}
	}
	e := p.ToEvent(kindOf(p.Event))
	e.Source, e.Unattended = "startup", p.Background
	e.Deaf = e.Kind == client.UserPrompt || p.Event == "postToolUseFailure"
	switch {
	case e.Kind == client.BeforeTool || e.Kind == client.AfterTool:
		decodeTool(&p, e)
	case e.Kind == client.Stop:
		// A follow-up would start the agent again after the user has stopped it.
		e.StopActive = p.Loops > 0 || p.Status == "aborted" || p.Status == "error"
	case p.Event == "preCompact":
		e.AfterCompaction()
	}
	return e, nil
}

// toolInput has both spellings of a path and of content: the documentation
// gives the arguments of Shell alone.
type toolInput struct {
	File      string `json:"file_path"`
	Path      string `json:"path"`
	Content   string `json:"content"`
	Contents  string `json:"contents"`
	Old       string `json:"old_string"`
	New       string `json:"new_string"`
	Glob      string `json:"glob"`
	Command   string `json:"command"`
	Dir       string `json:"working_directory"`
	AgentType string `json:"subagent_type"`
	Prompt    string `json:"prompt"`
}

type shellResult struct {
	ExitCode               int `json:"exitCode"`
	Output, Stdout, Stderr string
}

func decodeTool(p *payload, e *client.Event) {
	in := client.Part[toolInput](p.Input)
	file := cmp.Or(in.File, in.Path)
	e.Failed = p.Event == "postToolUseFailure"
	if !p.Interrupted {
		e.Output = cmp.Or(p.Failure, p.Error)
	}
	switch p.Tool {
	case "Read":
		e.Tool = client.ReadTool
		e.AddFile(file)
	case "Grep":
		e.AddSearch(file, in.Glob)
	case "Write": // edits have this name too
		if content := in.Content + in.Contents; content != "" {
			e.AddEdits(client.Written(file, content))
		} else {
			e.AddEdits(client.Replaced(file, in.Old, in.New))
		}
	case "Delete":
		e.AddEdits(shell.Change{Path: file, Op: shell.Remove})
	case "Shell":
		e.Tool, e.Command = client.ShellTool, in.Command
		e.Cwd = cmp.Or(e.Abs(in.Dir), e.Cwd)
		if result := client.Part[shellResult]([]byte(p.Output)); result.ExitCode != 0 {
			e.Failed, e.Output = true, result.Output+result.Stdout+result.Stderr
		}
	case "Task":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.AgentType, Task: in.Prompt}
	default:
		if name, ok := strings.CutPrefix(p.Tool, "MCP:"); ok {
			e.MCPTool = name
		}
	}
}

type output struct {
	Context      string `json:"additional_context,omitempty"`
	Permission   string `json:"permission,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	Followup     string `json:"followup_message,omitempty"`
}

func encode(_ *client.Event, r client.Reply) any {
	out := output{Context: r.Context, AgentMessage: r.Refusal, UserMessage: r.User, Followup: r.Block}
	if r.Refusal != "" {
		// Some versions give the model only the user's message.
		out.Permission, out.UserMessage = "deny", r.Refusal
	}
	return out
}
