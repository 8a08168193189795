package hooks

import (
	"bytes"
	"os"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// A pause refuses a call once and lets the retry pass. A call made in the same model
// turn is no retry: the model wrote it before it could read the reason. This file
// tells the two apart.

// recordPause remembers that this call was paused for each key.
func (e *event) recordPause(keys []string) {
	if len(keys) == 0 {
		return
	}
	e.unread = true
	if e.seen.Unseen == nil {
		e.seen.Unseen = &session.Pause{First: e.Call, Transcript: fileSize(e.Transcript)}
	}
	unseen := e.seen.Unseen
	unseen.At = time.Now()
	unseen.Calls = append(unseen.Calls, e.Input)
	unseen.Targets = append(unseen.Targets, e.Target())
	for _, key := range keys {
		e.seen.Paused[key] = true
		if !slices.Contains(unseen.Keys, key) {
			unseen.Keys = append(unseen.Keys, key)
		}
	}
}

// maxPauses is how often lessons, which arrive by sync, may pause a session's calls or hold up
// its stops. A lesson that has paused one context of the session may pause the others too.
const maxPauses = 12

func (e *event) mayPause(key string) bool {
	return e.state.Pauses < maxPauses || e.state.Told[pausedKey(key)]
}

// pausedKey records that a lesson has paused the session, without naming it.
func pausedKey(key string) string { return "paused:" + client.Digest(key) }

// countPause counts a pause if it is the first for one of its lessons.
func (e *event) countPause(notes []recall.Note) {
	first := false
	for _, note := range notes {
		if note.Rule == "" && (note.Action == rules.Pause || e.Kind == stop) {
			first = e.state.Told.First(pausedKey(note.Key())) || first
		}
	}
	if first {
		e.state.Pauses++
	}
}

// pauseIsUnread reports whether an earlier call of this same turn was paused for key.
func (e *event) pauseIsUnread(key string) bool {
	return !e.pausesAreRead() && slices.Contains(e.seen.Unseen.Keys, key)
}

// pausesAreRead reports whether the model wrote this call after reading the reason of every pause.
// It finds that out once for an event, since it may have to wait for the transcript.
func (e *event) pausesAreRead() bool {
	if e.seen.Unseen != nil && !e.unread {
		if e.unread = !e.modelHasSeen(e.seen.Unseen); !e.unread {
			e.seen.Unseen = nil
		}
	}
	return e.seen.Unseen == nil
}

const (
	// sameTurn stands in for a signal from the client: the calls of one turn
	// follow each other faster than a model can answer.
	sameTurn = 2 * time.Second
	// longestTurn ends the wait for a signal that should have come.
	longestTurn = 2 * time.Minute
	// reportsTurns is set once a session's client has sent a ModelTurn event.
	reportsTurns = "reports-turns"
)

func (e *event) modelHasSeen(unseen *session.Pause) bool {
	switch {
	case slices.Contains(unseen.Calls, e.Input), time.Since(unseen.At).Abs() > longestTurn:
		return true // so no call is ever paused twice
	case e.client.TurnMark != "" && unseen.Transcript > 0:
		return e.turnEndedAfter(unseen.Transcript)
	case e.client.SameTurn != nil:
		if same, known := e.client.SameTurn(e.ctx, e.Event, client.Refused{First: unseen.First, At: unseen.At}); known {
			return !same
		}
	}
	if e.state.Told[reportsTurns] {
		return false
	}
	sameTarget := slices.Contains(unseen.Targets, e.Target())
	return sameTarget && unseen.Transcript <= 0 || time.Since(unseen.At) > sameTurn
}

// endModelTurn notes that every call so far has ended, and that the model has read the reason of every pause.
func endModelTurn(e *event) error {
	e.seen.Unseen = nil
	if e.Kind == modelTurn {
		e.state.Told[reportsTurns] = true
	}
	if e.Agent != "" {
		return nil // a sub-agent's turn says nothing of the main conversation's calls
	}
	e.state.Reading = nil
	return e.release(e.state.Writing)
}

// fileSize returns -1 for a file that cannot be found.
func fileSize(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return -1
	}
	return info.Size()
}

// turnEndedAfter looks in the transcript from an offset. It errs towards true,
// which lets a call pass.
func (e *event) turnEndedAfter(offset int64) bool {
	const limit = 8 << 20
	data, err := fsutil.ReadPart(e.Transcript, offset, limit)
	if err != nil || len(data) == limit {
		return true
	}
	if e.client.LogsLate {
		_, data, _ = bytes.Cut(data, []byte("gitmem-notice"))
	}
	return bytes.Contains(data, []byte(e.client.TurnMark))
}
