package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gitmem/internal/memory"
)

type commit struct {
	memory.LogEntry
	// Omitted counts the changes that are left out of a large commit.
	Omitted int `json:"omitted,omitempty"`
}

type historyReply struct {
	Total   int      `json:"total"`
	Commits []commit `json:"commits"`
}

// maxChanges is how many of a commit's changes are shown, since one commit may be a whole import.
const maxChanges = 8

// history lists the commits that had been made by as_of, newest first.
func history(c *call) (historyReply, error) {
	m, id := c.memory, c.query.Get("id")
	entries, err := m.Log(c.ctx, memory.LogQuery{Lesson: id})
	if err != nil {
		return historyReply{}, err
	}
	if c.view.AsOf != "" {
		then, err := m.Moment(c.ctx, c.view.AsOf)
		if err != nil {
			return historyReply{}, err
		}
		entries = slices.DeleteFunc(entries, func(e memory.LogEntry) bool { return e.Date.After(then) })
	}
	out := historyReply{Total: len(entries), Commits: []commit{}}
	for _, e := range pageOf(c, entries) {
		omitted := max(0, len(e.Changes)-maxChanges)
		e.Changes, err = m.WithDiffs(e.Changes[:len(e.Changes)-omitted])
		if err != nil {
			return out, err
		}
		out.Commits = append(out.Commits, commit{e, omitted})
	}
	return out, nil
}

// A day counts what happened on one date: for a commit its author's, as in `gitmem log`.
type day struct {
	Date  string `json:"date"`
	Count int    `json:"count"`
}

type timelineReply struct {
	Recorded []day `json:"recorded"` // files that changed
	Valid    []day `json:"valid"`    // lessons that began or ceased to hold, as recorded by as_of
	// RecordedOn is the day that as_of stands for, and ValidOn the one on which lessons are then judged to hold.
	RecordedOn string `json:"recorded_on"`
	ValidOn    string `json:"valid_on"`
}

func timeline(c *call) (timelineReply, error) {
	entries, err := c.memory.Log(c.ctx, memory.LogQuery{})
	if err != nil {
		return timelineReply{}, err
	}
	then, err := c.memory.Moment(c.ctx, c.view.AsOf)
	if err != nil {
		return timelineReply{}, err
	}
	recorded, valid := tally{}, tally{}
	for _, e := range entries {
		recorded.add(e.Date, len(e.Changes))
	}
	items, err := c.memory.List(c.ctx, c.everything())
	for _, it := range items {
		valid.add(time.Time(it.ValidAt).UTC(), 1)
		valid.add(time.Time(it.InvalidAt).UTC(), 1)
	}
	return timelineReply{
		Recorded: recorded.days(), Valid: valid.days(),
		RecordedOn: then.Format(time.DateOnly), ValidOn: cmp.Or(c.view.Now, then).UTC().Format(time.DateOnly),
	}, err
}

type tally map[string]int

func (t tally) add(when time.Time, n int) {
	if !when.IsZero() {
		t[when.Format(time.DateOnly)] += n
	}
}

func (t tally) days() []day {
	days := []day{}
	for _, date := range slices.Sorted(maps.Keys(t)) {
		days = append(days, day{date, t[date]})
	}
	return days
}
