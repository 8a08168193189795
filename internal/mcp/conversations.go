package mcp

import (
	"cmp"
	"context"
	"errors"

	"gitmem/internal/chats"
	"gitmem/internal/memory"
	"gitmem/internal/recall/ask"
)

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
		query := chats.Query{Text: in.Query, Roots: ask.Roots(m), Since: since, Limit: in.limit(), Loose: true}
		found, err = db.Search(query)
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
