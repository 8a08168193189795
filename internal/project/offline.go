package project

import (
	"context"

	"gitmem/internal/gitcmd"
)

// Offline returns a context under which git fetches nothing, not even what a
// partial clone lacks. A question that needs such objects fails.
func Offline(ctx context.Context) context.Context { return gitcmd.Offline(ctx) }
