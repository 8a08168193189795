package hooks

import (
	"fmt"
	"os"
	"slices"

	"gitmem/internal/session"
)

// To spare the agent a wait, most clients run no hook after a read, and some none after an edit of
// code. A read counts as made once it goes ahead. An edit may yet be turned down by the user, so
// this file has a later event find out from the file whether it was made.

// maxEditing drops the edits that were turned down in sub-agents, which have no stop.
const maxEditing = 16

// expectEdit keeps an edit that goes ahead, until it is reported or found to be made. The store's
// files are left out: to take another session's change for this edit would blind the conflict guard.
func expectEdit(e *event) error {
	if len(e.Files) != 1 || len(e.call.Edited) == 0 {
		return nil
	}
	file := e.Files[0]
	editing := slices.DeleteFunc(e.state.Editing, func(edit session.Edit) bool { return edit.Path == file })
	if e.Kind == beforeCall {
		editing = append(editing, session.Edit{Agent: e.Agent, Path: file, Names: e.call.Edited, Stamp: stampOf(file)})
	}
	e.state.Editing = editing[max(0, len(editing)-maxEditing):]
	return nil
}

// stampOf returns a text that changes when a file is written, or "" if there is no such file.
func stampOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// findMadeEdits does for each expected edit whose file has changed what a hook after it would have
// done. The others may still wait for the user's permission, until their turn is over.
func findMadeEdits(e *event) error {
	turnIsOver := e.Kind == stop || e.Kind == end || e.Kind == prompt && cutsTurnShort(e)
	e.state.Editing = slices.DeleteFunc(e.state.Editing, func(edit session.Edit) bool {
		if stampOf(edit.Path) == edit.Stamp {
			return turnIsOver && edit.Agent == e.Agent
		}
		e.countEdit(edit.Names)
		e.followFiles(edit.Names, true)
		e.state.Progress.Ran = nil // a command may have ended while the edit waited
		// Said at a stop, it would hold that up. The next start checks every file.
		if sizesOn(e) && edit.Agent == e.Agent && (e.Kind == beforeCall || e.Kind == prompt) {
			e.checkInstructionsAmong(edit.Names)
		}
		return true
	})
	return nil
}
