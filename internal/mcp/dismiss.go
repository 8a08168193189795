package mcp

import (
	"context"

	"gitmem/internal/memory"
)

type dismissArgs struct {
	ID string `json:"id"`
}

func dismiss(ctx context.Context, m *memory.Memory, in dismissArgs) (any, error) {
	item, err := m.Find(ctx, in.ID, memory.View{})
	if err != nil {
		return nil, err
	}
	use := m.UseOf(item).Dismissed()
	return struct {
		ID         string `json:"id"`
		Dismissals int    `json:"dismissals"`
	}{item.Key(), use.Dismissals}, m.SaveUse(use)
}
