package hooks

import (
	"context"

	"gitmem/internal/local"
	"gitmem/internal/search/embed"
)

// embedNewLessons leaves to another process what is too much for a prompt to embed.
func (u upkeeper) embedNewLessons(ctx context.Context) (answer, error) {
	if !embed.Behind(ctx, u.memory.Library) {
		return answer{}, nil
	}
	return job(local.AnalyzeJob), nil
}

// embedAfterTurn does not even read the settings of a memory that has no vectors.
func (u upkeeper) embedAfterTurn(ctx context.Context) (answer, error) {
	if !embed.Used(u.memory.Library) {
		return answer{}, nil
	}
	return u.embedNewLessons(ctx)
}
