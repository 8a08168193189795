package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"gitmem/internal/fsutil"
)

// Transcripts says where a client keeps its conversations, as JSON Lines, and
// how to read them. It is zero for a client whose conversations cannot be read.
type Transcripts struct {
	Folders []string // under the client's home
	// Database returns the SQLite file of a client that keeps no such files, and
	// is nil for the others. Query selects from it the rows changed since a time,
	// each as its time of change and one line for Parse.
	Database func() string
	Query    string
	// Recognise reports whether a record with these keys is this client's.
	Recognise func(keys map[string]json.RawMessage) bool
	// Parse reads one line. It returns ErrUnknownRecord for a kind of record that
	// it does not know, and another error for a damaged one.
	Parse func(t *Transcript, line []byte) ([]Record, error)
	// Project returns the working folder that the client noted beside a
	// transcript, or "". It may be nil.
	Project func(path string) string
}

// peekBytes is how much of a transcript a hook looks at: a few records.
const peekBytes = 32 << 10

// tail returns the end of a transcript, or nil.
func tail(path string) []byte {
	data, _ := fsutil.ReadTail(path, peekBytes)
	return data
}

// ErrUnknownRecord is for a record that a newer client may have added.
var ErrUnknownRecord = errors.New("unknown record")

// decodeRecord is [json.Unmarshal] for the long records of a transcript, at several times its speed.
func decodeRecord(data []byte, v any) error {
	// The fast decoder sets no limit on nesting, and would overflow the stack. The standard one stops at this depth.
	const maxDepth = 10_000
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxDepth && !json.Valid(data) {
		return errors.New("the record is not JSON, or nests too deeply")
	}
	return fastjson.Unmarshal(data, v)
}

// HashedDir starts the name of a folder known only by the SHA-256 of its path.
const HashedDir = "sha256:"

// A Transcript is what the earlier lines of a file have told. It is stored so
// that reading can resume, and so it holds no text.
type Transcript struct {
	Session string    `json:"session,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	Start   string    `json:"start,omitempty"` // the first working directory
	Dir     string    `json:"dir,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Time    time.Time `json:"time"`

	Queue   []string `json:"-"`                  // typed in mid-turn, and not yet taken
	MidTurn []string `json:"mid_turn,omitempty"` // digests of the last that were
}

// A RecordKind is who speaks in a record.
type RecordKind string

// The kinds of record.
const (
	UserSaid      RecordKind = "user"
	AssistantSaid RecordKind = "assistant"
	ToolCalled    RecordKind = "call"
	ToolReturned  RecordKind = "result"
	Titled        RecordKind = "title"
)

// A Record is one message of a conversation as the client wrote it, with any
// secrets and injected text still in it.
type Record struct {
	Kind   RecordKind
	ID     string // the client's id for the message or the call, if any
	Text   string // for a call, its arguments
	Tool   string // of a call
	Failed bool   // of a result
}

// said returns the record of a message whose role is "user" or "assistant".
func said(id, role, text string) Record { return Record{Kind: RecordKind(role), ID: id, Text: text} }

// called returns the record of a tool call.
func called(id, tool string, input []byte) Record {
	return Record{Kind: ToolCalled, ID: id, Tool: tool, Text: string(input)}
}

// returned returns the record of a tool's result.
func returned(id, output string, failed bool) Record {
	return Record{Kind: ToolReturned, ID: id, Text: output, Failed: failed}
}

// setTime takes a record's time. Without one, the previous record's stays.
func (t *Transcript) setTime(stamp string) {
	if at, err := time.Parse(time.RFC3339, stamp); err == nil {
		t.Time = at
	}
}

// SetDir takes a record's working folder, if it has one.
func (t *Transcript) SetDir(dir string) {
	if dir == "" {
		return
	}
	t.Dir = dir
	if t.Start == "" {
		t.Start = dir
	}
}

// Blocks is message content, which clients write either as one
// string or as a list.
type Blocks []Block

// A Block has the fields of every kind of content block that is read.
type Block struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Thought bool   `json:"thought"`

	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	CallID  string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	Failed  bool            `json:"is_error"`
}

// UnmarshalJSON reads either form.
func (b *Blocks) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*b = Blocks{{Type: "text"}}
		return decodeRecord(data, &(*b)[0].Text)
	case '[':
		return decodeRecord(data, (*[]Block)(b))
	}
	return nil
}

// Text joins the text blocks, without the model's thoughts.
func (b Blocks) Text() string {
	var parts []string
	for _, each := range b {
		if each.Text != "" && !each.Thought {
			parts = append(parts, each.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// TranscriptFolders returns the folders and databases of transcripts that exist
// on this machine.
func TranscriptFolders() []string {
	var folders []string
	for _, c := range all {
		if find := c.Transcripts.Database; find != nil && filepath.IsAbs(find()) && fsutil.Exists(find()) {
			folders = append(folders, find())
		}
		for _, name := range c.Transcripts.Folders {
			if dir := filepath.Join(c.Home(), name); filepath.IsAbs(dir) && fsutil.Exists(dir) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}
