package session

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/fsutil"
)

// Delivery is what a session needs to get each reply to the model just once.
type Delivery struct {
	Answered []Answered `json:"answered,omitempty"` // the latest payloads
	Held     []Held     `json:"held,omitempty"`
	// LastAnswer is when the agent last ended a turn.
	LastAnswer time.Time `json:"last_answer,omitzero"`
}

// An Answered is a payload, and the entry in a client's settings that brought it.
type Answered struct {
	Digest string    `json:"digest"`
	Entry  string    `json:"entry"`
	At     time.Time `json:"at"`
}

// A Held is a reply that waits for an event at which the client takes context.
type Held struct {
	Agent     string          `json:"agent,omitempty"`
	Text      string          `json:"text"`
	Shows     map[string]bool `json:"shows,omitempty"` // to add to [Context.Shown]
	Injection                 // to record
}

// Forked returns the session that a fork was made from, or nil. No client names
// it, so it is the client's session whose last answer came at that time, or with
// a zero time its latest one.
func (d Dir) Forked(client, fork string, lastAnswer time.Time) *State {
	const maxRead = 200
	var parent *State
	nearest := 10 * time.Second
	files := d.stateFiles("sessions")
	for _, info := range files[:min(len(files), maxRead)] {
		s := fsutil.ReadState[State](d.path("sessions", info.Name()))
		if s.Client != client || s.ID == fork {
			continue
		}
		if lastAnswer.IsZero() {
			return &s
		}
		if gap := cmp.Or(s.Delivery.LastAnswer, s.Updated).Sub(lastAnswer).Abs(); gap < nearest {
			parent, nearest = &s, gap
		}
	}
	return parent
}

// callFile names a call of gitmem's MCP tools by its arguments, however their
// JSON is laid out.
func (d Dir) callFile(arguments []byte) string {
	fields := map[string]any{}
	_ = json.Unmarshal(arguments, &fields) // a call may have none
	canonical, _ := json.Marshal(fields)
	return d.path("calls", fileName(string(canonical)))
}

// NoteCall says that a session is about to call one of gitmem's MCP tools. The
// server may have been started for another session, or told of none.
func (d Dir) NoteCall(session string, arguments []byte) error {
	for _, info := range d.stateFiles("calls") {
		if time.Since(info.ModTime()) > time.Hour { // the call was refused
			_ = os.Remove(d.path("calls", info.Name()))
		}
	}
	return fsutil.WriteJSON(d.callFile(arguments), session)
}

// TakeCall returns the session that [Dir.NoteCall] named for a call, or "".
func (d Dir) TakeCall(arguments []byte) string {
	file := d.callFile(arguments)
	defer os.Remove(file)
	return fsutil.ReadState[string](file)
}

// NoteCommand is [Dir.NoteCall] for a gitmem command that a session's shell is about to run.
func (d Dir) NoteCommand(session, command string) error {
	return d.NoteCall(session, commandAsCall(strings.Fields(command)))
}

// TakeCommand returns the session that [Dir.NoteCommand] named for a program and its arguments, or "".
func (d Dir) TakeCommand(words []string) string { return d.TakeCall(commandAsCall(words)) }

// commandAsCall keeps only the arguments' letters and digits, which no quoting changes.
func commandAsCall(words []string) []byte {
	parts := strings.FieldsFunc(strings.Join(words[1:], ""), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return []byte(`{"command": "` + strings.Join(parts, "") + `"}`)
}
