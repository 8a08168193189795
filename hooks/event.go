package hooks

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

type eventKind string

// The kinds of event. Their names appear in the usage counts.
const (
	unknownEvent  eventKind = ""
	sessionStart  eventKind = "start"
	userPrompt    eventKind = "prompt"
	beforeTool    eventKind = "before-tool"
	afterTool     eventKind = "after-tool"
	modelTurn     eventKind = "model-turn" // the model is about to see all results so far
	subagentStart eventKind = "subagent"
	stop          eventKind = "stop"
	sessionEnd    eventKind = "end"
	doctorProbe   eventKind = "doctor"
)

type toolKind int

const (
	otherTool toolKind = iota
	readTool
	editTool
	shellTool
	agentTool
	memoryTool // one of gitmem's own, over MCP
)

// An event is a payload in terms that no client owns.
type event struct {
	kind       eventKind
	name       string // the client's own name for it
	session    string
	agent      string // empty in the main conversation
	agentType  string
	cwd        string
	transcript string
	model      string

	source     string // of a session start
	prompt     string
	stopActive bool // a hook has already blocked this stop
	answer     string

	tool    toolKind
	call    string   // the client's id for the call, if any
	input   string   // a digest of the call's arguments
	files   []string // absolute
	whole   bool     // the edit replaces the whole file
	text    string   // what the edit puts in
	command string
	failed  bool
	output  string
	commit  string // one that the client saw the command make
	launch  launch

	// foreignRoot is the payload's cwd when that is not a path of this system.
	foreignRoot string
}

// A launch is a request for a sub-agent.
type launch struct{ kind, task, chosenModel, actualModel string }

// A reply is what to tell the client. The zero reply is silence.
type reply struct {
	context string // for the model
	refusal string // the call must not run, for this reason
	block   string // the turn must go on, for this reason
	user    string // for the person
}

// payload has the fields of all three clients, which mostly agree.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Agent      string `json:"agent_id"`
	AgentType  string `json:"agent_type"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Model      string `json:"model"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	StopActive  bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Response    string `json:"prompt_response"`

	Tool        string          `json:"tool_name"`
	Call        string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Result      json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
}

func readEvent(c *client, in io.Reader) (*event, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxPayload))
	if err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	// PowerShell puts a byte order mark before what it pipes.
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return &event{}, nil
	}
	var p payload
	// A field that has changed its type must not cost the others.
	var wrongType *json.UnmarshalTypeError
	if err := json.Unmarshal(data, &p); err != nil && !errors.As(err, &wrongType) {
		return nil, fmt.Errorf("the payload is not JSON: %w", err)
	}
	e := &event{
		kind: c.kindOf(p.Event), name: p.Event, session: p.Session, agent: p.Agent, agentType: p.AgentType,
		transcript: p.Transcript, model: p.Model, source: p.Source, prompt: p.Prompt, stopActive: p.StopActive,
		answer: cmp.Or(p.LastMessage, p.Response), call: p.Call, input: digest(p.Tool, string(p.Input)),
	}
	if p.Event == "GitmemDoctor" {
		e.kind = doctorProbe
	}
	e.cwd = p.Cwd
	if !filepath.IsAbs(e.cwd) {
		if hasDrive(e.cwd) {
			e.foreignRoot = slashed(e.cwd)
		}
		e.cwd, _ = os.Getwd()
	}
	if e.kind == beforeTool || e.kind == afterTool {
		c.decodeTool(&p, e)
	}
	return e, nil
}

// decode reads what it can of a part of a payload whose shape depends on the tool.
func decode[T any](raw json.RawMessage) (v T) {
	_ = json.Unmarshal(raw, &v)
	return v
}

// addFile makes a tool's path absolute. A Windows path works on any system, as
// when the client runs outside the WSL or container that the hook runs in.
func (e *event) addFile(name string) {
	name = slashed(name)
	if name == "" {
		return
	}
	if root := e.foreignRoot + "/"; e.foreignRoot != "" && len(name) > len(root) && strings.EqualFold(name[:len(root)], root) {
		name = name[len(root):]
	}
	name = filepath.FromSlash(name)
	if !filepath.IsAbs(name) {
		if hasDrive(name) {
			return
		}
		name = filepath.Join(e.cwd, name)
	}
	e.files = append(e.files, filepath.Clean(name))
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

// target is a digest of what a call aims at, whatever it would do there.
func (e *event) target() string {
	return digest(append([]string{e.command, e.launch.task}, e.files...)...)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
