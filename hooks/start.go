package hooks

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/text/shorten"
	"gitmem/store"
)

// beginContext forgets what was shown, unless the conversation is still there.
func (h *handler) beginContext() error {
	if h.Source != "resume" {
		delete(h.state.Contexts, h.Agent)
		h.seen = h.state.Context(h.Agent)
	}
	if h.Source == "compact" {
		return nil
	}
	return h.beginTurn()
}

// first reports whether this context has yet to be given what key names.
func (h *handler) first(key string) bool {
	given := h.seen.Shown["start:"+key]
	h.seen.Shown["start:"+key] = true
	return !given
}

func (h *handler) instruct() error {
	switch {
	case !h.first("instructions"):
	case h.memory.Store == nil && len(h.failures) == 0:
		h.notify("start.not_initialized")
		h.toUser = append(h.toUser, h.say("start.not_initialized"))
	case h.memory.Store == nil:
	case h.client.OwnsMemory:
		h.notify("start.instructions", "dir", h.memory.LessonsDir())
	default:
		h.notify("start.instructions_mcp")
	}
	if notes := h.settings.Start.Notes; len(notes) > 0 && h.first("notes") {
		h.notices = append(h.notices, strings.Join(notes, "\n"))
	}
	return nil
}

// checkMemory speaks of what waits for a decision.
func (h *handler) checkMemory() error {
	if h.memory.Store == nil {
		return nil
	}
	if missing := h.memory.Store.Pending().Missing; len(missing) > 0 {
		h.notify("start.missing", "count", len(missing))
	}
	if failure := h.memory.LastSync(false).Failure; failure != "" {
		h.notify("start.sync_failed", "error", shorten.Line(failure, 200))
	}
	conflicts, err := h.memory.Conflicts()
	var ids []string
	for _, conflict := range conflicts {
		ids = append(ids, conflict.ID)
	}
	if len(ids) > 0 {
		h.notify("start.conflicts", "ids", h.list(ids))
	}
	return err
}

func (h *handler) loadPinned() error {
	items, err := h.memory.Pinned(h.ctx)
	for i := range items {
		h.show([]recall.Note{{Lesson: &items[i], Whole: true}})
	}
	return err
}

// loadCore does for other clients what Claude Code does by itself, and like it
// outside the budget.
func (h *handler) loadCore() error {
	if h.memory.Store == nil {
		return nil
	}
	data, err := h.memory.Store.ReadFile(store.CorePath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if h.client.OwnsMemory {
		h.state.Versions[store.CorePath] = h.memory.Store.Hash(data)
		return nil
	}
	if text := strings.TrimSpace(secret.Mask(memory.Text(data))); text != "" && h.first("core") {
		heading := h.say("start.core", "file", filepath.Join(h.memory.Store.Dir(), store.CorePath))
		h.notes, h.extraRoom = append(h.notes, recall.Note{Heading: heading, Text: text}), 2*len(text)
	}
	return nil
}

func (h *handler) syncInBackground() error {
	if h.memory.Store == nil || h.Source == "compact" {
		return nil
	}
	if machine := h.memory.Machine(h.ctx); !machine.AutoSync {
		return machine.Err("autoSync")
	}
	return h.background("sync")
}
