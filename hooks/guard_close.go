package hooks

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/upkeep"
)

// maxReviews bounds the session's state when hundreds of lessons match an edit.
const maxReviews = 100

// noteForReview remembers the lessons that apply to an edit, which the edit may
// have made untrue.
func (h *handler) noteForReview(notes []recall.Note) {
	for _, note := range notes {
		if note.Lesson == nil || note.Lesson.Global || len(h.state.Reviews) >= maxReviews {
			continue
		}
		if _, known := h.state.Reviews[note.Lesson.ID]; !known {
			h.state.Reviews[note.Lesson.ID], h.state.Closed = note.Lesson.Rev, false
		}
	}
}

// unreviewed lists the lessons that have been neither changed, closed nor
// confirmed. A second confirmation on one day may leave the file as it is.
func (h *handler) unreviewed(reviews map[string]string, since time.Time) (ids []string, err error) {
	for _, id := range slices.Sorted(maps.Keys(reviews)) {
		item, findErr := h.memory.Find(h.ctx, id, memory.View{})
		if findErr != nil || item.Rev != reviews[id] || !item.Current() {
			continue
		}
		d, loadErr := h.memory.Load(item)
		err = errors.Join(err, loadErr)
		if loadErr == nil && time.Time(d.LastConfirmed).Before(since.UTC().Truncate(24*time.Hour)) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// closeSession answers the close phrase with a checklist.
func (h *handler) closeSession() error {
	if !h.settings.Guard.Close || h.memory.Store == nil || recall.FromClient(h.Prompt) || !h.rules.Closes(h.Prompt) {
		return nil
	}
	h.state.Closed = true
	lines := []string{h.say("close.intro", "written", h.list(h.state.Written))}
	add := func(id string, ids []string, err error) {
		h.fail(err)
		if len(ids) > 0 {
			lines = append(lines, h.say(id, "ids", h.list(ids)))
		}
	}
	unreviewed, err := h.unreviewed(h.state.Reviews, h.state.Started)
	add("close.unreviewed", unreviewed, err)
	if len(unreviewed) == 0 {
		lines = append(lines, h.say("close.reviewed"))
	}
	related, err := h.relatedLessons()
	add("close.related", related, err)
	overdue, err := upkeep.Overdue(h.ctx, h.memory)
	add("close.overdue", overdue, err)
	debts, err := h.debts()
	add("close.debt", debts, err)
	lines = append(lines, h.modelCheckLine(), h.guardsLine())
	h.notices = append(h.notices, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	return nil
}

func (h *handler) relatedLessons() (ids []string, err error) {
	var subjects []string
	for _, c := range h.state.Commits {
		subjects = append(subjects, c.Subject)
	}
	items, err := h.lessonsAbout(h.state.Edited, subjects)
	for _, item := range items {
		if _, listed := h.state.Reviews[item.ID]; !listed && !slices.Contains(h.state.Written, item.ID) && len(ids) < maxSuggested {
			ids = append(ids, item.ID)
		}
	}
	return ids, err
}

func (h *handler) guardsLine() string {
	g := h.settings.Guard
	guards := map[string]bool{
		"close": g.Close, "record": g.Record, "task": g.Task, "sizes": g.Sizes, "lint": g.Lint,
		"subagents": g.Subagents, "models": g.Models, "selfcheck": g.Selfcheck, "conflict": g.Conflict,
	}
	var on, off []string
	for _, name := range slices.Sorted(maps.Keys(guards)) {
		if guards[name] {
			on = append(on, name)
		} else {
			off = append(off, name)
		}
	}
	return h.say("close.guards", "on", h.list(on), "off", h.list(off))
}

func (h *handler) leaveDebt() error {
	if !h.settings.Guard.Close {
		return nil
	}
	return h.local.LeaveDebt(h.state)
}

// debts lists what earlier sessions left unreviewed, and forgets what has been paid.
func (h *handler) debts() (ids []string, err error) {
	for _, debt := range h.local.Debts() {
		owed, findErr := h.unreviewed(debt.Reviews, debt.Since)
		ids, err = append(ids, owed...), errors.Join(err, findErr)
		if len(owed) == 0 && findErr == nil && !h.memory.Partial() {
			err = errors.Join(err, h.local.Settle(debt))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (h *handler) remindOfDebt() error {
	if !h.settings.Guard.Close || h.memory.Store == nil || h.Source == "compact" {
		return nil
	}
	ids, err := h.debts()
	if len(ids) > 0 {
		h.notify("start.debt", "ids", h.list(ids))
	}
	return err
}
