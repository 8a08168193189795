package hooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
	"gitmem/store"
)

// The record guard asks for a lesson at a stop: once for each commit that is not trivial, and
// once in a session of many edits and no commit. It backs off while that yields nothing.

// After this many reminders in a row that yield nothing, firstSkip occasions
// are passed over. That doubles with each further one.
const (
	fruitlessInSession = 2
	fruitlessOnMachine = 3
	firstSkip, maxSkip = 8, 32
)

// noteTask keeps track of where the work for the next commit began: with the turn of its first
// edit, or else after the turn of the last commit.
func noteTask(e *event) error {
	task := &e.state.Learning.Task
	switch {
	case recall.FromClient(e.Prompt):
	case task.Store == (store.Revision{}) || task.Committed && len(e.state.Owed) == 0:
		*task = session.Task{Store: e.storeAt, Prompt: e.storeAt, Edits: e.state.Edits}
	case task.Edits == e.state.Edits:
		task.Prompt = e.storeAt
	}
	return nil
}

// storeBeforeTask returns the memory as it was before the work that the latest commits hold.
func (e *event) storeBeforeTask() store.Revision {
	task := e.state.Learning.Task
	if e.state.Edits > task.Edits {
		return cmp.Or(task.Prompt, e.state.StoreAtStart)
	}
	return cmp.Or(task.Store, e.state.StoreAtStart)
}

func remindToRecord(e *event) error {
	owed, minEdits := e.state.Owed, e.settings.Record.MinEdits
	e.state.Owed = nil
	since := e.state.StoreAtStart
	manyEdits := len(e.state.Commits) == 0 && minEdits > 0 && e.state.Edits >= minEdits
	if len(owed) > 0 {
		since = e.storeBeforeTask()
	} else if !manyEdits || !e.state.Told.First("record-edits") {
		return nil
	}
	if recorded, err := e.recordedSince(since); err != nil || recorded || e.state.Learning.Task.Recorded {
		return err
	}
	commits := e.substantialCommits(owed)
	reminder := e.say.Text("record.edits", "count", e.state.Edits)
	switch {
	case e.Unattended:
		return e.proposeCommits(commits)
	case len(e.state.Learning.Noted) > 0: // one request is enough for a turn
		return nil
	case len(commits) > 0:
		var hashes []string
		for _, c := range commits {
			hashes = append(hashes, c.Hash[:7])
		}
		reminder = e.say.Text("record.commit", "commits", e.say.List(hashes))
	case len(owed) > 0:
		return nil
	}
	due, err := e.reminderIsDue()
	if due {
		e.state.Learning.StoreAtBlock = e.storeHead()
		e.notices = append(e.notices, reminder)
	}
	return err
}

// substantialCommits leaves out the trivial ones. If git fails or is slow, nothing is asked.
func (e *event) substantialCommits(hashes []string) []git.Commit {
	ctx, cancel := context.WithTimeout(e.ctx, gitPatience)
	defer cancel()
	commits, _ := learn.Substantial(ctx, e.project, hashes) // `gitmem learn` finds what is missed here
	return commits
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
	e.state.Learning.Reminders = 0
	return session.UpdateReminders(e.ctx, e.local, func(r *session.Reminders) { r.Lessons = session.Backoff{} })
}

// proposeCommits keeps those of the commits that revert something or explain a fix as candidates.
func (e *event) proposeCommits(commits []git.Commit) (err error) {
	for _, commit := range commits {
		if c, ok := learn.Unrecorded(commit); ok {
			err = errors.Join(err, learn.Propose(e.memory.Library, c))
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
