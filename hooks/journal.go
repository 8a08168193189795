package hooks

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// How much of each text the work journal keeps.
const (
	taskExcerpt    = 200
	commandExcerpt = 120
	answerExcerpt  = 400
)

// gitPatience is how long a hook waits for an answer about the project that it
// can do without.
const gitPatience = 1500 * time.Millisecond

func (h *handler) journalEvent() error {
	s := h.state
	s.Client, s.Ended = h.client.Name, false
	if h.Agent == "" {
		s.Root, s.Branch, s.Model = h.memory.Project.Root, h.memory.Project.Branch(), cmp.Or(h.Model, s.Model)
	}
	if s.StoreAtStart.Shared == "" {
		s.StoreAtStart = h.storeHead()
	}
	if s.FirstHead == "" {
		s.FirstHead = h.memory.Project.Head(h.ctx)
	}
	return nil
}

func (h *handler) beginTurn() error {
	h.seen.Unseen = nil
	if recall.FromClient(h.Prompt) {
		return nil
	}
	// A turn that the user interrupted had no stop, so its commands still count.
	if !h.state.Turn.RanShell {
		h.state.Turn = session.Turn{Started: time.Now()}
	}
	// "Yes, go on" says nothing of the task.
	if task := session.Excerpt(h.Prompt, taskExcerpt); len(strings.Fields(task)) > 3 || h.state.Task == "" {
		h.state.Task = task
	}
	h.markHead(h.memory.Project)
	h.state.StoreAtCall = h.storeHead()
	return nil
}

func (h *handler) journalCall() error {
	s := h.state
	if h.Tool == client.ShellTool {
		// One that writes a lesson holds its text, which may be sensitive, and a recap is volunteered.
		if !h.commandWritesStore() {
			s.Commands = session.Remember(s.Commands, session.Excerpt(h.Command, commandExcerpt))
		}
		s.Turn.RanShell = true
		if s.Turn.Started.IsZero() { // its start went unseen
			s.Turn.Started = time.Now().Add(-time.Minute)
		}
	}
	if h.Failed {
		return nil
	}
	s.Read, s.Edited = session.Remember(s.Read, h.touched.read...), session.Remember(s.Edited, h.touched.edited...)
	if len(h.touched.edited) > 0 {
		s.Edits, s.Turn.Edited = s.Edits+1, session.Remember(s.Turn.Edited, h.touched.edited...)
	}
	return nil
}

func (h *handler) journalTurn() error {
	s := h.state
	// The answer to a reminder is not where the work stopped.
	if h.Answer != "" && (!h.StopActive || s.Answer == "") {
		s.Answer = session.Excerpt(h.Answer, answerExcerpt)
	}
	if s.FirstHead == "" || len(s.Turn.Edited) == 0 && !s.Turn.RanShell {
		return nil
	}
	ctx, cancel := context.WithTimeout(h.ctx, gitPatience)
	defer cancel()
	// The first commit may since have been rebased away; the summary is a nicety.
	s.Diff, _ = h.memory.Project.DiffSummary(ctx, s.FirstHead)
	return nil
}
