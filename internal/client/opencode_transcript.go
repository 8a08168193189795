package client

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"time"
)

func openCodeDatabase() string {
	return filepath.Join(HomeFolder("XDG_DATA_HOME", ".local", "share"), "opencode", "opencode.db")
}

// openCodeQuery joins OpenCode's tables of sessions, messages and their parts. A
// part is changed in place while the model writes it or its tool runs.
const openCodeQuery = `
SELECT p.time_updated, json_object(
	'partID', p.id, 'created', p.time_created, 'part', json(p.data),
	'role', m.data ->> 'role', 'compacted', m.data -> 'summary' = 'true',
	'session', s.id, 'parent', s.parent_id, 'directory', s.directory, 'title', s.title)
FROM part p JOIN message m ON m.id = p.message_id JOIN session s ON s.id = p.session_id
WHERE p.time_updated >= ? AND json_valid(p.data) AND json_valid(m.data) AND p.data ->> 'type' IN ('text', 'tool')
ORDER BY p.session_id, p.time_created, p.id`

type openCodeRow struct {
	PartID, Role, Session, Parent, Directory, Title string
	Created                                         int64
	Compacted                                       int // 1 for the summary of a compaction
	Part                                            struct {
		Type, Text, Tool, CallID string
		Synthetic                bool // added by OpenCode or a plugin
		State                    struct {
			Status, Output, Error string
			Input                 json.RawMessage
			Metadata              struct{ Exit int }
		}
	}
}

func isOpenCodeRecord(keys map[string]json.RawMessage) bool { return keys["partID"] != nil }

func parseOpenCode(t *Transcript, line []byte) ([]Record, error) {
	var r openCodeRow
	if err := unmarshal(line, &r); err != nil {
		return nil, err
	}
	*t = Transcript{Session: r.Session, Start: r.Directory, Dir: r.Directory, Time: time.UnixMilli(r.Created)}
	if r.Parent != "" {
		t.Session, t.Agent = r.Parent, r.Session
	}
	part, state := &r.Part, &r.Part.State
	switch {
	case part.Type == "tool":
		failed := state.Status == "error" || state.Metadata.Exit != 0
		result := returned(part.CallID, state.Output+state.Error, failed)
		return []Record{called(part.CallID, part.Tool, state.Input), result}, nil
	case part.Synthetic || r.Compacted != 0 || r.Role != "user" && r.Role != "assistant":
		return nil, nil
	}
	records := []Record{said(r.PartID, r.Role, part.Text)}
	if r.Parent == "" && !strings.HasPrefix(r.Title, "New session - ") {
		records = append(records, Record{Kind: Titled, Text: r.Title})
	}
	return records, nil
}
