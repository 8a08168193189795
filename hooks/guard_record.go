package hooks

import (
	"slices"

	"gitmem/store"
)

// remindToRecord asks for a lesson at a stop: once for each commit, and once in
// a session of many edits and no commit.
func (h *handler) remindToRecord() error {
	s := h.state
	if h.StopActive || !h.settings.Guard.Record || h.memory.Store == nil {
		return nil
	}
	owed, minEdits := s.Owed, h.settings.Record.MinEdits
	s.Owed = nil
	switch {
	case len(owed) > 0:
		recorded, err := h.recordedSince(s.StoreAtCommit)
		if err == nil && !recorded {
			h.notify("record.commit", "commits", h.list(owed))
		}
		return err
	case len(s.Commits) == 0 && minEdits > 0 && s.Edits >= minEdits && s.Once("record-edits"):
		recorded, err := h.recordedSince(s.StoreAtStart)
		if err == nil && !recorded {
			h.notify("record.edits", "count", s.Edits)
		}
		return err
	}
	return nil
}

func (h *handler) recordedSince(since store.Revision) (bool, error) {
	changes, err := h.ownChangesSince(since)
	return slices.ContainsFunc(changes, func(c store.Change) bool {
		_, isLesson := store.LessonID(c.Path)
		return isLesson && c.New != ""
	}), err
}
