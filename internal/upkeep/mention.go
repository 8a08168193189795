package upkeep

import (
	"context"
	"fmt"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/session"
)

// A Summary is the size of a plan.
type Summary struct {
	Changes   int `json:"changes"`
	Questions int `json:"questions"`
}

// summaryKey names what a plan is made from: the lessons and the day.
func summaryKey(m *memory.Memory) string {
	head, _ := m.Store.Head() // planning reports a store that cannot be read
	return fmt.Sprint(head, memory.Today().Unix())
}

// lastSummary returns the size of the last plan that was made, however old.
func lastSummary(m *memory.Memory) Summary {
	s, _ := local.Last[Summary](m.Local(), local.Dream)
	return s
}

func (p *Plan) summary() Summary {
	s := Summary{Changes: p.Changes(), Questions: p.Questions()}
	if p.Applied {
		s.Changes = 0
	} else if p.Core != nil && p.Core.onlyFigures {
		s.Changes-- // true every week, and so not news
	}
	return s
}

func (p *Plan) saveSummary(m *memory.Memory) { m.Local().Keep(local.Dream, summaryKey(m), p.summary()) }

// PlanSize returns the size of today's plan, and plans only if the memory has changed.
func PlanSize(ctx context.Context, m *memory.Memory) (Summary, error) {
	return local.Cached(m.Local(), local.Dream, summaryKey(m), func() (Summary, error) {
		plan, err := Dream(ctx, m)
		if err != nil {
			return Summary{}, err
		}
		return plan.summary(), nil
	})
}

func mentionDue(m *memory.Memory) bool {
	// A mention from the future was made by a wrong clock.
	return memory.Now().Sub(session.LastReminders(m.Local()).Dream).Abs() >= 7*day
}

// A store up to this size is planned while a session starts, if need be.
const plannedAtOnce = 200

// Mention returns the plan's size if it is not empty and nobody has been told
// for a week, and notes that someone now has.
func Mention(ctx context.Context, m *memory.Memory) (s Summary, tell bool, err error) {
	if !mentionDue(m) {
		return s, false, nil
	}
	s = lastSummary(m)
	if total, err := m.Count(ctx); err == nil && total <= plannedAtOnce && !m.Behind() {
		s, err = PlanSize(ctx, m)
		if err != nil {
			return s, false, err
		}
	}
	if s.Changes+s.Questions == 0 {
		return s, false, nil
	}
	return s, true, session.UpdateReminders(ctx, m.Local(), func(r *session.Reminders) { r.Dream = memory.Now() })
}
