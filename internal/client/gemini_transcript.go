package client

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
)

// A Gemini transcript opens with a header that names the session, and the
// project by a hash. Then come "user" and "gemini" records, where a repeated
// id replaces the earlier record, and "$set" patches, which may hold messages.
// A tool's result is on the call and again in the next user record.
type geminiRecord struct {
	Session     string `json:"sessionId"`
	ProjectHash string `json:"projectHash"`
	StartTime   string `json:"startTime"`

	Set *struct {
		Messages []geminiRecord
		Summary  string
	} `json:"$set"`
	Rewind json.RawMessage `json:"$rewindTo"`

	ID        string `json:"id"`
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Content   Blocks `json:"content"`
	ToolCalls []struct {
		ID, Name, Status string
		Args             json.RawMessage
		Result           []struct {
			FunctionResponse struct {
				Response struct{ Output, Error Blocks }
			}
		}
	} `json:"toolCalls"`
}

func parseGemini(t *Transcript, line []byte) ([]Record, error) {
	var r geminiRecord
	if err := decodeRecord(line, &r); err != nil {
		return nil, err
	}
	switch {
	case r.Set != nil:
		var records []Record
		for i := range r.Set.Messages {
			more, _ := parseGeminiMessage(t, &r.Set.Messages[i]) // an unknown one does not spoil the others
			records = append(records, more...)
		}
		if r.Set.Summary != "" {
			records = append(records, Record{Kind: Titled, Text: r.Set.Summary})
		}
		return records, nil
	case r.Session != "":
		t.Session = r.Session
		t.setTime(r.StartTime)
		t.SetDir(cmp.Or(t.Dir, HashedDir+r.ProjectHash))
		return nil, nil
	case r.Rewind != nil:
		return nil, nil
	}
	return parseGeminiMessage(t, &r)
}

func parseGeminiMessage(t *Transcript, r *geminiRecord) ([]Record, error) {
	t.setTime(r.Timestamp)
	switch r.Type {
	case "user":
		return []Record{said(r.ID, "user", r.Content.Text())}, nil
	case "gemini":
		records := []Record{said(r.ID, "assistant", r.Content.Text())}
		for _, call := range r.ToolCalls {
			records = append(records, called(call.ID, call.Name, call.Args))
			var output Blocks
			for _, result := range call.Result {
				response := result.FunctionResponse.Response
				output = append(append(output, response.Output...), response.Error...)
			}
			text := strings.NewReplacer("<untrusted_context>", "", "</untrusted_context>", "").Replace(output.Text())
			records = append(records, returned(call.ID, text, call.Status == "error"))
		}
		return records, nil
	case "info", "warning", "error":
		return nil, nil
	}
	return nil, ErrUnknownRecord
}

// geminiProject returns the project that Gemini noted beside the "chats"
// folder holding a transcript, or "".
func geminiProject(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "chats" {
			root, _ := fsutil.ReadTracked(filepath.Join(filepath.Dir(dir), ".project_root"))
			return strings.TrimSpace(string(root))
		}
	}
	return ""
}

func isGeminiRecord(keys map[string]json.RawMessage) bool {
	return keys["projectHash"] != nil || keys["$set"] != nil || keys["id"] != nil && keys["content"] != nil
}
