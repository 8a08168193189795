package hooks

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/session"
)

// pauses keeps one context's pauses. A pause refuses a call once and lets the
// retry pass. A call made in the same model turn is no retry: the model wrote
// it before it could read the reason.
type pauses struct {
	event    *client.Event
	seen     *session.Context
	told     session.Told
	turnMark string
	logsLate bool

	pausedNow bool // this very call
}

// record remembers that this call was paused for each key.
func (p *pauses) record(keys []string) {
	if len(keys) == 0 {
		return
	}
	p.pausedNow = true
	if p.seen.Unseen == nil {
		p.seen.Unseen = &session.Pause{Transcript: fileSize(p.event.Transcript)}
	}
	unseen := p.seen.Unseen
	unseen.At = time.Now()
	unseen.Calls = append(unseen.Calls, p.event.Input)
	unseen.Targets = append(unseen.Targets, p.event.Target())
	for _, key := range keys {
		p.seen.Paused[key] = true
		if !slices.Contains(unseen.Keys, key) {
			unseen.Keys = append(unseen.Keys, key)
		}
	}
}

// unread reports whether an earlier call of this same turn was paused for key.
func (p *pauses) unread(key string) bool {
	if p.seen.Unseen != nil && p.modelHasSeen(p.seen.Unseen) {
		p.seen.Unseen = nil
	}
	return p.seen.Unseen != nil && slices.Contains(p.seen.Unseen.Keys, key)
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

func (p *pauses) modelHasSeen(unseen *session.Pause) bool {
	switch {
	case p.pausedNow:
		return false
	case slices.Contains(unseen.Calls, p.event.Input), time.Since(unseen.At).Abs() > longestTurn:
		return true // so no call is ever paused twice
	case p.turnMark != "" && unseen.Transcript > 0:
		return p.turnEndedAfter(unseen.Transcript)
	case p.told[reportsTurns]:
		return false
	}
	return slices.Contains(unseen.Targets, p.event.Target()) && unseen.Transcript <= 0 || time.Since(unseen.At) > sameTurn
}

// forget notes that the model has read the reason of every pause so far.
func (p *pauses) forget(context.Context) (answer, error) {
	p.seen.Unseen = nil
	return answer{}, nil
}

func (p *pauses) endModelTurn(ctx context.Context) (answer, error) {
	if p.event.Kind == client.ModelTurn {
		p.told[reportsTurns] = true
	}
	return p.forget(ctx)
}

func fileSize(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return -1
	}
	return info.Size()
}

// turnEndedAfter looks in the transcript from an offset. It errs towards true,
// which lets a call pass.
func (p *pauses) turnEndedAfter(offset int64) bool {
	const limit = 8 << 20
	data, err := fsutil.ReadPart(p.event.Transcript, offset, limit)
	if err != nil || len(data) == limit {
		return true
	}
	if p.logsLate {
		_, data, _ = bytes.Cut(data, []byte("gitmem-notice"))
	}
	return bytes.Contains(data, []byte(p.turnMark))
}
