package hooks

import (
	"errors"
	"maps"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/store"
)

// This file tells a context, once, when a lesson that it was given has been corrected or withdrawn.

// noteGiven records the versions of the lessons on a page, those that are only listed too.
func (e *event) noteGiven(page recall.Page) {
	for _, note := range page.Shown {
		if note.Lesson != nil && note.From == nil {
			e.seen.Given[note.Lesson.Key()] = note.Lesson.Rev
		}
	}
}

// knowChange keeps a context from being told of what it has just done to a file of the store.
func (e *event) knowChange(path string) {
	id, isLesson := store.LessonID(path)
	if !isLesson || e.seen.Given[id] == "" || e.runsGitmem("sync") { // a sync brings other people's changes
		return
	}
	delete(e.seen.Given, id)
	if item, err := e.library.Find(e.ctx, id, memory.View{}); err == nil && item.ID == id && item.Current() {
		e.seen.Given[id] = item.Rev
	}
}

// hasLessonsToCorrect holds if the context has been given lessons, and what is said now reaches it.
func hasLessonsToCorrect(e *event) bool {
	return len(e.seen.Given) > 0 && !e.Deaf && (e.Kind != beforeCall || !e.DropsEarlyContext)
}

// tellCorrections looks at no lesson while the stores are at the revision that it last saw.
func tellCorrections(e *event) error {
	revision, failed := e.library.Revision(e.ctx)
	if failed != nil || revision == "" || revision == e.seen.GivenAt {
		return failed
	}
	e.seen.GivenAt = revision
	for _, key := range slices.Sorted(maps.Keys(e.seen.Given)) {
		fate, err := e.library.FateOf(e.ctx, key, e.seen.Given[key])
		failed = errors.Join(failed, err)
		delete(e.seen.Given, key)
		if fate.Now != nil {
			e.seen.Given[fate.Now.Key()] = fate.Now.Rev
		}
		switch {
		case fate.Corrected:
			e.notify("given.corrected", "id", key)
		case fate.Withdrawn && fate.Now != nil:
			e.notify("given.replaced", "id", key, "other", fate.Now.Key())
		case fate.Withdrawn:
			e.notify("given.withdrawn", "id", key)
		default:
			continue
		}
		if fate.Reason != "" {
			e.quote(e.say.Text("given.reason", "id", key), fate.Reason)
		}
		if fate.Now != nil {
			e.notes = append(e.notes, recall.Note{Lesson: fate.Now, Why: "it corrects what the session was shown"})
		}
	}
	return failed
}
