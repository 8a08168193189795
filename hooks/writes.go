package hooks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/session"
	"gitmem/store"
)

// commitWrites commits what a call wrote to the store, and checks it.
func (h *handler) commitWrites() error {
	if h.memory.Store == nil {
		return nil
	}
	defer func() { h.fail(h.local.Release(h.ctx, h.state, h.touched.storeEdited...)) }()
	before := cmp.Or(h.state.StoreAtCall, h.storeHead())
	switch {
	case h.Tool == client.EditTool && len(h.touched.storeEdited) == 0:
		return nil
	case h.Tool == client.EditTool:
		for _, path := range h.touched.storeEdited {
			h.fail(h.commitFile(path))
		}
	case h.Tool == client.MemoryTool || h.commandWritesStore():
		if len(h.touched.storeEdited) > 0 || h.namesStore() {
			h.fail(h.commitFolder())
		}
		h.fail(h.noteWritesSince(before))
		// The personal store's history is not looked at, but the lesson counts.
		if !h.Failed && h.runsGitmem("add") && strings.Contains(h.Command, "--global") {
			h.state.Owed = nil
		}
	default:
		return nil
	}
	h.state.StoreAtCall = h.storeHead()
	return nil
}

// maxChecked keeps a bulk change from becoming a wall of advice.
const maxChecked = 3

func (h *handler) commitFile(path string) error {
	sent := ""
	if h.Whole {
		sent = h.Text
	}
	err := h.memory.Writer().CommitWrite(h.ctx, path, sent)
	if !h.Failed {
		h.rememberVersion(path)
	}
	var refusal *store.Refusal
	if errors.As(err, &refusal) {
		h.notify("write.held", "problem", refusal)
		return nil
	}
	if data, blob := h.onDisk(path); err == nil && !h.Failed && blob != "" {
		h.noteWritten(path)
		h.checkWritten(path, data)
	}
	return err
}

func (h *handler) noteWritesSince(before store.Revision) error {
	changes, err := h.ownChangesSince(before)
	for i, c := range changes {
		// The session knows this version only if it knew the one before.
		if known, ok := h.state.Versions[c.Path]; known == c.Old && (ok || len(changes) < maxListed) {
			h.state.Versions[c.Path] = c.New
		}
		if c.New == "" {
			continue
		}
		h.noteWritten(c.Path)
		if i < maxChecked {
			data, blobErr := h.memory.Store.Blob(c.New)
			h.fail(blobErr)
			if blobErr == nil {
				h.checkWritten(c.Path, data)
			}
		}
	}
	return err
}

// ownChangesSince lists what this session, or the person at it, has changed in
// the store since a revision. Another session's changes are left out.
func (h *handler) ownChangesSince(since store.Revision) ([]store.Change, error) {
	changes, err := h.memory.Store.Diff(since, h.storeHead())
	if err != nil || len(changes) == 0 {
		return nil, nil // a purge may have removed that revision
	}
	commits, err := h.memory.Store.Log(h.ctx, store.LogFilter{Limit: 50})
	own := map[[2]string]bool{}
	for _, commit := range commits {
		if commit.Session == h.Session || commit.Session == "" && commit.Time.After(h.state.Started.Add(-time.Second)) {
			for _, c := range commit.Changes {
				own[[2]string{c.Path, c.New}] = true
			}
		}
	}
	return slices.DeleteFunc(changes, func(c store.Change) bool { return !own[[2]string{c.Path, c.New}] }), err
}

func (h *handler) storeHead() (head store.Revision) {
	if h.memory.Store != nil {
		head, _ = h.memory.Store.Head() // every step that needs the store reports this
	}
	return head
}

func (h *handler) noteWritten(path string) {
	if id, isLesson := store.LessonID(path); isLesson {
		h.state.Written = session.Remember(h.state.Written, id)
	}
}

// captureWait is how long a start or a stop waits for another writer.
const captureWait = time.Second

// captureFolder commits what was changed in the store by other means than a
// tool call. While the store is busy that is left to whoever comes next.
func (h *handler) captureFolder() error {
	if h.memory.Store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(h.ctx, captureWait)
	defer cancel()
	if h.memory.Store.Busy(ctx) {
		return nil
	}
	_, err := h.memory.Writer().Refresh(h.ctx)
	return errors.Join(err, h.memory.NoteProject())
}

func (h *handler) commitFolder() error {
	known := h.memory.Store.Pending()
	pending, err := h.memory.Writer().RefreshAsSession(h.ctx)
	for _, refusal := range pending.Held {
		if !slices.Contains(known.Held, refusal) {
			h.notify("write.held", "problem", &refusal)
		}
	}
	if len(pending.Missing) > len(known.Missing) {
		h.notify("start.missing", "count", len(pending.Missing))
	}
	return err
}

// commandWritesStore reports whether a shell command may have changed lessons.
func (h *handler) commandWritesStore() bool {
	return h.Tool == client.ShellTool && h.memory.Store != nil && (len(h.touched.storeEdited) > 0 || h.namesStore() ||
		h.runsGitmem("add", "edit", "retire", "confirm", "rm", "resolve", "archive", "restore", "share", "unshare", "dream"))
}

// namesStore catches a script or an interpreter that was pointed at the store.
func (h *handler) namesStore() bool {
	_, inside := h.memory.StorePath(h.Cwd)
	named := strings.Contains(h.Command, h.memory.Store.Dir()) || strings.Contains(h.Command, ".gitmem") || strings.Contains(h.Command, "gitmem path")
	// What git does there is bring in other people's changes.
	return h.Tool == client.ShellTool && (inside || named) && !h.runs("git pull")
}

func (h *handler) runsGitmem(subcommands ...string) bool {
	return slices.ContainsFunc(h.effects.Commands, func(command string) bool {
		words := strings.Fields(command)
		return len(words) > 1 && strings.HasSuffix(strings.TrimSuffix(words[0], ".exe"), "gitmem") &&
			slices.ContainsFunc(words[1:min(len(words), 4)], func(word string) bool { return slices.Contains(subcommands, word) })
	})
}

func (h *handler) checkWritten(path string, data []byte) {
	if path == store.CorePath {
		h.checkCore(data)
	} else if id, isLesson := store.LessonID(path); isLesson {
		advice, err := h.memory.Lint(h.ctx, id, data)
		h.fail(err)
		for _, a := range advice {
			if a.Twin == "" || h.state.Once("duplicate:"+id) {
				h.notices = append(h.notices, a.Text)
			}
		}
	}
}
