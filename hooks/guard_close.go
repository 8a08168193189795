package hooks

import (
	"errors"

	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
)

// The close guard has a session review the lessons that applied to its edits: at
// the close phrase, or else at the next session's start.

// maxReviews bounds the session's state when hundreds of lessons match an edit.
const maxReviews = 100

// noteForReview keeps the lessons that apply to an edit, which may have made them untrue.
func (e *event) noteForReview(notes []recall.Note) {
	review := &e.state.Review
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

func closeSession(e *event) error {
	e.state.Closed, e.state.HandedOver = true, true
	checklist, err := upkeep.Checklist(e.ctx, e.memory, e.state.Journal, e.state.Review, e.client.PicksModels)
	e.notices = append(e.notices, checklist)
	return err
}

func leaveDebt(e *event) error { return session.LeaveDebt(e.local, e.state) }

func remindOfDebt(e *event) error {
	ids, paid, err := upkeep.Debts(e.ctx, e.memory)
	for _, debt := range paid {
		err = errors.Join(err, session.Settle(e.local, debt))
	}
	if len(ids) > 0 {
		e.tell("start.debt", "ids", e.say.List(ids))
	}
	return err
}
