package hooks

import (
	"context"
	"errors"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A recordGuard asks for a lesson at a stop: once for each commit, and once in
// a session of many edits and no commit. It backs off while that yields nothing.
type recordGuard struct {
	memory     *memory.Memory
	settings   *rules.Settings
	say        templates.Messages
	own        ownChanges
	work       session.Journal
	atStart    store.Revision
	unattended bool

	told     session.Told
	owing    *session.Owing
	learning *session.Learning
}

// After this many reminders in a row that yield nothing, firstSkip occasions
// are passed over. That doubles with each further one.
const (
	fruitlessInSession = 2
	fruitlessOnMachine = 3
	firstSkip, maxSkip = 8, 32
)

func (g recordGuard) remind(ctx context.Context) (answer, error) {
	owed, minEdits := g.owing.Owed, g.settings.Record.MinEdits
	g.owing.Owed = nil
	var since store.Revision
	var reminder string
	switch {
	case len(owed) > 0:
		since = g.owing.StoreAtCommit
		reminder = g.say.Text("record.commit", "commits", g.say.List(owed))
	case len(g.work.Commits) == 0 && minEdits > 0 && g.work.Edits >= minEdits && g.told.Once("record-edits"):
		since = g.atStart
		reminder = g.say.Text("record.edits", "count", g.work.Edits)
	default:
		return answer{}, nil
	}
	if recorded, err := recordedSince(ctx, g.own, since); err != nil || recorded {
		return answer{}, err
	}
	if g.unattended {
		return answer{}, g.propose(ctx, owed)
	}
	// One request is enough for a stop, and a correction has just made one.
	if g.learning.StoreAtBlock != (store.Revision{}) {
		return answer{}, nil
	}
	due, err := g.due()
	if !due {
		return answer{}, err
	}
	g.learning.StoreAtBlock = storeHead(g.memory)
	return notice(reminder), err
}

// due counts an occasion for a reminder, and takes the reminder for fruitless
// until noteYield finds otherwise.
func (g recordGuard) due() (bool, error) {
	local := session.Dir(g.memory.Local())
	b := local.Backoff()
	if b.Skip > 0 {
		b.Skip--
		return false, local.SaveBackoff(b)
	}
	b.Fruitless++
	g.learning.Reminders++
	if b.Fruitless >= fruitlessOnMachine || g.learning.Reminders >= fruitlessInSession {
		doublings := min(max(0, b.Fruitless-fruitlessOnMachine), 8)
		b.Skip = min(firstSkip<<doublings, maxSkip)
	}
	return true, local.SaveBackoff(b)
}

// noteYield ends the backing off if the last blocked stop was answered with a lesson.
func (g recordGuard) noteYield(ctx context.Context) (answer, error) {
	since := g.learning.StoreAtBlock
	if since == (store.Revision{}) {
		return answer{}, nil
	}
	g.learning.StoreAtBlock = store.Revision{}
	if recorded, err := recordedSince(ctx, g.own, since); err != nil || !recorded {
		return answer{}, err
	}
	g.learning.Reminders, g.learning.Corrections = 0, 0
	return answer{}, session.Dir(g.memory.Local()).SaveBackoff(session.Backoff{})
}

// propose keeps those of the commits that revert something or explain a fix as candidates.
func (g recordGuard) propose(ctx context.Context, hashes []string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	for _, hash := range hashes {
		commits, _ := g.memory.Project.Commits(ctx, hash, 1) // `gitmem learn` finds what is missed here
		for _, commit := range commits {
			if c, ok := learn.Unrecorded(commit); ok {
				err = errors.Join(err, learn.Propose(g.memory.Workspace, c))
			}
		}
	}
	return err
}

func recordedSince(ctx context.Context, own ownChanges, since store.Revision) (bool, error) {
	changes, err := own.after(ctx, since)
	return slices.ContainsFunc(changes, func(c store.Change) bool {
		_, isLesson := store.LessonID(c.Path)
		return isLesson && c.New != ""
	}), err
}

// sparingScripts keeps a step from blocking the stop of an unattended run,
// where the agent's next words would replace the answer that a script is
// waiting for. The edit of a forbidden file is still worth that.
func sparingScripts(unattended bool, s step) step {
	return func(ctx context.Context) (answer, error) {
		a, err := s(ctx)
		if unattended && !slices.ContainsFunc(a.notes, func(n recall.Note) bool { return n.Action == rules.Deny }) {
			return answer{}, err
		}
		return a, err
	}
}
