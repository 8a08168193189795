package chats

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/text/shorten"
)

// The roles of a message. RoleTool covers both a call and its result.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

const (
	maxLine      = 8 << 20 // a longer line is passed over without being held
	maxResult    = 500     // longer tool output is a file or a log, not conversation
	maxToolText  = 1000    // calls and failures are cut to this many bytes
	maxOwnCalls  = 32
	utf8BOM      = "\xef\xbb\xbf"
	clientClaude = "claude"
	clientCodex  = "codex"
	clientGemini = "gemini"
)

var errUnknownRecord = errors.New("unknown record")

// A transcript is what earlier lines of a file have told. It is stored with
// the file's cursor so that reading can resume, and so it holds no text.
type transcript struct {
	Client   string    `json:"client,omitempty"`
	Session  string    `json:"session,omitempty"`
	Agent    string    `json:"agent,omitempty"`
	Start    string    `json:"start,omitempty"` // the first working directory
	Dir      string    `json:"dir,omitempty"`
	Branch   string    `json:"branch,omitempty"`
	Time     time.Time `json:"time"`
	OwnCalls []string  `json:"own_calls,omitempty"` // recent calls to gitmem itself
}

// An entry is one message of a record, or the session's title.
type entry struct {
	key   string // the client's id for it; empty if it has none
	role  string
	text  string
	title bool
}

// parse reads one line. It returns errUnknownRecord for a record of a kind it
// has never heard of, and another error for a damaged one.
func (t *transcript) parse(line []byte) ([]entry, error) {
	if t.Client == "" {
		var keys map[string]json.RawMessage
		if err := json.Unmarshal(line, &keys); err != nil {
			return nil, err
		}
		switch {
		case keys["payload"] != nil:
			t.Client = clientCodex
		case keys["projectHash"] != nil, keys["$set"] != nil, keys["id"] != nil && keys["content"] != nil:
			t.Client = clientGemini
		case keys["sessionId"] != nil, keys["message"] != nil, keys["leafUuid"] != nil, keys["messageId"] != nil:
			t.Client = clientClaude
		}
	}
	switch t.Client {
	case clientClaude:
		return t.parseClaude(line)
	case clientCodex:
		return t.parseCodex(line)
	case clientGemini:
		return t.parseGemini(line)
	}
	return nil, errUnknownRecord
}

// setTime keeps the time of the record before when this one has none.
func (t *transcript) setTime(stamp string) {
	if at, err := time.Parse(time.RFC3339, stamp); err == nil {
		t.Time = at
	}
}

func (t *transcript) setDir(dir string) {
	if dir == "" {
		return
	}
	t.Dir = dir
	if t.Start == "" {
		t.Start = dir
	}
}

// blocks is message content, which all three clients write either as one
// string or as a list.
type blocks []block

// A block has the fields of every kind of content block that is read.
type block struct {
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

func (b *blocks) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	case '[':
		return json.Unmarshal(data, (*[]block)(b))
	}
	return nil
}

func (b blocks) text() string {
	var parts []string
	for _, each := range b {
		if each.Text != "" && !each.Thought {
			parts = append(parts, each.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// said gives the entry for what a person or the model wrote, if anything is
// left of it once injected text is gone.
func said(key, role, text string) []entry {
	text = clean(text)
	if text == "" {
		return nil
	}
	return []entry{{key: key, role: role, text: text}}
}

// called gives the entry for a tool call: its name and what it acted on.
// Calls to gitmem and their results are left out. They would echo every
// search into the index, and bring forgotten text back.
func (t *transcript) called(id, name string, input []byte) []entry {
	subject := subjectOf(input)
	if strings.Contains(name, "gitmem") || runsGitmem(subject) {
		t.OwnCalls = append(t.OwnCalls[max(0, len(t.OwnCalls)-maxOwnCalls+1):], id)
		return nil
	}
	subject = clean(subject)
	if subject == "" {
		return nil
	}
	return []entry{{key: subKey(id, "call"), role: RoleTool, text: shorten.Bytes(printable(name)+": "+subject, maxToolText)}}
}

// returned gives the entry for a tool's output, if that is short or a failure.
func (t *transcript) returned(id, output string, failed bool) []entry {
	if slices.Contains(t.OwnCalls, id) || len(output) > maxResult && !failed && !strings.Contains(output, "gitmem-") {
		return nil
	}
	output = clean(output)
	if output == "" || len(output) > maxResult && !failed {
		return nil
	}
	return []entry{{key: subKey(id, "result"), role: RoleTool, text: shorten.Bytes(output, maxToolText)}}
}

func subKey(id, part string) string {
	if id == "" {
		return ""
	}
	return id + "/" + part
}

// subjectOf picks the command, file or query out of a tool's arguments.
func subjectOf(input []byte) string {
	var args struct {
		Command, Cmd, Pattern, Query, URL, Path, Description json.RawMessage

		File json.RawMessage `json:"file_path"`
	}
	if json.Unmarshal(input, &args) != nil {
		return string(input) // a script or a patch
	}
	for _, raw := range [][]byte{args.Command, args.Cmd, args.File, args.Pattern, args.Query, args.URL, args.Path, args.Description} {
		var one string
		var argv []string
		if json.Unmarshal(raw, &one) == nil && one != "" {
			return one
		}
		if json.Unmarshal(raw, &argv) == nil && len(argv) > 0 {
			return strings.Join(argv, " ")
		}
	}
	return ""
}
