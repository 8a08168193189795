package hooks

import (
	"bytes"
	"io"
	"os"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/session"
)

// A pause refuses a call once and lets the retry pass. A call made in the same
// model turn is no retry: the model wrote it before it could read the reason.

// pause refuses this call, and remembers that for each key.
func (h *handler) pause(reason string, keys ...string) {
	h.refuse(paused, reason)
	if h.seen.Unseen == nil {
		h.seen.Unseen = &session.Pause{Transcript: fileSize(h.Transcript)}
	}
	p := h.seen.Unseen
	p.At, p.Calls, p.Targets = time.Now(), append(p.Calls, h.Input), append(p.Targets, h.Target())
	for _, key := range keys {
		h.seen.Paused[key] = true
		if !slices.Contains(p.Keys, key) {
			p.Keys = append(p.Keys, key)
		}
	}
}

// awaitsModel reports whether an earlier call of this same turn was paused for key.
func (h *handler) awaitsModel(key string) bool {
	if h.seen.Unseen != nil && h.modelHasSeen(h.seen.Unseen) {
		h.seen.Unseen = nil
	}
	return h.seen.Unseen != nil && slices.Contains(h.seen.Unseen.Keys, key)
}

const (
	// sameTurn stands in for a signal from the client: the calls of one turn
	// follow each other faster than a model can answer.
	sameTurn = 2 * time.Second
	// longestTurn ends the wait for a signal that should have come.
	longestTurn = 2 * time.Minute
	// reportsTurns is set once a session's client has sent a modelTurn event.
	reportsTurns = "reports-turns"
)

func (h *handler) modelHasSeen(p *session.Pause) bool {
	switch {
	case h.verdict == paused: // by this very call
		return false
	case slices.Contains(p.Calls, h.Input), time.Since(p.At).Abs() > longestTurn:
		return true // so no call is ever paused twice
	case h.client.TurnMark != "" && p.Transcript > 0:
		return holdsAfter(h.Transcript, p.Transcript, h.client.TurnMark)
	case h.state.Told[reportsTurns]:
		return false
	}
	return slices.Contains(p.Targets, h.Target()) && p.Transcript <= 0 || time.Since(p.At) > sameTurn
}

// endModelTurn notes that every call so far has ended and its result will be seen.
func (h *handler) endModelTurn() error {
	h.seen.Unseen = nil
	if h.Kind == client.ModelTurn {
		h.state.Told[reportsTurns] = true
	}
	if h.Agent != "" {
		return nil
	}
	h.state.Reading = nil
	if h.Kind != client.ModelTurn {
		clear(h.state.StartDirs) // those of refused calls; a sub-agent's may outlast one model turn
	}
	return h.local.Release(h.ctx, h.state, h.state.Leases...)
}

func fileSize(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return -1
	}
	return info.Size()
}

// holdsAfter errs towards true, which lets a call pass.
func holdsAfter(name string, offset int64, mark string) bool {
	const limit = 8 << 20
	data, err := readFrom(name, offset, limit)
	return err != nil || len(data) == limit || bytes.Contains(data, []byte(mark))
}

func readFrom(name string, offset, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, limit))
}
