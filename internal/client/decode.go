package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/textutil"
)

// A hookEvent is a row of a client's table of events: what one means, and how
// gitmem is registered for it.
type hookEvent struct {
	name string
	kind EventKind

	failed bool // the tool call has failed
	// compacts is set if the event announces a compaction and no start follows.
	// It then counts as the start of the compacted conversation.
	compacts bool

	// only limits the hook to the tools that do one of these things, which spares
	// the client a process for each use of the others. Zero is for every tool.
	only action
	// condition limits it further, to the calls that fit this permission rule of Claude Code's.
	condition string
	// unwanted is set for an event that gitmem is not registered for, and that older entries still bring.
	unwanted bool
}

// A payload is a hook's input. Its own fields are those that Claude Code began
// and most clients follow.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Agent      string `json:"agent_id"`
	AgentType  string `json:"agent_type"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Model      string `json:"model"`

	Source      string   `json:"source"`
	Idle        *float64 `json:"seconds_since_last_response"`
	Prompt      string   `json:"prompt"`
	StopActive  bool     `json:"stop_hook_active"`
	LastMessage string   `json:"last_assistant_message"`

	Tool        string          `json:"tool_name"`
	Call        string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Result      json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`

	// These are read in the same pass, since a payload can be large and who sent it is not known yet.
	geminiFields
	copilotFields
	openCodeFields
	cursorFields
	vsCodeFields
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

// Decode reads a payload that came through c's entries. The sender is c, or
// another client that runs those entries too. An empty payload is an unknown event.
func (c *Client) Decode(data []byte) (sender *Client, e *Event, err error) {
	var p payload
	if err := unmarshal(data, &p); err != nil && len(data) > 0 {
		return nil, nil, fmt.Errorf("the payload is not JSON: %w", err)
	}
	sender = c.senderOf(&p)
	return sender, sender.event(&p), nil
}

func (c *Client) senderOf(p *payload) *Client {
	if !c.Host().Setup.Borrowed {
		return c
	}
	// VS Code must be asked before Copilot CLI, whose signs its payloads can have too.
	for _, other := range slices.Backward(all) {
		if other.sent != nil && other.sent(p) {
			return other
		}
	}
	return c
}

func (c *Client) event(p *payload) *Event {
	if c.normalize != nil {
		c.normalize(p)
	}
	row := c.eventNamed(p.Event)
	e := &Event{
		Kind: row.kind, Name: p.Event, Failed: row.failed,
		Session: p.Session, Agent: p.Agent, AgentType: p.AgentType, Transcript: p.Transcript, Model: p.Model,
		Source: p.Source, Idle: -1, Prompt: p.Prompt, StopActive: p.StopActive, Answer: p.LastMessage,
		Interrupted: p.Interrupted, DropsEarlyContext: c.dropsEarlyContext,
		ToolName: p.Tool, Call: p.Call, Input: Digest(p.Tool, string(p.Input)), Arguments: p.Input,
	}
	e.setCwd(p.Cwd)
	if p.Idle != nil {
		e.Idle = time.Duration(*p.Idle * float64(time.Second))
	}
	switch {
	case row.compacts:
		e.Kind, e.Source, e.Deaf = SessionStart, "compact", true
	case e.Kind == SessionStart && cmp.Or(p.Source, "new") == "new":
		e.Source = "startup"
	case e.Kind == BeforeTool || e.Kind == AfterTool:
		c.readToolCall(e)
		if !p.Interrupted {
			e.Output = p.Error
		}
	case e.Kind == Stop || e.Kind == SessionEnd:
		e.Unattended = c.unattended != nil && c.unattended(p)
	}
	if c.finish != nil {
		c.finish(p, e)
	}
	// Some clients send the reason of a blocked stop back as a prompt.
	if e.Kind == UserPrompt && strings.HasPrefix(strings.TrimSpace(e.Prompt), "<gitmem-") {
		e.Kind = UnknownEvent
	}
	return e
}

func (c *Client) eventNamed(name string) hookEvent {
	if i := slices.IndexFunc(c.events, func(row hookEvent) bool { return row.name == name }); i >= 0 {
		return c.events[i]
	}
	if name == probeEvent {
		return hookEvent{kind: DoctorProbe}
	}
	return hookEvent{}
}

const probeEvent = "GitmemDoctor"

// ProbePayload returns the payload with which doctor tests a hook in dir. Every
// client's hook answers it in Claude Code's format.
func ProbePayload(dir string) string {
	return `{"hook_event_name":"` + probeEvent + `","session_id":"doctor","cwd":` + quoted(dir) + `}`
}

// runsHeadless reports whether the program that runs this hook was given -p or
// --prompt, or piped input. It is for clients that do not tell a hook so.
func runsHeadless(program string) bool {
	const shellsBetween = 4
	is := func(path, name string) bool { return strings.HasPrefix(filepath.Base(path), name) }
	isOperand := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	pid := os.Getppid()
	for range shellsBetween {
		args, parent := process(pid)
		// The program is the first argument, or the script that node runs.
		script := 1 + slices.IndexFunc(args[min(1, len(args)):], isOperand)
		if len(args) > 0 && (is(args[0], program) || is(args[0], "node") && is(args[script], program)) {
			return readsPipe(pid) || slices.ContainsFunc(args, func(arg string) bool {
				return arg == "-p" || arg == "--prompt" || strings.HasPrefix(arg, "--prompt=")
			})
		}
		pid = parent
	}
	return false
}

// unmarshal is json.Unmarshal, except that it skips a field of the wrong type.
// A client's update that changes one field then leaves the others usable.
func unmarshal(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return nil
	}
	return err
}

// Part reads what it can of JSON whose shape is not certain.
func Part[T any](raw []byte) T {
	var v T
	_ = json.Unmarshal(raw, &v)
	return v
}
