package hooks

import (
	"errors"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/rules"
)

func (h *handler) recallForPrompt() error {
	notes, err := recall.ForPrompt(h.ctx, h.memory, h.Cwd, h.Prompt, slices.Concat(h.state.Read, h.state.Edited))
	h.show(notes)
	return err
}

// triggered returns the notes of the rules and lessons that a call matches.
func (h *handler) triggered() ([]recall.Note, error) {
	byCommand, commandErr := recall.ForRules(h.ctx, h.memory, rules.Command, h.effects.Subjects()...)
	byEdit, editErr := recall.ForPaths(h.ctx, h.memory, rules.Edit, h.touched.edited)
	byRead, readErr := recall.ForPaths(h.ctx, h.memory, rules.Read, h.touched.read)
	notes := slices.Concat(byCommand, byEdit, byRead)
	if h.Kind == client.AfterTool || len(withAction(notes, rules.Deny)) == 0 { // a denied edit makes nothing untrue
		h.noteForReview(byEdit)
	}
	return notes, errors.Join(commandErr, editErr, readErr)
}

func (h *handler) triggerBefore() error {
	notes, err := h.triggered()
	if denying := withAction(notes, rules.Deny); len(denying) > 0 {
		h.refuse(denied, h.say("deny.intro"))
		h.notes = denying
		return err
	}
	var keys []string
	for _, note := range withAction(notes, rules.Pause) {
		// A lesson's own paths ask only that it has been seen. A rule asks for a pause.
		if key := pauseKey(note); h.awaitsModel(key) || !h.seen.Paused[key] && (note.Rule != "" || !h.seen.Shown[note.Key()]) {
			keys, h.notes = append(keys, key), append(h.notes, note)
		}
	}
	if len(keys) > 0 {
		h.pause(h.say("pause.intro"), keys...)
	}
	if len(keys) > 0 || !h.client.DropsEarlyContext {
		h.offer(notes)
	}
	return err
}

// triggerAfter gives what could not be given before the call, and what its failure calls for.
func (h *handler) triggerAfter() error {
	notes, err := h.triggered()
	h.offer(slices.DeleteFunc(notes, func(n recall.Note) bool { return n.Action == rules.Deny }))
	if h.Tool == client.ShellTool && h.Output != "" {
		byError, errorErr := recall.ForError(h.ctx, h.memory, h.Output)
		h.show(byError)
		err = errors.Join(err, errorErr)
	}
	return err
}

// offer shows notes once. Those that do not fit are counted once too, so that a
// folder with hundreds of lessons does not yield a new page on every call.
func (h *handler) offer(notes []recall.Note) {
	for _, note := range notes {
		if !h.seen.Shown[note.Key()] && !h.seen.Offered[note.Key()] {
			h.notes, h.seen.Offered[note.Key()] = append(h.notes, note), true
		}
	}
}

func withAction(notes []recall.Note, action rules.Action) []recall.Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n recall.Note) bool { return n.Action != action })
}

func pauseKey(n recall.Note) string {
	if n.Rule != "" {
		return "rule:" + n.Rule
	}
	return n.Key()
}
