package upkeep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// maxRelated keeps the checklist's list of related lessons short.
const maxRelated = 5

// Checklist returns what a session should do before it closes. With an error it
// still has the lines that could be made. picksModels adds the model check.
func Checklist(
	ctx context.Context, m *memory.Memory, work session.Journal, review session.Review, picksModels bool,
) (string, error) {
	settings := &m.Rules().Settings
	say := templates.MessagesFor(settings)
	unreviewed, reviewErr := unreviewed(ctx, m, review.Reviews, work.Started)
	related, relatedErr := relatedLessons(ctx, m, work, review)
	overdue, overdueErr := overdueIDs(ctx, m)
	debts, _, debtErr := Debts(ctx, m)

	lines := []string{say.Text("close.intro", "written", say.List(work.Written))}
	add := func(message string, ids []string) {
		if len(ids) > 0 {
			lines = append(lines, say.Text(message, "ids", say.List(ids)))
		}
	}
	add("close.unreviewed", unreviewed)
	if len(unreviewed) == 0 {
		lines = append(lines, say.Text("close.reviewed"))
	}
	add("close.related", related)
	add("close.overdue", overdue)
	add("close.debt", debts)
	if picksModels && settings.Guard.Models {
		if request := ModelCheckRequest(m.Library); request != "" {
			lines = append(lines, "- "+request)
		} else {
			lines = append(lines, say.Text("close.models_fine"))
		}
	}
	lines = append(lines, guardsLine(settings, say))
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return strings.Join(lines, "\n"), errors.Join(reviewErr, relatedErr, overdueErr, debtErr)
}

// ModelCheckRequest asks the agent to check the model line-up, or is "" if that is not due.
func ModelCheckRequest(lib *memory.Library) string {
	settings, models := &lib.Rules().Settings, session.LastReminders(lib.Local()).Models
	if !session.CheckDue(settings.Models.CheckHours, models.Checked, lib.Link().Created) {
		return ""
	}
	known := strings.Join(models.Known(settings.Models.Known), ", ")
	return templates.MessagesFor(settings).Text("models.check", "known", known)
}

// unreviewed lists the lessons that have been neither changed, closed nor
// confirmed. A second confirmation on one day may leave the file as it is.
func unreviewed(
	ctx context.Context, m *memory.Memory, reviews map[string]string, since time.Time,
) (ids []string, failed error) {
	for _, id := range slices.Sorted(maps.Keys(reviews)) {
		item, err := m.Find(ctx, id, memory.View{})
		if err != nil || item.Rev != reviews[id] || !item.Current() {
			continue
		}
		d, err := m.Load(item)
		if err != nil {
			failed = errors.Join(failed, err)
		} else if time.Time(d.LastConfirmed).Before(since.UTC().Truncate(24 * time.Hour)) {
			ids = append(ids, id)
		}
	}
	return ids, failed
}

// relatedLessons lists the lessons that fit a session's work, besides those that it wrote or has to review.
func relatedLessons(
	ctx context.Context, m *memory.Memory, work session.Journal, review session.Review,
) (ids []string, err error) {
	var subjects []string
	for _, c := range work.Commits {
		subjects = append(subjects, c.Subject)
	}
	items, err := recall.Related(ctx, m.Library, work.Edited, subjects)
	for _, item := range items {
		_, listed := review.Reviews[item.Key()]
		if !listed && !slices.Contains(work.Written, item.Key()) && len(ids) < maxRelated {
			ids = append(ids, item.Key())
		}
	}
	return ids, err
}

// Debts lists the lessons that earlier sessions left unreviewed, and the debts
// that have been paid in full.
func Debts(ctx context.Context, m *memory.Memory) (ids []string, paid []session.Debt, failed error) {
	for _, debt := range session.Debts(m.Local()) {
		owed, err := unreviewed(ctx, m, debt.Reviews, debt.Since)
		ids = append(ids, owed...)
		failed = errors.Join(failed, err)
		if len(owed) == 0 && err == nil && !m.Behind() {
			paid = append(paid, debt)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), paid, failed
}

func guardsLine(settings *rules.Settings, say templates.Messages) string {
	g := settings.Guard
	guards := map[string]bool{
		"close": g.Close, "record": g.Record, "task": g.Task, "sizes": g.Sizes, "lint": g.Lint,
		"subagents": g.Subagents, "models": g.Models, "selfcheck": g.Selfcheck, "conflict": g.Conflict,
		"teammates": settings.Guard.Teammates,
	}
	var on, off []string
	for _, name := range slices.Sorted(maps.Keys(guards)) {
		if guards[name] {
			on = append(on, name)
		} else {
			off = append(off, name)
		}
	}
	return say.Text("close.guards", "on", say.List(on), "off", say.List(off))
}
