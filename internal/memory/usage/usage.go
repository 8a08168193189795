// Package usage counts what hooks gave to agents on this machine, and what came of it.
//
// Hooks append to a log, with [RecordInjection] and [RecordOutcome]. [Total] adds that log
// to the totals into which [Fold] has turned its older part.
package usage

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/rules"
)

// An Injection is one reply that added to an agent's context.
type Injection struct {
	Time    time.Time `json:"time"`
	Event   string    `json:"event,omitempty"`
	Chars   int       `json:"chars,omitempty"`
	Lessons []string  `json:"lessons,omitempty"` // by memory.Item.Key
	Cues    []string  `json:"cues,omitempty"`    // the kind of cue of each lesson that had one
	Fired   []Firing  `json:"fired,omitempty"`
}

// A Firing is a lesson that was shown because of one of its own triggers.
type Firing struct {
	Lesson  string `json:"lesson"`  // by memory.Item.Key
	Trigger string `json:"trigger"` // by [NameOf]
}

// NameOf returns the name under which a lesson's trigger is counted. A trigger that is changed starts afresh.
func NameOf(t *rules.Trigger) string { return local.Digest(t.String())[:8] }

// A record is a line of the log: an injection, or else an outcome.
type record struct {
	Injection
	Outcome *Count `json:"outcome,omitempty"`
}

// RecordInjection counts a reply.
func RecordInjection(d local.Dir, i Injection) error { return d.Append(local.UsageLog, i) }

// RecordOutcome counts a pause, a note or a correction, or what came of one.
func RecordOutcome(d local.Dir, c Count) error {
	return d.Append(local.UsageLog, record{Injection{Time: time.Now()}, &c})
}

// Usage is how the memory has been used on this machine.
type Usage struct {
	Since   time.Time        `json:"since,omitzero"`
	Events  map[string]Tally `json:"events"`  // replies, by kind of event
	Lessons map[string]Tally `json:"lessons"` // times shown, by memory.Item.Key
	Cues    map[string]int   `json:"cues"`    // lessons shown, by kind of cue
	Counts  []Count          `json:"counts,omitempty"`
	Clone   string           `json:"clone,omitempty"` // see [CloneID]
	// Triggers has the times that a trigger brought its lesson, by the two parts of a [Firing].
	Triggers map[string]map[string]Tally `json:"triggers,omitempty"`
}

// A Tally counts replies.
type Tally struct {
	Count int       `json:"count"`
	Chars int       `json:"chars,omitempty"` // for events
	Last  time.Time `json:"last"`
}

// Total sums up all that has been recorded.
func Total(d local.Dir) Usage {
	u := local.Load[Usage](d, local.UsageTotals)
	u.add(local.Records[record](d, local.UsageLog))
	return u
}

func (u *Usage) add(records []record) {
	u.Events, u.Lessons, u.Cues = orEmpty(u.Events), orEmpty(u.Lessons), orEmpty(u.Cues)
	u.Triggers = orEmpty(u.Triggers)
	for _, r := range records {
		if r.Outcome != nil {
			u.Counts = append(u.Counts, *r.Outcome)
			continue
		}
		for _, kind := range r.Cues {
			u.Cues[kind]++
		}
		if u.Since.IsZero() {
			u.Since = r.Time
		}
		u.Events[r.Event] = Tally{u.Events[r.Event].Count + 1, u.Events[r.Event].Chars + r.Chars, r.Time}
		for _, key := range r.Lessons {
			u.Lessons[key] = Tally{Count: u.Lessons[key].Count + 1, Last: r.Time}
		}
		for _, f := range r.Fired {
			tallies := orEmpty(u.Triggers[f.Lesson])
			tallies[f.Trigger] = Tally{Count: tallies[f.Trigger].Count + 1, Last: r.Time}
			u.Triggers[f.Lesson] = tallies
		}
	}
	u.Counts = merged(u.Counts)
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// Fold turns a long log into totals, so that it stays quick to read and no count is lost.
func Fold(ctx context.Context, d local.Dir) error {
	if !d.IsLong(local.UsageLog) {
		return nil
	}
	return update(ctx, d, func(*Usage) {})
}

// update moves the whole log into the totals, and changes those.
func update(ctx context.Context, d local.Dir, change func(*Usage)) (failed error) {
	err := local.Update(ctx, d, local.UsageTotals, func(u *Usage) {
		var records []record
		records, failed = local.Drain[record](d, local.UsageLog)
		u.add(records)
		change(u)
	})
	return errors.Join(err, failed)
}

// Forget erases all that has been counted of a lesson.
func Forget(ctx context.Context, d local.Dir, key string) error {
	return update(ctx, d, func(u *Usage) {
		delete(u.Lessons, key)
		delete(u.Triggers, key)
		u.Counts = only(u.Counts, func(other string) bool { return other != key })
	})
}

// CloneID returns the name under which this clone shares its counts. It is random, so it says nothing of the
// machine or its user. It is kept with the counts, so that the team never gets the same ones under two names.
func CloneID(ctx context.Context, d local.Dir) (id string, err error) {
	if id = local.Load[Usage](d, local.UsageTotals).Clone; id != "" {
		return id, nil
	}
	err = update(ctx, d, func(u *Usage) {
		if u.Clone == "" {
			u.Clone = strings.ToLower(rand.Text())
		}
		id = u.Clone
	})
	return id, err
}

// only returns the counts with just the keys that keep accepts. A count that has none left is dropped.
func only(counts []Count, keep func(key string) bool) (kept []Count) {
	for _, c := range counts {
		c.Keys = slices.DeleteFunc(slices.Clone(c.Keys), func(key string) bool { return !keep(key) })
		if len(c.Keys) > 0 {
			kept = append(kept, c)
		}
	}
	return merged(kept)
}
