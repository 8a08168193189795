package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/recall/ask"
	"gitmem/internal/search"
	"gitmem/rules"
)

const (
	defaultLimit = 10
	maxLimit     = 200 // more would not fit in a result
)

type limitArg struct {
	Limit int `json:"limit,omitempty"`
}

func (a limitArg) limit() int { return min(cmp.Or(a.Limit, defaultLimit), maxLimit) }

type viewArgs struct {
	AsOf    string `json:"as_of,omitempty"`
	ValidAt string `json:"valid_at,omitempty"`
}

func (a viewArgs) view() (memory.View, error) {
	validAt, err := lesson.OptionalDate("valid_at", a.ValidAt)
	return memory.View{AsOf: a.AsOf, ValidAt: validAt}, err
}

type searchArgs struct {
	Query string `json:"query,omitempty"`
	Type  string `json:"type,omitempty"`
	Topic string `json:"topic,omitempty"`
	All   bool   `json:"all,omitempty"`
	On    string `json:"on,omitempty"`
	limitArg
	viewArgs
}

type hit struct {
	memory.Item
	Body string `json:"body,omitempty"` // if it is short
}

// recallAsHook returns the lessons that a hook would give for a prompt, a file, a
// command or an error, for a client that has no hooks.
func recallAsHook(ctx context.Context, m *memory.Memory, on, subject string) (items []memory.Item, err error) {
	trigger, known := rules.KindNamed(on)
	if !known {
		return nil, fmt.Errorf("on: %q is not prompt, read, edit, command or error", on)
	}
	event, err := recall.EventFor(ctx, m.Library, m.Root(), trigger, subject)
	if err != nil {
		return nil, err
	}
	outcome, err := recall.Preview(ctx, m.Library, event)
	for _, recalled := range outcome.Recalled() {
		items = append(items, recalled.Item)
	}
	return items, err
}

func searchLessons(ctx context.Context, m *memory.Memory, in searchArgs) (any, error) {
	view, err := in.view()
	if err != nil {
		return nil, err
	}
	filter := memory.Filter{View: view, Type: in.Type, Topic: in.Topic, All: in.All}
	listing := strings.TrimSpace(in.Query) == ""
	var items []memory.Item
	switch {
	case in.On != "":
		items, err = recallAsHook(ctx, m, in.On, in.Query)
	case listing:
		items, err = m.List(ctx, filter)
		// A sensitive lesson is shown only to someone who searches for it.
		items = slices.DeleteFunc(items, func(item memory.Item) bool { return item.Sensitive })
	default:
		query := memory.Query{Filter: filter, Text: in.Query, Limit: in.limit() + 1} // the extra one sets More
		items, err = search.Lessons(ctx, m.Library, query)
	}
	hits := make([]hit, min(len(items), in.limit()))
	for i := range hits {
		hits[i].Item = items[i]
		if !listing {
			hits[i].Body = items[i].ShortBody
		}
	}
	return struct {
		Lessons []hit `json:"lessons"`
		More    bool  `json:"more,omitempty"`
	}{hits, len(items) > len(hits)}, err
}

type readArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty"`
	viewArgs
}

func read(ctx context.Context, m *memory.Memory, in readArgs) (any, error) {
	view, err := in.view()
	if err != nil {
		return nil, err
	}
	d, err := m.Get(ctx, in.ID, view)
	if err != nil {
		return nil, err
	}
	for i := range d.Warnings {
		m.Warn(&d.Warnings[i])
	}
	var next int
	d.Warnings, d.Cues = nil, nil
	d.Body, next = page(d.Body, in.Offset)
	return struct {
		*memory.Detail
		NextOffset int `json:"next_offset,omitempty"`
	}{d, next}, nil
}

type historyArgs struct {
	ID      string `json:"id,omitempty"`
	Session string `json:"session,omitempty"`
	Diffs   bool   `json:"diffs,omitempty"`
	limitArg
}

func history(ctx context.Context, m *memory.Memory, in historyArgs) (any, error) {
	commits, err := m.Log(ctx, memory.LogQuery{Lesson: in.ID, Session: in.Session, Limit: in.limit()})
	if err == nil && in.ID == "" {
		commits, err = withoutSensitive(ctx, m, commits)
	}
	for i := 0; i < len(commits) && in.Diffs && err == nil; i++ {
		// An import can change thousands of files, which no result could hold.
		_, err = m.WithDiffs(commits[i].Changes[:min(len(commits[i].Changes), maxLimit)])
	}
	return struct {
		Commits []memory.LogEntry `json:"commits"`
	}{commits}, err
}

// withoutSensitive drops the commits that change a sensitive lesson, since their
// subjects and diffs quote it.
func withoutSensitive(ctx context.Context, m *memory.Memory, commits []memory.LogEntry) ([]memory.LogEntry, error) {
	items, err := m.List(ctx, memory.Filter{All: true})
	sensitive := map[string]bool{}
	for _, item := range items {
		if m.Owns(item) {
			sensitive[item.ID] = item.Sensitive
		}
	}
	return slices.DeleteFunc(commits, func(c memory.LogEntry) bool {
		return slices.ContainsFunc(c.Changes, func(change memory.FileChange) bool { return sensitive[change.ID] })
	}), err
}

type briefArgs struct {
	Topic     string `json:"topic"`
	MaxTokens int    `json:"max_tokens,omitempty"`
}

const maxBriefTokens = 2500 // about a page

func brief(ctx context.Context, m *memory.Memory, in briefArgs) (any, error) {
	b, err := ask.Brief(ctx, m, in.Topic, min(cmp.Or(in.MaxTokens, ask.DefaultTokens), maxBriefTokens))
	// The text names its lessons, and listing them again would undo the budget.
	return struct {
		Text    string `json:"text"`
		Omitted int    `json:"omitted"`
	}{b.Text, b.Omitted}, err
}
