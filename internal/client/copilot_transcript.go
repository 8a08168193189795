package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const copilotSessions = "session-state"

// A Copilot transcript, SESSION/events.jsonl, has records {type, data, id,
// timestamp}. The first names the session. A sub-agent's records are in the
// same file, with an agentId. What hooks inject is not in a message's content.
type copilotRecord struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Agent     string `json:"agentId"`
	Timestamp string `json:"timestamp"`
	Data      struct {
		Session   string                       `json:"sessionId"`
		Context   struct{ Cwd, Branch string } `json:"context"`
		Content   string                       `json:"content"`
		Title     string                       `json:"title"`
		Call      string                       `json:"toolCallId"`
		Tool      string                       `json:"toolName"`
		Arguments json.RawMessage              `json:"arguments"`
		Success   bool                         `json:"success"`
		Result    struct{ Content string }     `json:"result"`
		Error     struct{ Message string }     `json:"error"`
	} `json:"data"`
}

func isCopilotRecord(keys map[string]json.RawMessage) bool {
	return keys["data"] != nil && keys["parentId"] != nil
}

func parseCopilot(t *Transcript, line []byte) ([]Record, error) {
	var r copilotRecord
	if err := unmarshal(line, &r); err != nil {
		return nil, err
	}
	t.Agent = r.Agent
	t.setTime(r.Timestamp)
	d := &r.Data
	switch r.Type {
	case "session.start", "session.resume":
		t.Session, t.Branch = cmp.Or(d.Session, t.Session), cmp.Or(d.Context.Branch, t.Branch)
		t.SetDir(d.Context.Cwd)
	case "session.title_changed":
		return []Record{{Kind: Titled, Text: d.Title}}, nil
	case "user.message", "assistant.message":
		return []Record{said(r.ID, strings.TrimSuffix(r.Type, ".message"), d.Content)}, nil
	case "tool.execution_start":
		return []Record{called(d.Call, d.Tool, d.Arguments)}, nil
	case "tool.execution_complete":
		output, failed := cutExitCode(cmp.Or(d.Result.Content, d.Error.Message))
		return []Record{returned(d.Call, output, failed || !d.Success)}, nil
	}
	family, _, _ := strings.Cut(r.Type, ".")
	if !among(family, "session assistant tool hook subagent system skill permission abort") {
		return nil, ErrUnknownRecord
	}
	return nil, nil
}

// copilotsLastAnswer returns the agent's last message, which a stop's payload lacks.
func copilotsLastAnswer(transcript string) string {
	for _, line := range slices.Backward(bytes.Split(tail(transcript), []byte("\n"))) {
		if r := Part[copilotRecord](line); r.Type == "assistant.message" && r.Agent == "" {
			return r.Data.Content
		}
	}
	return ""
}
