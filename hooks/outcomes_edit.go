package hooks

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory/usage"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// A note on an edit is amended if the text that it matched is gone by the turn's end, or, if the edit
// removed that text, is back. The file may hold the same text elsewhere, so the matches are counted.

const (
	maxFollowedFiles = 8
	maxFollowedSize  = 1 << 20
)

func awaitsAmendment(e *event) bool { return len(e.state.Awaited.Notes) > 0 }

// awaitAmendment counts a note if it is about the text of an edit.
func (e *event) awaitAmendment(n recall.Note) {
	cause := e.causeOf(n)
	aboutText := func(t *rules.Trigger) bool { return t.Adds() || t.Removes() }
	if !n.Caught && !n.ByEdit || !slices.ContainsFunc(e.triggersOf(cause), aboutText) {
		return
	}
	note := session.AwaitedNote{Cause: cause, Day: usage.Today(), Files: n.Files[:min(len(n.Files), maxFollowedFiles)]}
	e.count(note.Day, usage.Outcomes{Noted: 1}, cause)
	now, known := e.excess(note)
	if note.Before = now; e.Kind != beforeCall {
		markMade(&note, now)
	}
	if known {
		e.state.Awaited.Notes = append(e.state.Awaited.Notes, note)
	}
}

// markMade records that a note's edit is in its files. If they were not seen without it, all of the text has to go.
func markMade(note *session.AwaitedNote, now int) {
	if note.Made = true; now <= note.Before {
		note.Before = min(0, now-1)
	}
}

// excess returns the [rules.Trigger.Excess] of a note's files as they are now, if that can be told.
func (e *event) excess(note session.AwaitedNote) (sum int, known bool) {
	triggers := e.triggersOf(note.Cause)
	for _, file := range note.Files {
		content, err := fsutil.ReadUpTo(filepath.Join(e.project.Root, file), maxFollowedSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, false
		}
		for _, t := range triggers {
			sum += t.Excess(string(content))
		}
	}
	return sum, len(triggers) > 0
}

// followEdit notices that the edit which got a note has gone through. One that fails or is turned down amends nothing.
func followEdit(e *event) error {
	e.followFiles(e.call.Edited, e.Kind == afterCall && !e.Failed)
	return nil
}

// followFiles looks for the awaited edits of these files, which may be known to have been made.
func (e *event) followFiles(files []string, made bool) {
	isEdited := func(file string) bool { return slices.Contains(files, file) }
	for i := range e.state.Awaited.Notes {
		note := &e.state.Awaited.Notes[i]
		if note.Made || !slices.ContainsFunc(note.Files, isEdited) {
			continue
		}
		if now, known := e.excess(*note); known && (now > note.Before || made) {
			markMade(note, now)
		}
	}
}

// settleNotes counts the notes that have been amended. The others keep their chance if the stop is being held up.
func settleNotes(e *event) error {
	goesOn := e.Kind == stop && (e.Agent != "" || len(e.notices)+len(e.notes) > 0)
	e.state.Awaited.Notes = slices.DeleteFunc(e.state.Awaited.Notes, func(note session.AwaitedNote) bool {
		now, known := e.excess(note)
		amended := note.Made && known && now <= note.Before
		if amended {
			e.count(note.Day, usage.Outcomes{Amended: 1}, note.Cause)
		}
		return amended || !goesOn
	})
	return nil
}
