package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gitmem/internal/chats"
	"gitmem/internal/memory"
	"gitmem/internal/recall/ask"
)

type graphArgs struct {
	Query string `json:"query"`
	ID    string `json:"id,omitempty"`
	To    string `json:"to,omitempty"`
	Depth int    `json:"depth,omitempty"`
	AsOf  string `json:"as_of,omitempty"`
	limitArg
}

func queryGraph(ctx context.Context, m *memory.Memory, in graphArgs) (any, error) {
	if in.ID == "" && in.Query != "hubs" || in.To == "" && in.Query == "path" {
		return nil, errors.New("every query but hubs needs id, and path needs to as well")
	}
	var answer struct {
		Results any `json:"results"`
	}
	var err error
	if in.Query == "cases" {
		answer.Results, err = ask.Cases(ctx, m, ask.CaseQuery{Entity: in.ID, AsOf: in.AsOf, Limit: in.limit()})
		return answer, err
	}
	// A sensitive lesson is shown only to someone who searches for it or names it.
	g, _, err := ask.GraphWithout(ctx, m, in.AsOf, func(item memory.Item) bool {
		return item.Sensitive && in.Query != "search" && item.ID != in.ID && item.ID != in.To
	})
	if err != nil {
		return nil, err
	}
	switch in.Query {
	case "neighbors":
		answer.Results, err = g.Neighbors(in.ID, cmp.Or(in.Depth, 1))
	case "path":
		answer.Results, err = g.Path(in.ID, in.To)
	case "timeline":
		answer.Results, err = g.Timeline(in.ID)
	case "search":
		answer.Results = g.Search(in.ID, in.limit())
	case "hubs":
		answer.Results = g.Hubs(in.limit())
	default:
		err = fmt.Errorf("query %q is not one of neighbors, path, timeline, cases, search and hubs", in.Query)
	}
	return answer, err
}

type conversationArgs struct {
	Query  string   `json:"query,omitempty"`
	Around string   `json:"around,omitempty"`
	IDs    []string `json:"ids,omitempty"`
	Days   *int     `json:"days,omitempty"`
	Offset int      `json:"offset,omitempty"`
	limitArg
}

type message struct {
	chats.Message
	NextOffset int `json:"next_offset,omitempty"`
}

const messagesEachSide = 3

func conversations(ctx context.Context, m *memory.Memory, in conversationArgs) (any, error) {
	db, err := chats.OpenToRead(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if empty, _ := db.Empty(); empty {
		m.Warn(errors.New("no conversations are indexed; the user can run `gitmem chats index`"))
	}
	var found []chats.Message
	switch {
	case len(in.IDs) > 0:
		found, err = db.Get(in.IDs...)
	case in.Around != "":
		found, err = db.Timeline(in.Around, messagesEachSide)
	case in.Query != "":
		since := chats.DaysAgo(*cmp.Or(in.Days, new(chats.DefaultDays)))
		found, err = db.Search(chats.Query{Text: in.Query, Roots: ask.Roots(m), Since: since, Limit: in.limit(), Loose: true})
	default:
		err = errors.New("give query, around or ids")
	}
	messages := make([]message, len(found))
	for i := range found {
		messages[i].Message = found[i]
		messages[i].Text, messages[i].NextOffset = page(found[i].Text, in.Offset)
	}
	return struct {
		Messages []message `json:"messages"`
	}{messages}, err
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
