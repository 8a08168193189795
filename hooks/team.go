package hooks

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/local"
	"gitmem/internal/memory"
)

// A teamWatch leaves to the detached process what the project's own git has made
// necessary, and tells the user what came of it.
type teamWatch struct {
	call   *call
	memory *memory.Memory
	// background is [Options.Background]. It is called here, and not after the last
	// step, so that news is ready at once where the work is done in the foreground.
	background func(dir string, r local.Request) error
}

func (t teamWatch) catchUp(ctx context.Context) (answer, error) {
	if t.background == nil || !t.memory.TeamWorkIsDue(ctx) && !t.memory.JudgingIsDue() {
		return answer{}, nil
	}
	return answer{}, t.background(t.memory.Project.Root, local.Request{Jobs: []local.Job{local.RefreshJob}})
}

// noteMove renews the unlanded marks after a command that may have switched or merged.
func (t teamWatch) noteMove(context.Context) (answer, error) {
	runsGit := slices.ContainsFunc(t.call.located.Effects.Commands, func(command string) bool {
		return strings.HasPrefix(command, "git ") || strings.HasPrefix(command, "gh ")
	})
	if runsGit && t.memory.JudgingIsDue() {
		return job(local.RefreshJob), nil
	}
	return answer{}, nil
}

func (t teamWatch) tellNews(ctx context.Context) (answer, error) {
	lines, err := t.memory.TakeNews(ctx)
	return answer{toUser: lines}, err
}

// openAsGuest lets a fresh clone recall. It is the one time that a start waits for a
// merge: without it there would be nothing to recall.
func (h *handler) openAsGuest(ctx context.Context) {
	m, err := h.library.OpenAsGuest(ctx)
	h.fail(err)
	if m != nil {
		h.library.Close()
		h.memory, h.library = m, m.Library
	}
}
