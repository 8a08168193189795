package mcp

import (
	"context"
	"fmt"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/session"
)

type rememberArgs struct {
	Description string   `json:"description"`
	Body        string   `json:"body,omitempty"`
	ID          string   `json:"id,omitempty"`
	Type        string   `json:"type,omitempty"`
	Topic       string   `json:"topic,omitempty"`
	Keywords    []string `json:"keywords,omitempty"`
	When        []string `json:"when,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	Commands    []string `json:"commands,omitempty"`
	Anchors     []string `json:"anchors,omitempty"`
	Supersedes  []string `json:"supersedes,omitempty"`
	ValidAt     string   `json:"valid_at,omitempty"`
	Scope       string   `json:"scope,omitempty"`
	Private     bool     `json:"private,omitempty"`
	Sensitive   bool     `json:"sensitive,omitempty"`
}

func remember(ctx context.Context, m *memory.Memory, in rememberArgs) (_ any, err error) {
	l := lesson.Lesson{
		ID: in.ID, Description: in.Description, Body: in.Body, Type: in.Type, Topic: in.Topic, Scope: in.Scope,
		Keywords: in.Keywords, When: in.When, Paths: in.Paths, Commands: in.Commands, Supersedes: in.Supersedes,
		Private: in.Private, Sensitive: in.Sensitive,
	}
	l.ValidAt, err = lesson.OptionalDate("valid_at", in.ValidAt)
	if err != nil {
		return nil, err
	}
	for _, text := range in.Anchors {
		anchor, err := lesson.ParseAnchor(text)
		if err != nil {
			return nil, fmt.Errorf("anchors: %w", err)
		}
		l.Anchors = append(l.Anchors, anchor)
	}
	return m.Add(ctx, l, memory.AddOptions{Edited: session.JustEdited(m.Local(), m.Session())})
}

type retireArgs struct {
	ID        string `json:"id"`
	Reason    string `json:"reason,omitempty"`
	InvalidAt string `json:"invalid_at,omitempty"`
}

func retire(ctx context.Context, m *memory.Memory, in retireArgs) (any, error) {
	invalidAt, err := lesson.OptionalDate("invalid_at", in.InvalidAt)
	if err != nil {
		return nil, err
	}
	if err := m.PauseRetiring(ctx, in.ID); err != nil {
		return nil, err
	}
	return m.Retire(ctx, in.ID, invalidAt, in.Reason)
}

type confirmArgs struct {
	ID       string `json:"id"`
	Evidence string `json:"evidence,omitempty"`
}

func confirm(ctx context.Context, m *memory.Memory, in confirmArgs) (any, error) {
	return m.Confirm(ctx, in.ID, in.Evidence)
}

type dismissArgs struct {
	ID string `json:"id"`
}

func dismiss(ctx context.Context, m *memory.Memory, in dismissArgs) (any, error) {
	item, err := m.Find(ctx, in.ID, memory.View{})
	if err != nil {
		return nil, err
	}
	used, err := m.Dismiss(item)
	return struct {
		ID         string `json:"id"`
		Dismissals int    `json:"dismissals"`
	}{item.Key(), used.Use.Dismissals}, err
}
