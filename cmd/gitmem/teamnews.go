package main

import (
	"fmt"

	"gitmem/internal/config"
	"gitmem/internal/memory"
	"gitmem/store"
)

// receive merges what the project's own fetch has brought, before a command looks at the memory.
func (e *env) receive(m *memory.Memory) {
	// sync lists for itself all that comes, and git calls its hooks in the middle of a merge.
	if e.command == "sync" || e.command == "git-hook" {
		return
	}
	if err := m.Receive(e.ctx); err != nil {
		e.warn(fmt.Errorf("the fetched lessons were not merged: %w", err))
	}
	// The output of an agent's command does not reach the user; the next hook's does.
	if e.options().Client != "" {
		return
	}
	lines, _ := m.TakeNews(e.ctx) // the store may be read-only
	for _, line := range lines {
		e.stderr.Printf("%s\n", line)
	}
}

// offerAutoSync follows the first yes to a remote.
func (e *env) offerAutoSync(m *memory.Memory) {
	if m.Project == nil || m.Machine(e.ctx).Text("autoSync") != "" || m.Store.Approval() != store.ApprovedForBranch {
		return
	}
	if !e.confirm("Sync by itself from now on, at the start and end of each session?") {
		e.stderr.Printf("To sync automatically with each session, run `gitmem config autoSync true`.\n")
	} else if err := m.Store.SetConfig(e.ctx, config.Section+"autoSync", "true"); err != nil {
		e.warn(err)
	}
}
