package copilot

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

// sent tells Copilot's payloads from Claude Code's, which have no timestamp and
// always name a transcript. The variable alone is not enough: a client started
// from inside Copilot may inherit it.
func sent(payload []byte) bool {
	stamped, hosted := client.HasKey(payload, "timestamp"), os.Getenv("COPILOT_PROJECT_DIR") != ""
	if !stamped && !hosted || !client.HasKey(payload, "session_id") || client.HasKey(payload, "conversation_id") {
		return false
	}
	return stamped && hosted || !client.HasKey(payload, "transcript_path") || client.HasKey(payload, "stop_reason")
}

type payload struct {
	client.Payload
	Parent string `json:"parent_agent_id"`
	Result struct {
		Type string `json:"result_type"`
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func decode(data []byte) (*client.Event, error) {
	var p payload
	if err := client.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	p.Session = cmp.Or(p.Parent, p.Session) // a sub-agent has a session id of its own
	if p.Transcript == "" && filepath.IsLocal(p.Session) {
		p.Transcript = filepath.Join(home(), sessionsDir, p.Session, "events.jsonl")
	}
	e := p.ToEvent(client.StandardKind(p.Event))
	switch {
	case e.Kind == client.BeforeTool || e.Kind == client.AfterTool:
		decodeTool(&p, e)
	case p.Parent != "" && e.Kind == client.UserPrompt:
		e.Kind = client.SubagentStart
	case p.Parent != "":
		e.Kind = client.UnknownEvent // the sub-agent's stop is not the session's
	case p.Event == "PreCompact":
		e.AfterCompaction()
	case e.Kind == client.UserPrompt:
		e.Interrupted = client.EndsInterrupted(e.Transcript, `"type":"abort"`, `"type":"assistant.message"`)
	case e.Kind == client.Stop || e.Kind == client.SessionEnd:
		e.Answer = lastAnswer(e.Transcript)
		// The second is set in the cloud agent's sandbox.
		e.Unattended = client.RunsHeadless("copilot") || os.Getenv("COPILOT_AGENT_PROMPT") != ""
	}
	return e, nil
}

type toolInput struct {
	Path      string          `json:"path"`
	Old       string          `json:"old_str"`
	New       string          `json:"new_str"`
	Content   string          `json:"file_text"`
	Inserted  string          `json:"insert_text"`
	Patch     string          `json:"input"`
	Paths     json.RawMessage `json:"paths"` // one or a list
	Glob      string          `json:"glob"`
	Command   string          `json:"command"`
	AgentType string          `json:"agent_type"`
	Prompt    string          `json:"prompt"`
	Model     string          `json:"model"`
}

// decodeTool gets Claude Code's names for tools, with Copilot's own arguments.
func decodeTool(p *payload, e *client.Event) {
	in := client.Part[toolInput](p.Input)
	e.Failed = p.Event == "PostToolUseFailure" || p.Result.Type == "failure"
	e.Output = p.Error
	switch p.Tool {
	case "Read":
		e.Tool = client.ReadTool
		e.AddFile(in.Path)
	case "Grep":
		paths := client.Part[[]string](in.Paths)
		if len(paths) == 0 {
			paths = []string{cmp.Or(client.Part[string](in.Paths), in.Path)}
		}
		for _, path := range paths {
			e.AddSearch(path, in.Glob)
		}
	case "Write":
		e.AddEdits(client.Written(in.Path, in.Content))
	case "Edit":
		decodeEdit(p, in, e)
	case "Bash":
		e.Tool, e.Command = client.ShellTool, in.Command
		if output, failed := cutExitCode(p.Result.Text); failed {
			e.Failed, e.Output = true, output
		}
	case "Agent":
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: in.AgentType, Task: in.Prompt, ChosenModel: in.Model}
	default:
		e.SetMCPTool(p.Tool, "-")
		// A server's name may have hyphens too, which a tool's in snake case has not.
		if strings.Contains(e.MCPTool, "_") {
			e.MCPTool = e.MCPTool[strings.LastIndexByte(e.MCPTool, '-')+1:]
		}
	}
}

// decodeEdit reads the three tools that get the name Edit: edit, apply_patch, and
// str_replace_editor, whose command says what it does.
func decodeEdit(p *payload, in toolInput, e *client.Event) {
	switch {
	case in.Path == "":
		e.AddEdits(shell.PatchChanges(cmp.Or(client.Part[string](p.Input), in.Patch, in.Command))...)
	case in.Command == "view":
		e.Tool = client.ReadTool
		e.AddFile(in.Path)
	case in.Command == "create":
		e.AddEdits(client.Written(in.Path, in.Content))
	default:
		e.AddEdits(client.Replaced(in.Path, in.Old, in.New+in.Inserted))
	}
}

// cutExitCode takes off a last line such as "<shellId: 0 completed with exit code 3>".
func cutExitCode(result string) (output string, failed bool) {
	result = strings.TrimSpace(result)
	last := strings.LastIndex(result, "\n") + 1
	_, code, found := strings.Cut(result[last:], " with exit code ")
	if !found || result[last] != '<' {
		return result, false
	}
	return result[:last], code != "0>"
}

// output has its keys at the top level: Copilot drops most that are nested.
type output struct {
	Context          string `json:"additionalContext,omitempty"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
	Decision         string `json:"decision,omitempty"`
	Reason           string `json:"reason,omitempty"`
	SystemMessage    string `json:"systemMessage,omitempty"`
}

func encode(_ *client.Event, r client.Reply) any {
	out := output{Context: r.Context, PermissionReason: r.Refusal, Reason: r.Block, SystemMessage: r.User}
	if r.Refusal != "" {
		out.Permission = "deny"
	}
	if r.Block != "" {
		out.Decision = "block"
	}
	return out
}
