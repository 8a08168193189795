package hooks

import (
	"slices"

	"gitmem/internal/session"
	"gitmem/rules"
)

// noteCreated records which files a call is about to create. Afterwards the disk cannot tell.
func noteCreated(turn *session.Turn, changes []rules.Change) {
	for _, change := range changes {
		turn.Creating = slices.DeleteFunc(turn.Creating, func(path string) bool { return path == change.Path })
		if change.Kind == rules.Create {
			turn.Creating = session.Remember(turn.Creating, change.Path)
		}
	}
}

// withCreated corrects the changes of a call that has been made.
func withCreated(turn *session.Turn, changes []rules.Change) []rules.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		if slices.Contains(turn.Creating, change.Path) {
			changes[i].Kind = rules.Create
			changes[i].Removed = ""
		}
	}
	return changes
}
