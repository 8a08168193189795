package hooks

import (
	"context"
	"slices"

	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A recordGuard asks for a lesson at a stop: once for each commit, and once in
// a session of many edits and no commit.
type recordGuard struct {
	settings *rules.Settings
	say      templates.Messages
	own      ownChanges
	work     session.Journal
	atStart  store.Revision

	told  session.Told
	owing *session.Owing
}

func (g recordGuard) remind(ctx context.Context) (answer, error) {
	owed, minEdits := g.owing.Owed, g.settings.Record.MinEdits
	g.owing.Owed = nil
	switch {
	case len(owed) > 0:
		return g.unlessRecorded(ctx, g.owing.StoreAtCommit, g.say.Text("record.commit", "commits", g.say.List(owed)))
	case len(g.work.Commits) == 0 && minEdits > 0 && g.work.Edits >= minEdits && g.told.Once("record-edits"):
		return g.unlessRecorded(ctx, g.atStart, g.say.Text("record.edits", "count", g.work.Edits))
	}
	return answer{}, nil
}

func (g recordGuard) unlessRecorded(ctx context.Context, since store.Revision, reminder string) (answer, error) {
	changes, err := g.own.after(ctx, since)
	recorded := slices.ContainsFunc(changes, func(c store.Change) bool {
		_, isLesson := store.LessonID(c.Path)
		return isLesson && c.New != ""
	})
	if err != nil || recorded {
		return answer{}, err
	}
	return notice(reminder), nil
}
