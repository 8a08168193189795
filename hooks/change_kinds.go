package hooks

import (
	"context"
	"slices"

	"gitmem/internal/memory"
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

// hiddenChanges asks git whether the files that scripts changed are new or gone.
// It returns nil if no rule tells the kinds apart.
func hiddenChanges(ctx context.Context, lib *memory.Library, paths []string, committed bool) []rules.Change {
	if !slices.ContainsFunc(lib.Rules().Rules(), func(r rules.Rule) bool {
		return slices.ContainsFunc(r.Triggers, func(t rules.Trigger) bool { return t.IsChange() && t != rules.Edit })
	}) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	// After a timeout the files count as modified.
	found, _ := lib.Project.UncommittedChanges(ctx)
	if committed {
		const commitsInATurn = 20
		recent, _ := lib.Project.RecentChanges(ctx, commitsInATurn)
		found = append(found, recent...)
	}
	kinds := map[string]rules.Trigger{}
	for _, change := range slices.Backward(found) { // so that the newest wins
		switch change.Kind {
		case 'R':
			kinds[change.From] = rules.Delete
			kinds[change.Path] = rules.Create
		case 'A':
			kinds[change.Path] = rules.Create
		case 'D':
			kinds[change.Path] = rules.Delete
		default:
			kinds[change.Path] = rules.Modify
		}
	}
	changes := make([]rules.Change, len(paths))
	for i, path := range paths {
		changes[i] = rules.Change{Path: path, Kind: kinds[path]}
	}
	return changes
}
