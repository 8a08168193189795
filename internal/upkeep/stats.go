package upkeep

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
)

// Statistics are this machine's counts of what hooks gave to agents, and of what came of it. No list is nil.
type Statistics struct {
	Results
	Since      time.Time  `json:"since,omitzero"`
	Replies    int        `json:"replies"`
	Characters int        `json:"characters"`
	Events     []EventUse `json:"events"` // most characters first
	Cues       []CueUse   `json:"cues"`   // most often first
	Fired      []Use      `json:"fired"`  // most often first
	Never      []Use      `json:"never"`  // current lessons that a hook may show
}

// An EventUse is the context injected on one kind of event.
type EventUse struct {
	Event      string `json:"event"`
	Replies    int    `json:"replies"`
	Characters int    `json:"characters"`
}

// A CueUse is how many lessons one kind of cue has shown.
type CueUse struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

// A Use is how often one lesson was shown.
type Use struct {
	ID          string    `json:"id"`
	Description string    `json:"description"`
	Count       int       `json:"count"`
	Last        time.Time `json:"last,omitzero"`
}

// Stats sums up the counts.
func Stats(ctx context.Context, m *memory.Memory) (*Statistics, error) {
	items, err := m.List(ctx, memory.Filter{Unasked: true})
	if err != nil {
		return nil, err
	}
	total := usage.Total(m.Local())
	s := &Statistics{Since: total.Since, Events: []EventUse{}, Cues: []CueUse{}, Fired: []Use{}, Never: []Use{}}
	if s.Results, err = resultsOf(ctx, m, total.Counts); err != nil {
		return nil, err
	}
	for event, tally := range total.Events {
		s.Replies, s.Characters = s.Replies+tally.Count, s.Characters+tally.Chars
		s.Events = append(s.Events, EventUse{event, tally.Count, tally.Chars})
	}
	for kind, count := range total.Cues {
		s.Cues = append(s.Cues, CueUse{kind, count})
	}
	slices.SortFunc(s.Cues, func(a, b CueUse) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Kind, b.Kind)) })
	for _, item := range items {
		tally := total.Lessons[item.Key()]
		if use := (Use{item.Key(), item.Description, tally.Count, tally.Last}); use.Count > 0 {
			s.Fired = append(s.Fired, use)
		} else {
			s.Never = append(s.Never, use)
		}
	}
	slices.SortFunc(s.Events, func(a, b EventUse) int {
		return cmp.Or(b.Characters-a.Characters, cmp.Compare(a.Event, b.Event))
	})
	slices.SortStableFunc(s.Fired, func(a, b Use) int { return b.Count - a.Count })
	return s, nil
}
