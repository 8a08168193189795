package client

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A Codex transcript has records {timestamp, type, payload}. The first,
// "session_meta", names the session; a sub-agent's has an id of its own beside
// the parent's session_id. The conversation is in "response_item", and
// "event_msg" repeats it. Hook context comes with the role "developer".
type codexRecord struct {
	Type      string          `json:"type"`
	Timestamp string          `json:"timestamp"`
	Payload   json.RawMessage `json:"payload"`
}

type codexPayload struct {
	Type    string                  `json:"type"`
	ID      string                  `json:"id"`
	Session string                  `json:"session_id"`
	Dir     string                  `json:"cwd"`
	Git     struct{ Branch string } `json:"git"`

	Role      string `json:"role"`
	Content   Blocks `json:"content"`
	CallID    string `json:"call_id"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Input     string `json:"input"`
	Arguments string `json:"arguments"`
	Output    Blocks `json:"output"`
	Notes     struct {
		Items []struct {
			Provenance struct{ Type string }
		} `json:"content_item_metadata"`
	} `json:"internal_chat_message_metadata_passthrough"`
}

func parseCodex(t *Transcript, line []byte) ([]Record, error) {
	var r codexRecord
	if err := decodeRecord(line, &r); err != nil {
		return nil, err
	}
	switch r.Type {
	case "session_meta", "turn_context", "response_item":
	case "event_msg", "world_state", "token_usage_record", "compacted":
		return nil, nil
	default:
		return nil, ErrUnknownRecord
	}
	var p codexPayload
	if err := decodeRecord(r.Payload, &p); err != nil {
		return nil, err
	}
	t.setTime(r.Timestamp)
	t.SetDir(p.Dir)
	if r.Type == "response_item" {
		return parseCodexItem(&p)
	}
	// A fork repeats its parent's session_meta after its own.
	if r.Type == "session_meta" && t.Session == "" {
		t.Session, t.Branch = cmp.Or(p.Session, p.ID), p.Git.Branch
		if p.ID != t.Session {
			t.Agent = p.ID
		}
	}
	return nil, nil
}

func parseCodexItem(p *codexPayload) ([]Record, error) {
	switch p.Type {
	case "message":
		if p.Role != "user" && p.Role != "assistant" {
			return nil, nil
		}
		var own Blocks
		for i, b := range p.Content {
			injected := i < len(p.Notes.Items) && p.Notes.Items[i].Provenance.Type == "harness"
			if !injected && !strings.HasPrefix(b.Text, "# AGENTS.md instructions") {
				own = append(own, b)
			}
		}
		return []Record{said(p.ID, p.Role, own.Text())}, nil
	case "function_call", "custom_tool_call":
		return []Record{called(p.CallID, p.Namespace+p.Name, []byte(cmp.Or(p.Arguments, p.Input)))}, nil
	case "function_call_output", "custom_tool_call_output":
		output, failed := codexOutput(p.Output)
		return []Record{returned(p.CallID, output, failed)}, nil
	case "reasoning", "additional_tools", "web_search_call", "local_shell_call", "ghost_snapshot", "compaction":
		return nil, nil
	}
	return nil, ErrUnknownRecord
}

// codexOutput takes a command's output out of the report that wraps it.
func codexOutput(output Blocks) (text string, failed bool) {
	for i, b := range output {
		var run struct {
			Output   string
			ExitCode int `json:"exit_code"`
		}
		if _, rest, ok := strings.Cut(b.Text, "\nOutput:\n"); ok {
			output[i].Text = rest
		} else if decodeRecord([]byte(b.Text), &run) == nil && (run.Output != "" || b.Text == "{}") {
			output[i].Text, failed = run.Output, failed || run.ExitCode != 0
		}
	}
	return output.Text(), failed
}

func isCodexRecord(keys map[string]json.RawMessage) bool {
	return keys["payload"] != nil
}
