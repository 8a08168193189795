package session

import (
	"context"
	"errors"
	"time"

	"gitmem/internal/local"
)

// An Injection is one reply that added to an agent's context.
type Injection struct {
	Time    time.Time `json:"time"`
	Event   string    `json:"event"`
	Chars   int       `json:"chars"`
	Lessons []string  `json:"lessons,omitempty"` // by memory.Item.Key
	Cues    []string  `json:"cues,omitempty"`    // the kind of cue of each lesson that had one
}

// RecordInjection counts a reply.
func RecordInjection(d local.Dir, i Injection) error { return d.Append(local.UsageLog, i) }

// Usage is how the memory has been used on this machine.
type Usage struct {
	Since   time.Time        `json:"since,omitzero"`
	Events  map[string]Tally `json:"events"`  // replies, by kind of event
	Lessons map[string]Tally `json:"lessons"` // times shown, by memory.Item.Key
	Cues    map[string]int   `json:"cues"`    // lessons shown, by kind of cue
}

// A Tally counts replies.
type Tally struct {
	Count int       `json:"count"`
	Chars int       `json:"chars,omitempty"` // for events
	Last  time.Time `json:"last"`
}

// TotalUsage sums up every injection so far.
func TotalUsage(d local.Dir) Usage {
	return local.Load[Usage](d, local.UsageTotals).plus(local.Records[Injection](d, local.UsageLog))
}

func (u Usage) plus(injections []Injection) Usage {
	u.Events, u.Lessons = orEmpty(u.Events), orEmpty(u.Lessons)
	u.Cues = orEmpty(u.Cues)
	for _, i := range injections {
		for _, kind := range i.Cues {
			u.Cues[kind]++
		}
		if u.Since.IsZero() {
			u.Since = i.Time
		}
		u.Events[i.Event] = Tally{u.Events[i.Event].Count + 1, u.Events[i.Event].Chars + i.Chars, i.Time}
		for _, key := range i.Lessons {
			u.Lessons[key] = Tally{Count: u.Lessons[key].Count + 1, Last: i.Time}
		}
	}
	return u
}

// foldUsage turns a long log into totals, so that no count is lost to pruning.
func foldUsage(ctx context.Context, d local.Dir) error {
	injections, err := local.Drain[Injection](d, local.UsageLog)
	if len(injections) == 0 {
		return err
	}
	return errors.Join(err, local.Update(ctx, d, local.UsageTotals, func(u *Usage) { *u = u.plus(injections) }))
}
