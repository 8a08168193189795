package hooks

import (
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/store"
)

// This file puts the agent's events to [recall.Decide].

// decide asks what fires. It is the one place that tells recall what the session has seen and done.
func (e *event) decide(happened recall.Event) (recall.Decision, error) {
	seen := recall.Seen{Shown: e.seen.Shown, Offered: e.seen.Offered, Paused: e.seen.Paused, Unread: e.pauseIsUnread}
	seen.MayPause, seen.Progress = e.mayPause, &e.state.Progress
	if e.Agent == "" {
		seen.Written = e.state.Written
	}
	happened.Loads = recall.LoadedBy(e.client, e.library)
	d, err := recall.Decide(e.ctx, e.library, happened, seen)
	if happened.Moment != recall.AtPrompt && d.Force != rules.Deny {
		e.noteForReview(d.Matched)
	}
	return d, err
}

// give adds a decision to the answer, and records what it offers.
func (e *event) give(d recall.Decision) {
	d.Record(recall.Seen{Shown: e.seen.Shown, Offered: e.seen.Offered})
	e.notes = append(e.notes, d.Notes...)
	if d.Force != rules.Show {
		e.refuse(d.Force, d.Refusal(e.say))
	}
	if d.Force == rules.Pause || e.Kind == stop {
		e.countPause(d.Notes)
	}
	e.recordPause(d.Paused) // a stop that is blocked has such keys too
}

func recallAtStart(e *event) error {
	happened := recall.Event{Moment: recall.AtStart, Core: e.coreGiven()}
	if e.Kind == start && recapOn(e) && notResumed(e) {
		happened.Touched, happened.Subject = e.workInProgress()
	}
	d, err := e.decide(happened)
	// A sub-agent has just been given the lessons for its task.
	d.Notes = slices.DeleteFunc(d.Notes, func(listed recall.Note) bool {
		return listed.Listed && slices.ContainsFunc(e.notes, func(n recall.Note) bool { return n.Key() == listed.Lesson.Key() })
	})
	e.give(d)
	return err
}

func recallForPrompt(e *event) error {
	d, err := e.decide(recall.Event{
		Moment: recall.AtPrompt, Dir: e.Cwd, Prompt: e.Prompt, Call: e.call,
		Touched: slices.Concat(e.state.Read, e.state.Edited), Answer: e.state.AnswerEnd,
	})
	e.closes, e.state.Progress = d.Closes, *d.Progress
	e.give(d)
	return err
}

func recallBeforeCall(e *event) error {
	// Once the call has been made, the disk cannot tell which files it created.
	turn := &e.state.Turn
	for _, change := range e.call.Changes {
		turn.Creating = slices.DeleteFunc(turn.Creating, func(path string) bool { return path == change.Path })
		if change.Kind == rules.Create {
			turn.Creating = session.Remember(turn.Creating, change.Path)
		}
	}
	d, err := e.decide(e.callEvent(recall.BeforeCall))
	e.decided = d
	switch {
	case d.Force != rules.Show || !e.DropsEarlyContext:
		e.give(d)
	case len(e.call.Edited) > 0, readsFiles(e):
		// Afterwards an edit's old text is gone, and a read may have no hook. So the notes are made now, and wait.
		e.Deaf = true
		e.give(d)
	}
	return err
}

func (e *event) callEvent(moment recall.Moment) recall.Event {
	happened := recall.CallEvent(moment, e.Event, e.call)
	happened.Uncommitted = e.uncommitted
	return happened
}

// keepProgress counts a call that goes ahead as made, since not every tool has a hook after it.
func keepProgress(e *event) error {
	if e.decided.Progress != nil {
		e.state.Progress = *e.decided.Progress
	}
	return nil
}

// recallAfterCall gives what could not be given before the call, and what its failure calls for.
func recallAfterCall(e *event) error {
	happened := e.callEvent(recall.AfterCall)
	happened.Changes = slices.Clone(happened.Changes)
	for i, change := range happened.Changes {
		if slices.Contains(e.state.Turn.Creating, change.Path) {
			happened.Changes[i].Kind, happened.Changes[i].Removed = rules.Create, ""
		}
	}
	// Once a file is written, what the edit removed can no longer be told.
	happened.Cued = !e.DropsEarlyContext && e.Tool != client.ReadTool
	if e.Tool == client.ShellTool {
		happened.Failure = e.Output
	}
	d, err := e.decide(happened)
	e.state.Progress = *d.Progress
	e.give(d)
	return err
}

// noteLessonsRead counts a lesson whose file the agent reads as given to it.
func noteLessonsRead(e *event) error {
	for _, path := range e.call.StoreRead {
		id, isLesson := store.LessonID(path)
		if !isLesson {
			continue
		}
		if item, err := e.library.Find(e.ctx, id, memory.View{}); err == nil && item.Current() && !item.Sensitive {
			e.seen.Given[item.Key()] = item.Rev
		}
	}
	return nil
}
