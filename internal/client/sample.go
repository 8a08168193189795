package client

import (
	"bytes"
	"encoding/json"
	"errors"

	"gitmem/internal/fsutil"
)

// A Sample makes up the events that Claude Code would send from a folder before its tool calls.
// They are read as its real payloads are, so that a person can try what a hook would answer.
type Sample struct{ Dir string }

// Client returns the client whose events the sample makes up.
func (Sample) Client() *Client { return &claude }

// Call returns the event for any tool. Its arguments are a JSON object.
func (s Sample) Call(tool string, arguments []byte) (*Event, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(arguments, &object) != nil {
		return nil, errors.New(`a tool's arguments are a JSON object, such as {"query": "select 1"}`)
	}
	return claude.event(&payload{Event: "PreToolUse", Cwd: s.Dir, Tool: tool, Input: arguments}), nil
}

// Read returns the event for reading a file.
func (s Sample) Read(file string) (*Event, error) {
	return s.callWith("Read", map[string]string{"file_path": file})
}

// Edit returns the event for replacing a text in a file, or for writing a file that does not exist yet.
func (s Sample) Edit(file, removed, added string) (*Event, error) {
	if !fsutil.Exists(file) {
		return s.callWith("Write", map[string]string{"file_path": file, "content": added})
	}
	return s.callWith("Edit", map[string]string{"file_path": file, "old_string": removed, "new_string": added})
}

// Run returns the event for a shell command.
func (s Sample) Run(command string) (*Event, error) {
	return s.callWith("Bash", map[string]string{"command": command})
}

func (s Sample) callWith(tool string, arguments map[string]string) (*Event, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // or a trigger on the arguments would not find a "<"
	if err := encoder.Encode(arguments); err != nil {
		return nil, err
	}
	return s.Call(tool, data.Bytes())
}
