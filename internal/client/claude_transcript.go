package client

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A Claude Code transcript has one record a line, told apart by type. The
// conversation is in "user" and "assistant" records; a tool's result is a
// block in a user record. What hooks inject is an "attachment". A sub-agent's
// records carry the parent's sessionId and an agentId.
type claudeRecord struct {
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

	Operation string `json:"operation"`
	Reason    string `json:"reason"`
	Content   Blocks `json:"content"`

	AITitle     string `json:"aiTitle"`
	CustomTitle string `json:"customTitle"`
	Title       string `json:"title"`
	Summary     string `json:"summary"`
	Attachment  struct {
		Type   string `json:"type"`
		Prompt Blocks `json:"prompt"`
	} `json:"attachment"`
}

func parseClaude(t *Transcript, line []byte) ([]Record, error) {
	var r claudeRecord
	if err := decodeRecord(line, &r); err != nil {
		return nil, err
	}
	t.Session, t.Agent, t.Branch = cmp.Or(r.Session, t.Session), r.Agent, cmp.Or(r.Branch, t.Branch)
	t.SetDir(r.Dir)
	t.setTime(r.Timestamp)
	switch r.Type {
	case "user", "assistant":
		if r.Meta || r.Compacted {
			return nil, nil
		}
		return parseClaudeMessage(&r)
	case "ai-title", "custom-title", "summary":
		return []Record{{Kind: Titled, Text: cmp.Or(r.CustomTitle, r.AITitle, r.Title, r.Summary)}}, nil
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
	return nil, ErrUnknownRecord
}

func parseClaudeMessage(r *claudeRecord) ([]Record, error) {
	var message struct{ Content Blocks }
	if err := decodeRecord(r.Message, &message); err != nil {
		return nil, err
	}
	records := []Record{said(r.UUID, r.Type, message.Content.Text())}
	for _, b := range message.Content {
		switch b.Type {
		case "tool_use":
			records = append(records, called(b.ID, b.Name, b.Input))
		case "tool_result":
			var output Blocks
			if len(b.Content) > 0 && output.UnmarshalJSON(b.Content) == nil {
				records = append(records, returned(b.CallID, output.Text(), b.Failed))
			}
		}
	}
	return records, nil
}

func isClaudeRecord(keys map[string]json.RawMessage) bool {
	return keys["payload"] == nil && keys["projectHash"] == nil &&
		(keys["sessionId"] != nil || keys["message"] != nil || keys["leafUuid"] != nil || keys["messageId"] != nil)
}

// followQueue reads a record about the messages typed while the model works. One that waits for the next
// turn is dequeued and becomes a user record. If the turn takes it in, it is
// removed: then older clients have its text only in the enqueue record, and newer
// ones also in the remove record or in an attachment.
func followQueue(t *Transcript, r *claudeRecord) []Record {
	text := r.Content.Text()
	if r.Operation == "enqueue" {
		t.Queue = append(t.Queue[max(0, len(t.Queue)-maxQueued):], text)
		return nil
	}
	if text == "" && len(t.Queue) > 0 {
		text = t.Queue[0]
	}
	if at := slices.Index(t.Queue, text); at >= 0 {
		t.Queue = slices.Delete(t.Queue, at, at+1)
	}
	if r.Operation == "popAll" {
		t.Queue = nil // taken back for editing
	}
	if r.Operation != "remove" || r.Reason != "" && !strings.Contains(r.Reason, "absorbed") {
		return nil
	}
	return midTurn(t, r, text)
}

// maxQueued is more messages than a person types in one turn.
const maxQueued = 16

// midTurn gives a message that was typed in mid-turn, unless a record of another type just did.
func midTurn(t *Transcript, r *claudeRecord, text string) []Record {
	digest := Digest(text)
	fromOtherType := func(seen string) bool { return strings.HasPrefix(seen, digest) && seen != digest+r.Type }
	if at := slices.IndexFunc(t.MidTurn, fromOtherType); at >= 0 {
		t.MidTurn = slices.Delete(slices.Clone(t.MidTurn), at, at+1)
		return nil
	}
	t.MidTurn = append(t.MidTurn[max(0, len(t.MidTurn)-maxQueued):], digest+r.Type)
	return []Record{said(r.UUID, "user", text)}
}
