package client

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/glob"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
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

	// Deaf is set if context given in reply to this event would not reach the model.
	Deaf bool

	// Idle is, at a fork, how long ago the conversation's last answer was. It is
	// negative if the client does not say.
	Idle       time.Duration
	Source     string // of a session start: startup, resume, clear, compact or fork
	Prompt     string
	StopActive bool   // a hook has already blocked this stop
	Answer     string // the agent's last message, at a stop
	// Unattended is set at a stop if a script, not a person, waits for the answer.
	Unattended bool
	// Interrupted is set on a tool call that the user cut short, and on the prompt
	// that follows an interrupted turn.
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

// A Reply is what to tell the client. The zero Reply is silence. It has no way
// to allow a call, which would skip the user's permission prompt.
type Reply struct {
	Context string // for the model
	Refusal string // the call must not run, for this reason
	Block   string // the turn must go on, for this reason
	User    string // for the person
}

// SetCwd takes the payload's working folder. If that is not a path of this
// system, the hook's own working folder stands for it.
func (e *Event) SetCwd(dir string) {
	if filepath.IsAbs(dir) {
		e.Cwd = dir
		return
	}
	if hasDrive(dir) {
		e.foreignRoot = slashed(dir)
	}
	e.Cwd, _ = os.Getwd()
}

// Abs makes a tool's path absolute, or returns "" if it names nothing here. A
// Windows path works on any system, as when the client runs outside the WSL or
// container that the hook runs in.
func (e *Event) Abs(name string) string {
	name = slashed(name)
	if name == "" {
		return ""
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

// AddFile records a file that the tool names.
func (e *Event) AddFile(name string) {
	if file := e.Abs(name); file != "" {
		e.Files = append(e.Files, file)
	}
}

// AddEdits records what an edit tool does. The paths are as the tool gave them.
func (e *Event) AddEdits(edits ...shell.Change) {
	e.Tool = EditTool
	var texts []string
	for _, edit := range edits {
		edit.Path = e.Abs(edit.Path)
		if edit.Path == "" {
			continue
		}
		e.Edits = append(e.Edits, edit)
		texts = append(texts, edit.Added)
		e.Files = append(e.Files, edit.Path)
	}
	e.Files = textutil.Unique(e.Files)
	e.Text = strings.Join(texts, "\n")
	e.Whole = len(e.Edits) == 1 && e.Edits[0].Op == shell.Replace
}

// Written is the edit that gives a file this content.
func Written(file, content string) shell.Change {
	return shell.Change{Path: file, Op: shell.Replace, Added: content}
}

// Replaced is the edit that puts one text in place of another. Tools create a
// file when they are given no text to replace.
func Replaced(file, old, replacement string) shell.Change {
	op := shell.Alter
	if old == "" {
		op = shell.Write
	}
	return shell.Change{Path: file, Op: op, Removed: old, Added: replacement}
}

// maxSearched keeps a wide search from counting as a read of everything, except for a denial.
const maxSearched = 8

// AddSearch records what a tool that searches files for text reads: the file or
// folder that it names, and the files directly in there that a narrow glob picks.
func (e *Event) AddSearch(target, pattern string) {
	e.Tool = ReadTool
	e.AddFile(target)
	if pattern == "" {
		return
	}
	dir := cmp.Or(e.Abs(target), e.Cwd)
	matches, _ := doublestar.Glob(os.DirFS(dir), strings.ReplaceAll(pattern, "**", "*"))
	if deep, ok := strings.CutPrefix(pattern, "**/"); ok {
		top, _ := doublestar.Glob(os.DirFS(dir), strings.ReplaceAll(deep, "**", "*"))
		matches = append(matches, top...)
	}
	for _, name := range matches {
		if file := filepath.Join(dir, name); len(matches) <= maxSearched {
			e.AddFile(file)
		} else {
			e.Searched = append(e.Searched, file)
		}
	}
	// For files at any depth, a denial goes by the names in the glob itself, as ".env" in "**/.env*".
	alternatives, _ := glob.Expand(pattern)
	for _, pattern := range alternatives {
		if strings.Trim(path.Base(pattern), "*.") != "" && pattern[0] != '!' {
			file := filepath.Join(dir, pattern)
			e.Searched = append(e.Searched, file, strings.TrimRight(file, "*"))
		}
	}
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
