package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"gitmem/internal/client"
)

// A Claude Code transcript has one record a line, told apart by type. The
// conversation is in "user" and "assistant" records; a tool's result is a
// block in a user record. What hooks inject is an "attachment". A sub-agent's
// records carry the parent's sessionId and an agentId.
type record struct {
	Type      string          `json:"type"`
	UUID      string          `json:"uuid"`
	Session   string          `json:"sessionId"`
	Agent     string          `json:"agentId"`
	Dir       string          `json:"cwd"`
	Branch    string          `json:"gitBranch"`
	Timestamp string          `json:"timestamp"`
	Meta      bool            `json:"isMeta"`
	Compacted bool            `json:"isCompactSummary"`
	Message   json.RawMessage `json:"message"`

	Operation string        `json:"operation"`
	Reason    string        `json:"reason"`
	Content   client.Blocks `json:"content"`

	AITitle     string `json:"aiTitle"`
	CustomTitle string `json:"customTitle"`
	Title       string `json:"title"`
	Summary     string `json:"summary"`
	Attachment  struct {
		Type   string        `json:"type"`
		Prompt client.Blocks `json:"prompt"`
	} `json:"attachment"`
}

func parseLine(t *client.Transcript, line []byte) ([]client.Record, error) {
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		return nil, err
	}
	t.Session, t.Agent, t.Branch = cmp.Or(r.Session, t.Session), r.Agent, cmp.Or(r.Branch, t.Branch)
	t.SetDir(r.Dir)
	t.SetTime(r.Timestamp)
	switch r.Type {
	case "user", "assistant":
		if r.Meta || r.Compacted {
			return nil, nil
		}
		return parseMessage(&r)
	case "ai-title", "custom-title", "summary":
		return []client.Record{{Kind: client.Titled, Text: cmp.Or(r.CustomTitle, r.AITitle, r.Title, r.Summary)}}, nil
	case "attachment":
		if r.Attachment.Type == "queued_command" { // typed while the model worked
			return midTurn(t, &r, r.Attachment.Prompt.Text()), nil
		}
		return nil, nil
	case "queue-operation":
		return followQueue(t, &r), nil
	case "system", "progress", "last-prompt", "tools-used", "cost-state",
		"atis-latch", "file-history-snapshot", "permission-mode", "agent-name":
		return nil, nil
	}
	if strings.HasPrefix(r.Type, "api-request") {
		return nil, nil
	}
	return nil, client.ErrUnknownRecord
}

func parseMessage(r *record) ([]client.Record, error) {
	var message struct{ Content client.Blocks }
	if err := json.Unmarshal(r.Message, &message); err != nil {
		return nil, err
	}
	records := []client.Record{client.Said(r.UUID, r.Type, message.Content.Text())}
	for _, b := range message.Content {
		switch b.Type {
		case "tool_use":
			records = append(records, client.Called(b.ID, b.Name, b.Input))
		case "tool_result":
			var output client.Blocks
			if json.Unmarshal(b.Content, &output) == nil {
				records = append(records, client.Returned(b.CallID, output.Text(), b.Failed))
			}
		}
	}
	return records, nil
}

func recognise(keys map[string]json.RawMessage) bool {
	return keys["payload"] == nil && keys["projectHash"] == nil &&
		(keys["sessionId"] != nil || keys["message"] != nil || keys["leafUuid"] != nil || keys["messageId"] != nil)
}
