// Package client describes an agent client in terms that suit all of them.
//
// Each client has a folder here that fills in a [Client], and a line in package
// registry. Other packages ask what a client can do, never which one it is.
package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/textutil"
)

// A Client is all that differs between agent clients.
type Client struct {
	Name  string // as in --client NAME
	Title string // in prose
	// Home returns the folder of the user's own settings, or "" without a home.
	Home func() string

	// ProjectVariable names the folder that the session started in.
	ProjectVariable string
	// ShellVariable is set for the commands that the agent runs.
	ShellVariable string
	// SessionVariable, if any, gives those commands the session's id.
	SessionVariable string

	// MCPName is what the client calls itself to an MCP server.
	MCPName string
	// MCPSession reads the session's id from a call's _meta. It may be nil.
	MCPSession func(meta map[string]any) string

	// Decode turns a hook's payload into an event.
	Decode func(payload []byte) (*Event, error)
	// Encode returns the value whose JSON is the client's form of a reply.
	Encode func(*Event, Reply) any

	Instructions Instructions // the project's files that it loads by itself

	// Sent reports whether a payload is this client's. It is for a client that
	// also runs the entries written for others, and is nil for the rest.
	Sent func(payload []byte) bool

	// OwnsMemory is set if the client loads the core and writes lesson files itself.
	OwnsMemory bool
	// MemoryOff is set for one hook call, if such a client is not loading the core now.
	MemoryOff bool
	// PicksModels is set if the models named in the settings are this client's.
	PicksModels bool
	// DropsEarlyContext is set if context given before a tool call is lost.
	DropsEarlyContext bool
	// HidesServers is set if an MCP call does not name its server, which may then be gitmem's.
	HidesServers bool
	// CountsBytes is set if the client's cap on output is in bytes, not characters.
	CountsBytes bool
	// TurnMark appears in the transcript after each model turn, for a client that
	// has no event for that.
	TurnMark string
	// LogsLate is set if the mark of the turn before may reach the transcript only
	// after a hook has run. The mark then counts if it follows the hook's reply.
	LogsLate bool

	Setup       Setup
	Transcripts Transcripts
}

// HomeFolder returns the folder that variable names, or else the path under the
// user's home, or else "".
func HomeFolder(variable string, underHome ...string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, filepath.Join(underHome...))
}

// ReadPayload reads a hook's input, all of it: a call of any size must be judged.
func ReadPayload(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	// PowerShell puts a byte order mark before what it pipes, each time.
	return bytes.TrimSpace(bytes.TrimLeft(data, textutil.BOM)), nil
}

// Event decodes a payload. An empty one is an unknown event.
func (c *Client) Event(data []byte) (*Event, error) {
	if len(data) == 0 {
		return &Event{}, nil
	}
	e, err := c.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("the payload is not JSON: %w", err)
	}
	if e.Name == "GitmemDoctor" {
		e.Kind = DoctorProbe
	}
	if e.MCPTool != "" && e.Tool == OtherTool {
		e.readMCPCall(os.Getenv(c.ProjectVariable))
		if e.Tool == OtherTool && c.HidesServers {
			e.Tool = MemoryTool
		}
	}
	// Some clients send the reason of a blocked stop back as a prompt.
	if e.Kind == UserPrompt && strings.HasPrefix(strings.TrimSpace(e.Prompt), "<gitmem-") {
		e.Kind = UnknownEvent
	}
	return e, nil
}

// WriteReply writes the reply to an event, or nothing for silence.
func (c *Client) WriteReply(out io.Writer, e *Event, r Reply) error {
	if r == (Reply{}) {
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if e.Kind == DoctorProbe {
		return encoder.Encode(StandardOutput(e, r))
	}
	return encoder.Encode(c.Encode(e, r))
}

// Unmarshal is json.Unmarshal, except that it skips a field of the wrong type.
// A client's update that changes one field then leaves the others usable.
func Unmarshal(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	var wrongType *json.UnmarshalTypeError
	if errors.As(err, &wrongType) {
		return nil
	}
	return err
}

// HasKey reports whether a payload has a key at its top level.
func HasKey(payload []byte, key string) bool {
	// Most payloads do not hold the word at all, and need no parsing.
	return bytes.Contains(payload, []byte(`"`+key+`"`)) && Part[map[string]json.RawMessage](payload)[key] != nil
}

// Part reads what it can of a part of a payload whose shape depends on the tool.
func Part[T any](raw []byte) T {
	var v T
	_ = json.Unmarshal(raw, &v)
	return v
}
