package upkeep

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
)

// monthWeeks is how many whole weeks count as the past month, beside the present one.
const monthWeeks = 4

// Results say what came of pauses and notes in the past month. No list is nil.
type Results struct {
	From     string         `json:"from"` // the month's first day, a Monday
	Outcomes usage.Outcomes `json:"outcomes"`
	Lessons  []LessonResult `json:"lessons"`          // those that stopped most first
	Weeks    []WeekResult   `json:"weeks"`            // for longer than the month, oldest first
	Clones   int            `json:"clones,omitempty"` // whose counts these are, for a team
}

// A LessonResult is the outcomes of one lesson, or of a rule that names none.
type LessonResult struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Rule        bool   `json:"rule,omitempty"`
	usage.Outcomes
}

// A WeekResult is the outcomes of one week.
type WeekResult struct {
	Week string `json:"week"` // its Monday
	usage.Outcomes
}

// TeamResults adds up the counts that the team's clones share.
func TeamResults(ctx context.Context, m *memory.Memory) (Results, error) {
	byClone, err := m.TeamCounts()
	if err != nil {
		return Results{}, err
	}
	r, err := resultsOf(ctx, m, slices.Concat(byClone...))
	r.Clones = len(byClone)
	return r, err
}

// OwnResults adds up this machine's counts.
func OwnResults(ctx context.Context, m *memory.Memory) (Results, error) {
	return resultsOf(ctx, m, usage.Total(m.Local()).Counts)
}

func resultsOf(ctx context.Context, m *memory.Memory, counts []usage.Count) (Results, error) {
	r := Results{From: usage.WeeksAgo(monthWeeks), Lessons: []LessonResult{}}
	byWeek, byKey := map[string]*usage.Outcomes{}, map[string]usage.Outcomes{}
	r.Weeks = make([]WeekResult, usage.Weeks)
	for i := range r.Weeks {
		r.Weeks[i].Week = usage.WeeksAgo(usage.Weeks - 1 - i)
		byWeek[r.Weeks[i].Week] = &r.Weeks[i].Outcomes
	}
	for _, c := range counts {
		week := byWeek[usage.WeekOf(c.Day)]
		if week == nil {
			continue
		}
		if week.Add(c.Outcomes); c.Day < r.From {
			continue
		}
		r.Outcomes.Add(c.Outcomes)
		for _, key := range c.Keys {
			sum := byKey[key]
			sum.Add(c.Outcomes)
			byKey[key] = sum
		}
	}
	if len(byKey) == 0 {
		return r, nil
	}
	// Only what exists here is named, so no text from another clone's counts is ever shown.
	items, err := m.List(ctx, memory.Filter{All: true})
	for _, item := range items {
		if sum, counted := byKey[item.Key()]; counted {
			r.Lessons = append(r.Lessons, LessonResult{ID: item.Key(), Description: item.Description, Outcomes: sum})
		}
	}
	for key, sum := range byKey {
		if name, isRule := strings.CutPrefix(key, usage.RulePrefix); isRule && len(m.Rules().TriggersOf(name)) > 0 {
			r.Lessons = append(r.Lessons, LessonResult{ID: name, Rule: true, Outcomes: sum})
		}
	}
	slices.SortFunc(r.Lessons, func(a, b LessonResult) int {
		return cmp.Or(b.Stopped()-a.Stopped(), cmp.Compare(a.ID, b.ID))
	})
	return r, err
}

// Ranked returns the lessons that have some of one outcome, those with most first.
func (r Results) Ranked(outcome func(usage.Outcomes) int) []LessonResult {
	lessons := slices.DeleteFunc(slices.Clone(r.Lessons), func(l LessonResult) bool { return outcome(l.Outcomes) == 0 })
	slices.SortStableFunc(lessons, func(a, b LessonResult) int { return outcome(b.Outcomes) - outcome(a.Outcomes) })
	return lessons
}
