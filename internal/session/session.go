// Package session keeps what the hooks remember of agent sessions: what each
// has been shown, what it owes, and its work journal. All of it stays on this
// machine, in a [Dir]:
//
//	sessions/NAME.json   one State, beside its lock
//	calls/NAME.json      the session of an MCP call, or of a `gitmem add`, that is about to be made
//	debts/NAME.json      lessons that a session left unreviewed
//	leases/NAME.json     who is writing a lesson right now
//	*.jsonl              logs of context injected, sub-agents, recent sessions and hook failures
//	models.json          the last check of the model line-up
//
// Fields are only ever added, and a file that cannot be read counts as empty.
package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/fsutil"
	"gitmem/store"
)

// A Dir is the folder of one memory's local state: memory.Memory.Local().
type Dir string

func (d Dir) path(elem ...string) string {
	return filepath.Join(append([]string{string(d)}, elem...)...)
}

// fileName is safe whatever a payload gave as an id.
func fileName(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:12]) + ".json"
}

// A State is one session. Its parts are apart so that a hook's step can be given
// only the one that it keeps.
type State struct {
	Journal
	Access
	Review
	Marks
	Owing
	Learning Learning `json:"learning,omitzero"`

	Delivery Delivery `json:"delivery,omitzero"`

	// Contexts holds the main conversation under "" and each sub-agent under its id.
	Contexts map[string]*Context `json:"contexts,omitempty"`
	Told     Told                `json:"told,omitempty"`

	// StartDirs holds the folder that each running shell command began in, since
	// the client reports the one that it ends in.
	StartDirs map[string]string `json:"start_dirs,omitempty"`

	Listed time.Time `json:"listed,omitzero"` // when it last entered the log of recent sessions

	Turn     Turn     `json:"turn,omitzero"`
	Launches []Launch `json:"launches,omitempty"` // sub-agents asked for, not all started yet
}

// Told lists the notices that are given once a session.
type Told map[string]bool

// Once reports whether this is the first time in the session for key.
func (t Told) Once(key string) bool {
	first := !t[key]
	t[key] = true
	return first
}

// Access is how a session stands with the store's files.
type Access struct {
	// Versions holds the blob of each store file as the session last read or
	// wrote it, "" if it found none.
	Versions map[string]string `json:"versions,omitempty"`
	Reading  []string          `json:"reading,omitempty"` // store files between a read's two hooks
	Leases   []string          `json:"leases,omitempty"`
}

// A Review is the lessons that a session's edits may have made untrue.
type Review struct {
	Reviews map[string]string `json:"reviews,omitempty"` // each lesson's rev at the edit, by id
	Closed  bool              `json:"closed,omitempty"`  // the close phrase came after the last edit
}

// Marks say where the project and the memory stood at earlier moments, so that
// the session's own changes can be told from other people's.
type Marks struct {
	Heads     map[string]Head `json:"checkouts,omitempty"` // by the checkout's top folder
	FirstHead string          `json:"first_head,omitempty"`
	// The memory when the session, and its latest shell command, began.
	StoreAtStart store.Revision `json:"store_at_start,omitzero"`
	StoreAtCall  store.Revision `json:"store_at_call,omitzero"`
}

// Owing is the work for which the session has not been asked for a lesson yet.
type Owing struct {
	// Owed are the commits made since StoreAtCommit that no reminder has named.
	Owed          []string       `json:"owed,omitempty"`
	StoreAtCommit store.Revision `json:"store_at_commit,omitzero"`
	Tasks         []string       `json:"tasks,omitempty"` // closed, and not yet checked for a lesson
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
	Shown   map[string]bool `json:"shown,omitempty"`
	Offered map[string]bool `json:"offered,omitempty"` // by a trigger, even if it did not fit
	Paused  map[string]bool `json:"paused,omitempty"`
	// Unseen is a pause whose reason has not reached the model yet.
	Unseen *Pause `json:"unseen,omitempty"`
}

// A Pause is the refusals of one model turn.
type Pause struct {
	Keys       []string  `json:"keys"`
	Calls      []string  `json:"calls"`   // digests of the refused inputs
	Targets    []string  `json:"targets"` // digests of what they aimed at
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
	return c
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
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
func (d Dir) Lock(ctx context.Context, id string) (state *State, save func() error, err error) {
	file := d.path("sessions", fileName(id))
	unlock, err := lock(ctx, file+".lock")
	if err != nil {
		return nil, nil, err
	}
	state = new(fsutil.ReadState[State](file)).ready(id)
	return state, func() error {
		defer unlock()
		state.Updated = time.Now()
		_ = d.list(state) // at worst the next start has no recap of this session
		return fsutil.OverwriteJSON(file, state)
	}, nil
}

// FirstUnsaved reports whether a session's state has failed to be saved for the
// first time. Only the system's temporary folder is left to remember that.
func (d Dir) FirstUnsaved(id string) bool {
	marker, err := os.OpenFile(filepath.Join(os.TempDir(), "gitmem-unsaved-"+fileName(string(d)+id)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = marker.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

func lock(ctx context.Context, file string) (unlock func(), err error) {
	l := flock.New(file, flock.SetFlag(os.O_CREATE|os.O_RDWR|fsutil.NonBlocking))
	_, err = l.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
		if err == nil {
			_, err = l.TryLockContext(ctx, time.Millisecond)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", file, err)
	}
	return func() { _ = l.Unlock() }, nil
}

// stateFiles lists a folder's states, the last changed first.
func (d Dir) stateFiles(folder string) []fs.FileInfo {
	entries, _ := os.ReadDir(d.path(folder))
	var files []fs.FileInfo
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	return latestFirst(files)
}

func latestFirst(files []fs.FileInfo) []fs.FileInfo {
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}
