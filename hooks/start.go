package hooks

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client/setup"
	"gitmem/internal/importer/watch"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

// This file gives a new context what it needs to know of the memory. What only
// a person can act on is told to the user instead.

// checkSetup notes whether the client has loaded the core by itself, and has the
// project's settings mended if they are gone or were written on another machine.
func checkSetup(e *event) error {
	c, p := e.client, e.project
	status := setup.StatusOf(p)
	broken := status.Moved || status.Missing && (e.entry.user || e.entry.plugin)
	if broken || status.PluginSwitched {
		e.jobs = append(e.jobs, local.RefreshJob)
	}
	if c.OwnsMemory {
		dir, _ := c.Setup.MemoryDir(p)
		elsewhere := broken && project.RealPath(dir) != project.RealPath(e.memory.LessonsDir())
		e.memoryOff = elsewhere || c.Setup.MemoryOffBy(p, cmp.Or(os.Getenv(c.ProjectVariable), p.Root)) != ""
	}
	return nil
}

// instruct says how to record a lesson, and gives the team's own notes.
func instruct(e *event) error {
	switch {
	case !e.seen.Shown.First("start:instructions"):
	case e.memory == nil && len(e.failures) > 0: // the store could not be opened
	case e.memory == nil:
		e.notify("start.not_initialized")
		e.toUser = append(e.toUser, e.say.Text("start.not_initialized"))
	default:
		e.notices = append(e.notices, recall.Instruction(e.library, e.client))
		if e.memory.Link().Guest {
			e.toUser = append(e.toUser, e.say.Text("start.guest"))
		}
	}
	if notes := recall.TeamNotes(e.library); notes != "" && e.seen.Shown.First("start:notes") {
		e.notices = append(e.notices, notes)
	}
	return nil
}

// nameStoreTrouble speaks of files that have vanished, and of a sync that failed.
func nameStoreTrouble(e *event) error {
	if missing := e.memory.Store.Pending().Missing; len(missing) > 0 {
		e.tell("start.missing", "count", len(missing))
	}
	if failure := e.memory.LastSync(false).Failure; failure != "" {
		e.tell("start.sync_failed", "error", textutil.Shorten(failure, 200))
	}
	return nil
}

// nameChangedSources says, once, that imported files have changed since.
func nameChangedSources(e *event) error {
	changed, err := watch.NewlyChanged(e.memory.Local(), e.project.Root)
	if len(changed) > 0 {
		e.tell("start.sources_changed", "files", e.say.List(changed))
	}
	return err
}

// mentionReviewQueue gives the queue one line, about its most urgent kind.
func mentionReviewQueue(e *event) error {
	conflicts, failed := e.memory.Conflicts()
	if len(conflicts) > 0 {
		var ids []string
		for _, conflict := range conflicts {
			ids = append(ids, conflict.ID)
		}
		e.tell("start.conflicts", "ids", e.say.List(ids))
		return failed
	}
	if count := e.memory.LastSync(false).KeptBack; count > 0 {
		e.tell("start.kept_back", "count", count)
		return failed
	}
	if doubts := upkeep.Doubts(e.memory); len(doubts) > 0 {
		var ids []string
		for _, doubt := range doubts {
			ids = append(ids, doubt.ID)
		}
		if e.state.Told.First("start:stale") {
			e.tell("start.stale", "count", len(ids), "lessons", e.say.List(ids))
		}
		return failed
	}
	plan, tell, err := upkeep.Mention(e.ctx, e.memory)
	if tell {
		e.tell("start.dream", "changes", plan.Changes, "questions", plan.Questions)
	}
	return errors.Join(failed, err)
}

// coreGiven returns the lessons that the core lists, if this context gets the core.
func (e *event) coreGiven() memory.CoreIndex {
	if e.memory == nil || e.Kind == subagent && !slices.Contains(e.client.AgentsWithCore, e.AgentType) {
		return nil
	}
	return e.library.Core()
}

// loadCore gives MEMORY.md to a client that does not load it by itself. As in
// those that do, it is outside the budget.
func loadCore(e *event) error {
	data, err := e.memory.Store.ReadFile(store.CorePath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if e.client.OwnsMemory && !e.memoryOff {
		e.state.Versions[store.CorePath] = e.memory.Store.Hash(data)
		return nil
	}
	if text := strings.TrimSpace(secret.Mask(textutil.Readable(data))); text != "" && e.seen.Shown.First("start:core") {
		e.quote(e.say.Text("start.core", "file", filepath.Join(e.memory.Store.Dir(), store.CorePath)), text)
		e.extraRoom += 2 * len(text) // quoting lengthens each line
	}
	return nil
}
