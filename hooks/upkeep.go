package hooks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gitmem/internal/upkeep"
	"gitmem/store"
)

// maxDoubtsNamed keeps the summary to a line or two.
const maxDoubtsNamed = 5

// sumUpStale says what the check after the last session found.
func (h *handler) sumUpStale() error {
	if h.memory.Store == nil || h.Source == "compact" || !h.first("stale") {
		return nil
	}
	doubts, checked, err := upkeep.Doubts(h.memory)
	var named []string
	// Changed code misleads most, and an expired archive least.
	for _, reason := range []struct{ kind, message string }{
		{upkeep.KindAnchor, "stale.anchor"}, {upkeep.KindOverdue, "stale.overdue"}, {upkeep.KindPath, "stale.path"},
		{upkeep.KindLink, "stale.link"}, {upkeep.KindRetention, "stale.retention"},
	} {
		for i := range doubts {
			if len(named) < maxDoubtsNamed && slices.Contains(doubts[i].Kinds, reason.kind) {
				named, doubts[i].Kinds = append(named, doubts[i].ID+" ("+h.say(reason.message)+")"), nil
			}
		}
	}
	if len(doubts) > len(named) {
		named = append(named, "…")
	}
	if len(doubts) > 0 {
		h.notify("start.stale", "count", len(doubts), "lessons", strings.Join(named, ", "))
	}
	// A client that is killed, or has no such event, never reports a session's end.
	if last := cmp.Or(checked, h.memory.Created()); !last.IsZero() && time.Since(last) > 24*time.Hour {
		h.fail(h.background("upkeep"))
	}
	return err
}

func (h *handler) mentionDream() error {
	if h.memory.Store == nil || h.Source == "compact" {
		return nil
	}
	plan, tell, err := upkeep.Mention(h.ctx, h.memory)
	if tell {
		h.notify("start.dream", "changes", plan.Changes, "questions", plan.Questions)
	}
	return err
}

// archiveWritten moves old precedents and markers out of the lessons that a call wrote.
func (h *handler) archiveWritten() error {
	for _, path := range h.touched.storeEdited[:min(len(h.touched.storeEdited), maxChecked)] {
		id, isLesson := store.LessonID(path)
		if !isLesson || h.Failed {
			continue
		}
		_, before := h.onDisk(path)
		moves, err := upkeep.ArchiveDated(h.ctx, h.memory, id)
		if err != nil {
			return err
		}
		if h.state.Versions[path] == before {
			h.rememberVersion(path)
		}
		var files []string
		for _, move := range moves {
			files = append(files, move.To+".md")
		}
		if len(files) > 0 {
			h.notify("write.archived", "id", id, "files", h.list(files))
			h.state.StoreAtCall = h.storeHead()
		}
	}
	return nil
}
