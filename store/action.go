package store

import "strings"

// An Action is the kind of write that made a commit. It is kept in a trailer,
// so that programs need not read the subject, which is for people.
type Action string

// The actions that programs tell apart. A commit made with plain git has none,
// and one from a later release may have another.
const (
	ActionWrite   Action = "write" // any write that has no action of its own
	ActionImport  Action = "import"
	ActionShare   Action = "share"
	ActionUnshare Action = "unshare"
	ActionUndo    Action = "undo"
	// ActionPromote copies a project's lesson into the personal store.
	ActionPromote Action = "promote"
	// ActionArchive moves old text to the archive unasked, and teaches nothing.
	ActionArchive Action = "archive"
	// ActionTidy follows from another change, so that nobody means to undo it.
	ActionTidy Action = "tidy"
)

// SetAction says what kind of write this is. The default is [ActionWrite].
func (tx *Tx) SetAction(action Action) { tx.sign.action = action }

// actionOfSubject reads a commit of the first release, which had no action trailer.
func actionOfSubject(subject string) Action {
	switch {
	case strings.HasPrefix(subject, "Import "):
		return ActionImport
	case strings.HasPrefix(subject, "Share "):
		return ActionShare
	case strings.HasPrefix(subject, "Undo "):
		return ActionUndo
	case strings.HasPrefix(subject, "Unshare "):
		return ActionUnshare
	case strings.HasPrefix(subject, "Auto-archive "):
		return ActionArchive
	}
	return ActionWrite
}
