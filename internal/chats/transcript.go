package chats

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/textutil"
)

// The roles of a message. RoleTool covers both a call and its result.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

const (
	maxLine     = 8 << 20 // a longer line is skipped
	maxResult   = 500     // longer tool output is a file or a log, not conversation
	maxToolText = 1000    // calls and failures are cut to this many bytes
	maxOwnCalls = 32      // more than a model makes at once
)

// A transcript is what earlier lines of a file have told. It is stored with
// the file's cursor so that reading can resume, and so it holds no text.
type transcript struct {
	Client string `json:"client,omitempty"`
	client.Transcript
	OwnCalls []string `json:"own_calls,omitempty"` // recent calls to gitmem itself

	format *client.Transcripts // of Client, once looked up
}

// newTranscript returns the state before the first line of a file.
func newTranscript(path string, modified time.Time) transcript {
	var t transcript
	t.Time = modified
	for _, c := range client.All() {
		if c.Transcripts.Project != nil {
			t.SetDir(c.Transcripts.Project(path))
		}
	}
	return t
}

// An entry is one message of a record, or the session's title.
type entry struct {
	key   string // the client's id for it; empty if it has none
	role  string
	text  string
	title bool
}

// parse reads one line. It returns client.ErrUnknownRecord for a record of a
// kind it has never heard of, and another error for a damaged one.
func (t *transcript) parse(line []byte) ([]entry, error) {
	if t.format == nil {
		if err := t.findFormat(line); err != nil {
			return nil, err
		}
	}
	records, err := t.format.Parse(&t.Transcript, line)
	var entries []entry
	for _, r := range records {
		switch r.Kind {
		case client.Titled:
			entries = append(entries, entry{title: true, text: clean(r.Text)})
		case client.ToolCalled:
			entries = append(entries, t.called(r.ID, r.Tool, []byte(r.Text))...)
		case client.ToolReturned:
			entries = append(entries, t.returned(r.ID, r.Text, r.Failed)...)
		default:
			entries = append(entries, said(r.ID, string(r.Kind), r.Text)...)
		}
	}
	return entries, err
}

// findFormat takes the client that an earlier run found, or that the line shows.
func (t *transcript) findFormat(line []byte) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(line, &keys); err != nil {
		return err
	}
	for _, c := range client.All() {
		format := &c.Transcripts
		if format.Parse != nil && (t.Client == c.Name || t.Client == "" && format.Recognise(keys)) {
			t.Client, t.format = c.Name, format
			return nil
		}
	}
	return client.ErrUnknownRecord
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
	if strings.Contains(name, "gitmem") || gitmemCall().MatchString(subject) {
		t.OwnCalls = append(t.OwnCalls[max(0, len(t.OwnCalls)-maxOwnCalls+1):], id)
		return nil
	}
	subject = clean(subject)
	if subject == "" {
		return nil
	}
	return ofTool(id, "call", printable(name)+": "+subject)
}

// returned gives the entry for a tool's output, if that is short or a failure.
func (t *transcript) returned(id, output string, failed bool) []entry {
	isShort := len(output) <= maxResult || strings.Contains(output, "gitmem-") // it may be, without gitmem's notes
	if slices.Contains(t.OwnCalls, id) || !isShort && !failed {
		return nil
	}
	output = clean(output)
	if output == "" || len(output) > maxResult && !failed {
		return nil
	}
	return ofTool(id, "result", output)
}

// ofTool gives the entry for one part of a tool's use. The parts have one id, so each gets a key of its own.
func ofTool(id, part, text string) []entry {
	if id != "" {
		id += "/" + part
	}
	return []entry{{key: id, role: RoleTool, text: textutil.ShortenBytes(text, maxToolText)}}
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
	for _, raw := range [][]byte{
		args.Command, args.Cmd, args.File, args.Pattern, args.Query, args.URL, args.Path, args.Description,
	} {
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
