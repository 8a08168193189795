package hooks

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
	"gitmem/store"
)

// The record guard asks for a lesson at a stop: once for each commit, and once in
// a session of many edits and no commit. It backs off while that yields nothing.

// After this many reminders in a row that yield nothing, firstSkip occasions
// are passed over. That doubles with each further one.
const (
	fruitlessInSession = 2
	fruitlessOnMachine = 3
	firstSkip, maxSkip = 8, 32
)

func remindToRecord(e *event) error {
	owed, minEdits := e.state.Owed, e.settings.Record.MinEdits
	e.state.Owed = nil
	var since store.Revision
	var reminder string
	switch {
	case len(owed) > 0:
		since = e.state.StoreAtCommit
		reminder = e.say.Text("record.commit", "commits", e.say.List(owed))
	case len(e.state.Commits) == 0 && minEdits > 0 && e.state.Edits >= minEdits && e.state.Told.First("record-edits"):
		since = e.state.StoreAtStart
		reminder = e.say.Text("record.edits", "count", e.state.Edits)
	default:
		return nil
	}
	if recorded, err := e.recordedSince(since); err != nil || recorded {
		return err
	}
	if e.Unattended {
		return e.proposeCommits(owed)
	}
	// One request is enough for a stop, and a correction has just made one.
	if e.state.Learning.StoreAtBlock != (store.Revision{}) {
		return nil
	}
	due, err := e.reminderIsDue()
	if due {
		e.state.Learning.StoreAtBlock = e.storeHead()
		e.notices = append(e.notices, reminder)
	}
	return err
}

// reminderIsDue counts an occasion for a reminder, and takes the reminder for
// fruitless until noteYield finds otherwise.
func (e *event) reminderIsDue() (due bool, err error) {
	err = session.UpdateReminders(e.ctx, e.local, func(r *session.Reminders) {
		b := &r.Lessons
		if due = b.Skip == 0; !due {
			b.Skip--
			return
		}
		b.Fruitless++
		e.state.Learning.Reminders++
		if b.Fruitless >= fruitlessOnMachine || e.state.Learning.Reminders >= fruitlessInSession {
			doublings := min(max(0, b.Fruitless-fruitlessOnMachine), 8)
			b.Skip = min(firstSkip<<doublings, maxSkip)
		}
	})
	return due, err
}

// noteYield ends the backing off if the last blocked stop was answered with a lesson.
func noteYield(e *event) error {
	since := e.state.Learning.StoreAtBlock
	if since == (store.Revision{}) {
		return nil
	}
	e.state.Learning.StoreAtBlock = store.Revision{}
	if recorded, err := e.recordedSince(since); err != nil || !recorded {
		return err
	}
	e.state.Learning.Reminders, e.state.Learning.Corrections = 0, 0
	return session.UpdateReminders(e.ctx, e.local, func(r *session.Reminders) { r.Lessons = session.Backoff{} })
}

// proposeCommits keeps those of the commits that revert something or explain a fix as candidates.
func (e *event) proposeCommits(hashes []string) (err error) {
	ctx, cancel := context.WithTimeout(e.ctx, gitPatience)
	defer cancel()
	for _, hash := range hashes {
		commits, _ := e.project.Commits(ctx, hash, 1) // `gitmem learn` finds what is missed here
		for _, commit := range commits {
			if c, ok := learn.Unrecorded(commit); ok {
				err = errors.Join(err, learn.Propose(e.memory.Library, c))
			}
		}
	}
	return err
}

// recordedSince reports whether the session has written a lesson since a revision.
func (e *event) recordedSince(since store.Revision) (bool, error) {
	changes, err := e.ownChanges(since)
	return slices.ContainsFunc(changes, func(c store.Change) bool {
		_, isLesson := store.LessonID(c.Path)
		return isLesson && c.New != ""
	}), err
}

// The task guard asks, once, for a lesson about each closed task that none mentions.

// noteClosedTasks remembers the tasks that a commit message or a command closes.
func (e *event) noteClosedTasks(text string) {
	for _, id := range e.library.Rules().ClosedTasks(text) {
		if e.state.Told.First("task:" + id) {
			e.state.ClosedTasks = append(e.state.ClosedTasks, id)
		}
	}
}

func remindOfTasks(e *event) error {
	tasks := e.state.ClosedTasks
	e.state.ClosedTasks = nil
	if len(tasks) == 0 || e.Unattended { // a script is waiting for the answer that the agent has just given
		return nil
	}
	items, err := e.library.List(e.ctx, memory.Filter{All: true})
	if err != nil {
		return err
	}
	for _, item := range items {
		// The index leaves out short numbers, so the files themselves are searched.
		data, _ := fsutil.ReadTracked(item.File)
		tasks = slices.DeleteFunc(tasks, func(task string) bool {
			return !item.Global && bytes.Contains(data, []byte(task)) && mentions(item.ID, data, task)
		})
		if len(tasks) == 0 || e.ctx.Err() != nil {
			return nil
		}
	}
	for i, task := range tasks {
		tasks[i] = "#" + task
	}
	e.notify("record.task", "tasks", e.say.List(tasks))
	return nil
}

// mentions reports whether a lesson's file names a task.
func mentions(id string, data []byte, task string) bool {
	if strings.Trim(task, "0123456789") != "" {
		return slices.Contains(strings.FieldsFunc(string(data), func(r rune) bool {
			return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}), task)
	}
	// The graph knows an issue's number from a colour such as #333.
	l, err := lesson.Parse(id, data)
	if err != nil {
		return false
	}
	node, err := graph.New([]*lesson.Lesson{l}).Find("#" + task)
	return err == nil && node.Kind != graph.KindLesson
}
