package client

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"gitmem/internal/shell"
)

// An EventKind is a moment in the agent's work. Its name appears in the usage counts.
type EventKind string

// The kinds of event.
const (
	UnknownEvent  EventKind = ""
	SessionStart  EventKind = "start"
	UserPrompt    EventKind = "prompt"
	BeforeTool    EventKind = "before-tool"
	AfterTool     EventKind = "after-tool"
	ModelTurn     EventKind = "model-turn" // the model is about to see all results so far
	SubagentStart EventKind = "subagent"
	Stop          EventKind = "stop"
	SessionEnd    EventKind = "end"
	DoctorProbe   EventKind = "doctor" // sent by gitmem doctor, not by a client
)

// A ToolKind is what a tool call does, whatever the client calls the tool.
type ToolKind int

// The kinds of tool.
const (
	OtherTool ToolKind = iota
	ReadTool
	EditTool
	ShellTool
	AgentTool
	MemoryTool // one of gitmem's own, over MCP
)

// An Event is a hook's payload in the same terms for every client.
type Event struct {
	Kind       EventKind
	Name       string // the client's own name for the event
	Session    string
	Agent      string // empty in the main conversation
	AgentType  string
	Cwd        string
	Transcript string
	Model      string

	// Consolidates is set if the agent is the client's own, which tidies its memory folder in the background.
	Consolidates bool
	// Deaf is set if context given in reply to this event would not reach the model.
	Deaf bool
	// DropsEarlyContext is set if context given before a tool call is lost.
	DropsEarlyContext bool

	// Idle is, at a fork, how long ago the conversation's last answer was. It is
	// negative if the client does not say.
	Idle       time.Duration
	Source     string // of a session start: startup, resume, clear, compact or fork
	Prompt     string
	StopActive bool   // a hook has already blocked this stop
	Answer     string // the agent's last message, at a stop
	// Unattended is set at a stop if a script, not a person, waits for the answer.
	Unattended bool
	// Interrupted is set on a tool call that the user cut short.
	Interrupted bool

	Tool      ToolKind
	ToolName  string         // the client's own
	MCPTool   string         // for an MCP tool, its name without the server's
	Call      string         // the client's id for the call, if any
	Input     string         // a digest of the call's arguments
	Arguments []byte         // their JSON
	Files     []string       // absolute
	Searched  []string       // more files, and globs, that a wide search reads
	Edits     []shell.Change // what an edit tool does to each of Files
	Whole     bool           // the edit replaces one whole file
	Text      string         // all that the edit puts in
	Command   string
	Failed    bool
	Output    string // what a failed call printed
	Commit    string // a commit that the client saw the command make
	Launch    Launch
	// Unforeseen is set for an MCP tool that may change files which the call does not name.
	Unforeseen bool

	// foreignRoot is the payload's cwd when that is not a path of this system.
	foreignRoot string
}

// A Launch is a request for a sub-agent.
type Launch struct{ Kind, Task, ChosenModel, ActualModel string }

// Target is a digest of the command, task or files of a call. Two different
// edits of one file have the same target.
func (e *Event) Target() string {
	return Digest(append([]string{e.Command, e.Launch.Task}, e.Files...)...)
}

// Digest returns a short key for a list of strings.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// setCwd takes the payload's working folder. If that is not a path of this
// system, the hook's own working folder stands for it.
func (e *Event) setCwd(dir string) {
	if filepath.IsAbs(dir) {
		e.Cwd = dir
		return
	}
	if hasDrive(dir) {
		e.foreignRoot = slashed(dir)
	}
	e.Cwd, _ = os.Getwd()
}

// abs makes a tool's path absolute, or returns "" if it names nothing here. A
// Windows path works on any system, as when the client runs outside the WSL or
// container that the hook runs in.
func (e *Event) abs(name string) string {
	name = slashed(name)
	if name == "" {
		return ""
	}
	if e.foreignRoot != "" || hasDrive(e.Cwd) {
		name = slashed(shell.WithDrive(name))
	}
	root := e.foreignRoot + "/"
	if e.foreignRoot != "" && len(name) > len(root) && strings.EqualFold(name[:len(root)], root) {
		name = name[len(root):]
	}
	name = filepath.FromSlash(name)
	switch {
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	case hasDrive(name):
		return ""
	}
	return filepath.Join(e.Cwd, name)
}

func slashed(name string) string {
	name = strings.ReplaceAll(strings.TrimPrefix(name, `\\?\`), `\`, "/")
	if hasDrive(name) {
		return path.Clean(name)
	}
	return name
}

func hasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// Refused is the calls of one model turn that were refused.
type Refused struct {
	First string    // the client's id for the first, if it gives ids
	At    time.Time // of the last
}

// turnsTail is how much of a transcript's end is read to tell one turn from the next.
const turnsTail = 8 << 20
