package upkeep

import (
	"context"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/store"
)

// A Summary is the size of the last plan, kept in cache/dream.json.
type Summary struct {
	Head      store.Revision `json:"head"`
	Day       time.Time      `json:"day"`
	Changes   int            `json:"changes"`
	Questions int            `json:"questions"`
}

func summaryFile(m *memory.Memory) string { return m.Local("cache", "dream.json") }

func (p *Plan) summary() Summary {
	s := Summary{Day: memory.Today(), Changes: p.Changes(), Questions: p.Questions()}
	if p.Applied {
		s.Changes = 0
	} else if p.Core != nil && p.Core.onlyFigures {
		s.Changes-- // true every week, and so not news
	}
	return s
}

func (p *Plan) saveSummary(m *memory.Memory) {
	s := p.summary()
	s.Head, _ = m.Store.Head()
	_ = fsutil.WriteJSON(summaryFile(m), s) // only a cache
}

// PlanSize returns the size of today's plan, and plans only if the memory has changed.
func PlanSize(ctx context.Context, m *memory.Memory) (Summary, error) {
	head, err := m.Store.Head()
	if s := fsutil.ReadState[Summary](summaryFile(m)); err != nil || s.Head == head && s.Day.Equal(memory.Today()) {
		return s, err
	}
	plan, err := Dream(ctx, m)
	if err != nil {
		return Summary{}, err
	}
	return plan.summary(), nil
}

func mentionFile(m *memory.Memory) string { return m.Local("dream-mentioned.json") }

func mentionDue(m *memory.Memory) bool {
	// A mention from the future was made by a wrong clock.
	return memory.Now().Sub(fsutil.ReadState[time.Time](mentionFile(m))).Abs() >= 7*day
}

// A store up to this size is planned while a session starts, if need be.
const plannedAtOnce = 200

// Mention returns the plan's size if it is not empty and nobody has been told
// for a week, and notes that someone now has.
func Mention(ctx context.Context, m *memory.Memory) (s Summary, tell bool, err error) {
	if !mentionDue(m) {
		return s, false, nil
	}
	s = fsutil.ReadState[Summary](summaryFile(m))
	if total, err := m.Count(ctx); err == nil && total <= plannedAtOnce && !m.Partial() {
		s, err = PlanSize(ctx, m)
		if err != nil {
			return s, false, err
		}
	}
	if s.Changes+s.Questions == 0 {
		return s, false, nil
	}
	return s, true, fsutil.WriteJSON(mentionFile(m), memory.Now())
}
