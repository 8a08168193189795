package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
