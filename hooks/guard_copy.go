package hooks

import (
	"context"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/templates"
)

// A copyGuard keeps a copy of a project out of the first project's store, which
// the copied link and the copied settings of its client lead to.
type copyGuard struct {
	call   *call
	memory *memory.Memory
	say    templates.Messages
}

// guardFirstStore mends the link and the settings at once, since the call may use them.
// A running client keeps the memory folder that it started with, so writes there are refused.
func (g copyGuard) guardFirstStore(ctx context.Context) (a answer, err error) {
	first := g.memory.CopiedFrom()
	if first == "" {
		return a, nil
	}
	if setup.StatusOf(g.memory.Project).Moved {
		_, err = setup.Restore(ctx, g.memory)
	}
	if g.call.Kind != client.BeforeTool {
		return a, err
	}
	for _, change := range slices.Concat(g.call.Edits, g.call.located.Effects.Changes) {
		if _, inside := project.Within(first, project.RealPath(filepath.FromSlash(change.Path))); inside {
			return refusal(rules.Deny, g.say.Text("copy.wrong_store", "first", first, "dir", g.memory.LessonsDir())), err
		}
	}
	return a, err
}

// noteProject keeps the store's record of the project current for those who run no commands.
func (g copyGuard) noteProject(context.Context) (answer, error) {
	_ = g.memory.NoteProject() // the store may be read-only
	return answer{}, nil
}
