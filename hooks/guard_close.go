package hooks

import (
	"context"
	"errors"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
	"gitmem/templates"
)

// A closeGuard has a session review the lessons that applied to its edits: at
// the close phrase, or else at the next session's start.
type closeGuard struct {
	event       *client.Event
	memory      *memory.Memory
	say         templates.Messages
	picksModels bool
	work        session.Journal

	review *session.Review
}

// maxReviews bounds the session's state when hundreds of lessons match an edit.
const maxReviews = 100

func noteForReview(review *session.Review, notes []recall.Note) {
	for _, note := range notes {
		if !note.ByEdit || note.Lesson == nil || note.Lesson.Global || note.From != nil ||
			len(review.Reviews) >= maxReviews {
			continue
		}
		if _, known := review.Reviews[note.Lesson.ID]; !known {
			review.Reviews[note.Lesson.ID] = note.Lesson.Rev
			review.Closed = false
		}
	}
}

func (g closeGuard) closeSession(ctx context.Context) (answer, error) {
	g.review.Closed = true
	checklist, err := upkeep.Checklist(ctx, g.memory, g.work, *g.review, g.picksModels)
	return notice(checklist), err
}

func (g closeGuard) leaveDebt(context.Context) (answer, error) {
	return answer{}, session.Dir(g.memory.Local()).LeaveDebt(g.event.Session, g.work.Started, *g.review)
}

func (g closeGuard) remindOfDebt(ctx context.Context) (a answer, err error) {
	ids, paid, err := upkeep.Debts(ctx, g.memory)
	for _, debt := range paid {
		err = errors.Join(err, session.Dir(g.memory.Local()).Settle(debt))
	}
	if len(ids) > 0 {
		a.notify(g.say.Text("start.debt", "ids", g.say.List(ids)))
	}
	return a, err
}
