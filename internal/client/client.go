// Package client describes the agent clients in terms that suit all of them.
//
// A client is a file here that fills in a [Client], mostly with tables: its
// events, its tools and their arguments, the shape of its replies, and its
// settings files. Other packages ask what a client can do, never which one it is.
//
// A hook calls [Client.Decode] and [Client.WriteReply]. Package setup reads
// [Client.Setup] for init, uninstall and doctor.
package client

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// all is every client. The first is the default.
//
// A client is a constant: its tables hold no maps and call no functions, so the
// compiler builds them and a hook pays nothing for them at its start.
var all = []*Client{&claude, &codex, &gemini, &copilot, &openCode, &cursor, &vsCode}

// A Client is all that differs between agent clients.
type Client struct {
	Name  string // as in --client NAME
	Title string // in prose
	home  folder // of the user's own settings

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

	// OwnsMemory is set if the client loads the core and writes lesson files itself.
	OwnsMemory bool
	// AgentsWithCore are the types of sub-agent that it gives the core too.
	AgentsWithCore []string
	// PicksModels is set if the models named in the settings are this client's.
	PicksModels bool
	// dropsEarlyContext is the usual [Event.DropsEarlyContext].
	dropsEarlyContext bool
	// CountsBytes is set if the client's cap on output is in bytes, not characters.
	CountsBytes bool
	// TurnMark appears in the transcript after each model turn, for a client that
	// has no event for that.
	TurnMark string
	// LogsLate is set if the mark of the turn before may reach the transcript only
	// after a hook has run. The mark then counts if it follows the hook's reply.
	LogsLate bool
	// SameTurn reports whether the model made an event's call in one turn with earlier ones,
	// if the transcript tells. It may wait a moment for that to be written, and may be nil.
	SameTurn func(ctx context.Context, e *Event, earlier Refused) (same, known bool)

	events  []hookEvent
	tools   []tool
	replies replyShapes

	// What a table cannot say. Each of these may be nil.

	// sent reports whether a payload is this client's, if it also runs others' entries.
	sent func(*payload) bool
	// normalize moves what the client spells in its own way to the standard fields.
	normalize func(*payload)
	// finish adds to an event what only this client can tell, such as how a call ended.
	finish func(*payload, *Event)
	// unattended reports, at a stop, whether a script waits for the answer.
	unattended func(*payload) bool

	Setup        Setup
	Instructions Instructions // the project's files that it loads by itself
	Transcripts  Transcripts
}

// Home returns the folder of the user's own settings, or "" if there is none.
func (c *Client) Home() string { return c.home.path() }

// A folder is a place under the user's home, which a variable may move.
type folder struct {
	variable  string
	otherwise string // what the variable stands for, from the user's home
	below     string // the rest of the path
}

func (f folder) path() string {
	base := HomeFolder(f.variable, f.otherwise)
	if base == "" || f == (folder{}) {
		return ""
	}
	return filepath.Join(base, f.below)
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

// All returns every client. The first is the default.
func All() []*Client { return slices.Clone(all) }

// Names returns the name of every client.
func Names() []string {
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

// Named returns the client of that name, or the default one for "".
func Named(name string) (*Client, error) {
	for _, c := range all {
		if c.Name == name || name == "" {
			return c, nil
		}
	}
	names := Names()
	last := len(names) - 1
	return nil, fmt.Errorf("unknown client %q; it is %s or %s", name, strings.Join(names[:last], ", "), names[last])
}

// Running names the client whose agent started this process, and its session
// if the client tells that. Both are "" in a person's own shell.
func Running() (name, session string) {
	for _, c := range all {
		if os.Getenv(c.ShellVariable) != "" {
			return c.Name, os.Getenv(c.SessionVariable)
		}
	}
	return "", ""
}

// ProjectDir returns the folder in which the client that started this process
// began its session, or "".
func ProjectDir() string {
	for _, c := range all {
		if dir := os.Getenv(c.ProjectVariable); dir != "" {
			return dir
		}
	}
	return ""
}

// among reports whether a list of words, separated by spaces, has this one.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
