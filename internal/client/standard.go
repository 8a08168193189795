package client

import (
	"cmp"
	"encoding/json"
	"time"
)

// A Payload is a hook's input in the format that Claude Code began and most
// clients follow.
type Payload struct {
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
	Response    string   `json:"prompt_response"`

	Tool        string          `json:"tool_name"`
	Call        string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Result      json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
}

// StandardDecoder returns a [Client.Decode] for a client that sends a [Payload].
// finish adds what only that client can tell.
func StandardDecoder(kindOf func(eventName string) EventKind, finish func(*Payload, *Event)) func([]byte) (*Event, error) {
	return func(data []byte) (*Event, error) {
		var p Payload
		if err := Unmarshal(data, &p); err != nil {
			return nil, err
		}
		e := p.ToEvent(kindOf(p.Event))
		finish(&p, e)
		return e, nil
	}
}

// ToEvent returns what every client that sends a Payload means by it.
func (p *Payload) ToEvent(kind EventKind) *Event {
	e := &Event{
		Kind: kind, Name: p.Event, Session: p.Session, Agent: p.Agent, AgentType: p.AgentType,
		Transcript: p.Transcript, Model: p.Model, Source: p.Source, Idle: -1, Prompt: p.Prompt,
		StopActive: p.StopActive, Answer: cmp.Or(p.LastMessage, p.Response), Interrupted: p.Interrupted,
		ToolName: p.Tool, Call: p.Call, Input: Digest(p.Tool, string(p.Input)), Arguments: p.Input,
	}
	if p.Idle != nil {
		e.Idle = time.Duration(*p.Idle * float64(time.Second))
	}
	if p.Source == "new" {
		e.Source = "startup"
	}
	e.SetCwd(p.Cwd)
	return e
}

// AfterCompaction makes e the start of a compacted conversation, for a client
// that only announces a compaction. What gitmem has to say then must wait.
func (e *Event) AfterCompaction() { e.Kind, e.Source, e.Deaf = SessionStart, "compact", true }

// StandardKind reads Claude Code's names for events.
func StandardKind(name string) EventKind {
	switch name {
	case "SessionStart":
		return SessionStart
	case "UserPromptSubmit":
		return UserPrompt
	case "PreToolUse":
		return BeforeTool
	case "PostToolUse", "PostToolUseFailure":
		return AfterTool
	case "PostToolBatch":
		return ModelTurn
	case "SubagentStart":
		return SubagentStart
	case "Stop":
		return Stop
	case "SessionEnd":
		return SessionEnd
	}
	return UnknownEvent
}

// Output is a reply in Claude Code's format. Add no key to it: Codex discards a
// reply that has one it does not know.
type Output struct {
	Decision      string          `json:"decision,omitempty"`
	Reason        string          `json:"reason,omitempty"`
	SystemMessage string          `json:"systemMessage,omitempty"`
	Specific      *SpecificOutput `json:"hookSpecificOutput,omitempty"`
}

// SpecificOutput is the part of an [Output] that depends on the event.
type SpecificOutput struct {
	Event            string `json:"hookEventName"`
	Context          string `json:"additionalContext,omitempty"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
}

// StandardOutput is a [Client.Encode] that returns an [Output].
func StandardOutput(e *Event, r Reply) any {
	out := Output{SystemMessage: r.User}
	switch {
	case r.Block != "":
		out.Decision, out.Reason = "block", r.Block
	case r.Refusal != "":
		out.Specific = &SpecificOutput{Event: e.Name, Permission: "deny", PermissionReason: r.Refusal}
	case r.Context != "":
		out.Specific = &SpecificOutput{Event: e.Name, Context: r.Context}
	}
	return out
}
