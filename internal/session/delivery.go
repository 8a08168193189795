package session

import (
	"cmp"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/usage"
)

// Delivery is what a session needs to get each reply to the model just once.
type Delivery struct {
	Answered []Answered `json:"answered,omitempty"` // the latest payloads
	Deferred []Deferred `json:"held,omitempty"`
	// LastAnswer is when the agent last ended a turn.
	LastAnswer time.Time `json:"last_answer,omitzero"`
}

// An Answered is a payload, and the entry in a client's settings that brought it.
type Answered struct {
	Digest string    `json:"digest"`
	Entry  string    `json:"entry"`
	At     time.Time `json:"at"`
}

// A Deferred is a reply that waits for an event at which the client takes context.
type Deferred struct {
	Agent           string          `json:"agent,omitempty"`
	Text            string          `json:"text"`
	Shows           map[string]bool `json:"shows,omitempty"` // to add to [Context.Shown]
	usage.Injection                 // to record
}

// Forked returns the session that a fork was made from, or nil. No client names
// it, so it is the client's session whose last answer came at that time, or with
// a zero time its latest one.
func Forked(d local.Dir, client, fork string, lastAnswer time.Time) *State {
	const maxRead = 200 // keeps a start quick
	var parent *State
	nearest := 10 * time.Second
	files := d.List(local.Sessions)
	for _, listed := range files[:min(len(files), maxRead)] {
		s := local.Load[State](d, listed.File)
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
