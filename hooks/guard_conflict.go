package hooks

import (
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

// The conflict guard keeps parallel sessions from overwriting each other's lessons.

func guarded(path string) bool {
	_, isLesson := store.LessonID(path)
	return isLesson || path == store.CorePath
}

// noteReads remembers the version that the session reads. The one seen before
// the read is preferred: if the file changes in between, that errs towards
// asking for another read.
func (h *handler) noteReads() error {
	for _, path := range h.touched.storeRead {
		at := slices.Index(h.state.Reading, path)
		if h.Kind == client.AfterTool && at >= 0 {
			h.state.Reading = slices.Delete(h.state.Reading, at, at+1)
			continue
		}
		h.rememberVersion(path)
		if h.Kind == client.BeforeTool && at < 0 {
			h.state.Reading = append(h.state.Reading, path)
		}
	}
	return nil
}

func (h *handler) rememberVersion(path string) {
	if guarded(path) {
		_, h.state.Versions[path] = h.onDisk(path)
	}
}

func (h *handler) onDisk(path string) (data []byte, blob string) {
	data, err := h.memory.Store.ReadFile(path)
	if err != nil {
		return nil, ""
	}
	return data, h.memory.Store.Hash(data)
}

func (h *handler) guardConflicts() error {
	if h.Tool != client.EditTool || h.verdict != proceed || !h.settings.Guard.Conflict {
		return nil
	}
	for _, path := range h.touched.storeEdited {
		if !guarded(path) {
			continue
		}
		// The lease comes first, so that the file cannot change after the check.
		leased, err := h.local.Lease(h.ctx, h.state, path)
		if err != nil {
			return err
		}
		if err := h.checkVersion(path); err != nil {
			return err
		}
		if !leased && h.verdict == proceed {
			h.refuse(paused, h.say("conflict.busy", "id", path))
		}
	}
	if h.verdict != proceed {
		return h.local.Release(h.ctx, h.state, h.touched.storeEdited...)
	}
	return nil
}

func (h *handler) checkVersion(path string) error {
	current, blob := h.onDisk(path)
	known, wasRead := h.state.Versions[path]
	if blob == known || !wasRead && !h.Whole {
		return nil
	}
	if own, err := h.onlyOwnChanges(path, known, blob); own || err != nil {
		return err
	}
	var before []byte
	id := "conflict.changed"
	switch {
	case blob == "":
		// There is nothing to read again, so being told must be enough.
		h.state.Versions[path] = ""
		h.refuse(paused, h.say("conflict.gone", "id", path))
		return nil
	case known == "":
		id, before = "conflict.unread", []byte(h.Text)
	default:
		before, _ = h.memory.Store.Blob(known) // without it the whole file is the difference
	}
	h.refuse(paused, h.say(id, "id", path))
	if !isSensitive(path, current) {
		difference := secret.Mask(memory.Difference("yours", "current", before, current))
		h.notes = append(h.notes, recall.Note{Heading: h.say("conflict.difference", "id", path), Text: difference})
	}
	return nil
}

// isSensitive errs towards true for a file that cannot be read.
func isSensitive(path string, data []byte) bool {
	id, _ := store.LessonID(path)
	l, err := lesson.Parse(id, data)
	if err != nil {
		return strings.Contains(strings.ToLower(memory.Text(data)), "sensitive")
	}
	return l.Sensitive
}

// onlyOwnChanges reports whether this session made every commit that took a
// file from one version to another, as through the command line or MCP.
func (h *handler) onlyOwnChanges(path, from, to string) (bool, error) {
	commits, err := h.memory.Store.Log(h.ctx, store.LogFilter{Path: path, Limit: 20})
	for _, commit := range commits {
		if (commit.Session != h.Session || h.Session == "") && !upkeep.Automatic(commit) || commit.Changes[0].New != to {
			break
		}
		to = commit.Changes[0].Old
		if to == from {
			return true, nil
		}
	}
	return false, err
}
