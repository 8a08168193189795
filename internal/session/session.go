// Package session keeps what the hooks remember of agent sessions: what each has
// been shown, what it owes, and its work journal. It also keeps what is counted
// across sessions. All of it stays on this machine, in a [local.Dir].
//
// A hook calls [Lock], changes the [State] and saves it. Other processes only read.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/triggercheck"
	"gitmem/rules"
	"gitmem/store"
)

// A State is one session. Fields are only ever added to its JSON.
type State struct {
	Journal
	Review
	Turn     Turn     `json:"turn,omitzero"`
	Learning Learning `json:"learning,omitzero"`
	Delivery Delivery `json:"delivery,omitzero"`
	Awaited  Awaited  `json:"awaited,omitzero"`
	// Attempts are what the triggers of a new lesson are tried on.
	Attempts triggercheck.Attempts `json:"attempts,omitzero"`

	Progress rules.Progress `json:"progress,omitzero"` // what triggers ask for after "without"
	Pauses   int            `json:"pauses,omitempty"`  // how often lessons have paused it

	// Contexts holds the main conversation under "" and each sub-agent under its id.
	Contexts map[string]*Context `json:"contexts,omitempty"`
	Told     Said                `json:"told,omitempty"`     // what is said once a session
	Launches []Launch            `json:"launches,omitempty"` // sub-agents asked for, not all started yet

	// Versions holds the blob of each store file as the session last read or wrote it, "" if it found none.
	Versions map[string]string `json:"versions,omitempty"`
	Reading  []string          `json:"reading,omitempty"` // store files whose version was taken before their read
	Writing  []string          `json:"leases,omitempty"`  // store files claimed between a write's two hooks

	// Where the project and the memory stood at earlier moments, so that the session's
	// own changes can be told from other people's.
	Heads        map[string]Head `json:"checkouts,omitempty"` // by the checkout's top folder
	FirstHead    string          `json:"first_head,omitempty"`
	StoreAtStart store.Revision  `json:"store_at_start,omitzero"`
	StoreAtCall  store.Revision  `json:"store_at_call,omitzero"` // when the latest shell command began

	// The work for which the session has not been asked for a lesson yet.
	Owed        []string `json:"owed,omitempty"` // commits
	ClosedTasks []string `json:"tasks,omitempty"`

	// StartDirs holds the folder that each running shell command began in, since
	// the client reports the one that it ends in.
	StartDirs map[string]string `json:"start_dirs,omitempty"`

	Listed time.Time `json:"listed,omitzero"` // when it last entered [local.RecentSessions]
}

// Said is the set of things that have been said, by key, and are not to be said again.
type Said map[string]bool

// First reports whether key has yet to be said, and counts it as said from now on.
func (s Said) First(key string) bool {
	first := !s[key]
	s[key] = true
	return first
}

// A Review is the lessons that a session's edits may have made untrue.
type Review struct {
	Reviews map[string]string `json:"reviews,omitempty"` // each lesson's rev at the edit, by id
	Closed  bool              `json:"closed,omitempty"`  // the close phrase came after the last edit
}

// A Head is where a checkout stood at some time.
type Head struct {
	Commit string    `json:"commit"` // empty before the first
	At     time.Time `json:"at"`
}

// A Turn is the work since the user's last prompt.
type Turn struct {
	Started   time.Time `json:"started,omitzero"`
	RanShell  bool      `json:"ran_shell,omitempty"` // or another tool that may change any file
	Edited    []string  `json:"edited,omitempty"`    // files, by tool calls that showed it
	Checkouts []string  `json:"checkouts,omitempty"` // the tops of the other ones in which commands ran
	Committed []string  `json:"committed,omitempty"`
	Creating  []string  `json:"creating,omitempty"` // files that did not exist before the last call that edits them
}

// A Launch is a sub-agent's task, kept until the sub-agent starts.
type Launch struct {
	Type    string    `json:"type"`
	Task    string    `json:"task"`
	At      time.Time `json:"at"`
	Started bool      `json:"started,omitempty"`
}

// A Context is what one model can see: a conversation until it is compacted.
type Context struct {
	Shown   Said            `json:"shown,omitempty"`
	Offered map[string]bool `json:"offered,omitempty"` // by a trigger, even if it did not fit
	Paused  map[string]bool `json:"paused,omitempty"`
	// Given holds the version of each lesson that it has read a line or more of, by key.
	// GivenAt is the stores' revision at which those were last found unchanged.
	Given   map[string]string `json:"given,omitempty"`
	GivenAt string            `json:"given_at,omitempty"`
	// Unseen is a pause whose reason has not reached the model yet.
	Unseen *Pause `json:"unseen,omitempty"`
}

// A Pause is the refusals of one model turn.
type Pause struct {
	Keys       []string  `json:"keys"`
	First      string    `json:"first,omitempty"` // the client's id for the first refused call
	Calls      []string  `json:"calls"`           // digests of the refused inputs
	Targets    []string  `json:"targets"`         // digests of what they aimed at
	At         time.Time `json:"at"`
	Transcript int64     `json:"transcript"` // its size then, or -1
}

// Context returns the context of a sub-agent, or with "" the main one.
func (s *State) Context(agent string) *Context {
	if s.Contexts[agent] == nil {
		s.Contexts[agent] = &Context{}
	}
	c := s.Contexts[agent]
	c.Shown, c.Offered, c.Paused = orEmpty(c.Shown), orEmpty(c.Offered), orEmpty(c.Paused)
	c.Given = orEmpty(c.Given)
	return c
}

func orEmpty[M ~map[string]V, V any](m M) M {
	if m == nil {
		return M{}
	}
	return m
}

// New returns the state of a session that starts now.
func New(id string) *State { return new(State).ready(id) }

func (s *State) ready(id string) *State {
	s.ID = id
	if s.Started.IsZero() {
		s.Started = time.Now()
	}
	s.Contexts, s.Told, s.Versions = orEmpty(s.Contexts), orEmpty(s.Told), orEmpty(s.Versions)
	s.Reviews, s.Heads, s.StartDirs = orEmpty(s.Reviews), orEmpty(s.Heads), orEmpty(s.StartDirs)
	return s
}

// Prepare has encoding/json study a State. That takes as long as a search, so a hook
// has it done on another processor meanwhile.
func Prepare() { _, _ = json.Marshal(State{}) }

// Lock returns a session's state for this process alone, since a client runs
// the hooks of parallel calls at once. save writes it back and unlocks it.
func Lock(ctx context.Context, d local.Dir, id string) (state *State, save func() error, err error) {
	file := local.Sessions.For(id)
	unlock, err := d.Lock(ctx, file.Lock())
	if err != nil {
		return nil, nil, err
	}
	state = Read(d, id).ready(id)
	return state, func() error {
		defer unlock()
		state.Updated = time.Now()
		_ = listAsRecent(d, state) // at worst the next start has no recap of this session
		return d.Save(file, state)
	}, nil
}

// Read returns a session's state as its last hook saved it, or an empty one.
func Read(d local.Dir, id string) *State { return new(local.Load[State](d, local.Sessions.For(id))) }

// FirstUnsaved reports whether a session's state has failed to be saved for the
// first time. Only the system's temporary folder is left to remember that.
func FirstUnsaved(d local.Dir, id string) bool {
	path := filepath.Join(os.TempDir(), "gitmem-unsaved-"+local.Digest(string(d)+id))
	marker, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = marker.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}
