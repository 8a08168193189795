package hooks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// This file writes down what the session does.

// How much of each text the work journal keeps.
const (
	taskExcerpt    = 200
	commandExcerpt = 120
	answerExcerpt  = 400
)

func noteEvent(e *event) error {
	j := e.state
	j.Client = e.client.Name
	j.Ended = e.Kind == end
	if e.Agent == "" {
		j.Root, j.Branch = e.project.Root, e.project.Branch()
		j.Model = cmp.Or(e.Model, j.Model)
	}
	if j.StoreAtStart.Shared == "" {
		j.StoreAtStart = e.storeAt
	}
	if j.FirstHead == "" {
		j.FirstHead = e.project.Head()
	}
	return nil
}

func beginTurn(e *event) error {
	e.seen.Unseen = nil // the model has read the reason of every pause
	if recall.FromClient(e.Prompt) {
		return nil
	}
	// A turn that the user interrupted had no stop, so its commands still count.
	if !e.state.Turn.RanShell {
		e.state.Turn = session.Turn{Started: time.Now()}
	}
	// "Yes, go on" says nothing of the task.
	task := session.Excerpt(recall.Typed(e.Prompt), taskExcerpt)
	if len(strings.Fields(task)) > 3 || e.state.Task == "" {
		e.state.Task = task
	}
	if e.Kind == prompt {
		e.state.MidTurn, e.state.HandedOver = true, false
	}
	e.markHead(e.project)
	e.state.StoreAtCall = e.storeAt
	return nil
}

// noteUnforeseen has the end of the turn look for what a call changes out of
// sight. It runs before the call too, since one that fails may get no later hook.
func noteUnforeseen(e *event) error {
	if e.Tool != client.ShellTool && !e.Unforeseen {
		return nil
	}
	e.state.Turn.RanShell = true
	dirs := map[string]bool{"": true, filepath.ToSlash(e.project.Root): true}
	for _, statement := range e.call.Effects.Statements {
		if dirs[statement.Dir] {
			continue
		}
		dirs[statement.Dir] = true
		p, err := project.Find(filepath.FromSlash(statement.Dir))
		if err == nil && !project.Same(p.Root, e.project.Root) && !slices.Contains(e.state.Turn.Checkouts, p.Root) {
			e.state.Turn.Checkouts = append(e.state.Turn.Checkouts, p.Root)
		}
	}
	if e.state.Turn.Started.IsZero() { // its start went unseen
		e.state.Turn.Started = time.Now()
		if e.Kind == afterCall {
			e.state.Turn.Started = e.state.Turn.Started.Add(-time.Minute)
		}
	}
	return nil
}

// noteCall adds a call that has been made to the session's commands, reads and edits.
func noteCall(e *event) error {
	j := e.state
	// A command that writes a lesson holds its text, which may be sensitive,
	// and a recap is shown unasked.
	if e.Tool == client.ShellTool && !e.writesStore() {
		j.Commands = session.Remember(j.Commands, session.Excerpt(e.Command, commandExcerpt))
	}
	if e.Failed {
		return nil
	}
	j.Read = session.Remember(j.Read, e.call.Read...)
	if len(e.call.Edited) > 0 {
		e.countEdit(e.call.Edited)
	}
	return nil
}

// countEdit records that a call has changed these files.
func (e *event) countEdit(files []string) {
	e.state.Edits++
	e.noteEdited(files)
	e.state.Turn.Edited = session.Remember(e.state.Turn.Edited, files...)
	// A failure with no stated cause may have been mended by this edit.
	e.state.Learning.Failed = slices.DeleteFunc(e.state.Learning.Failed, func(f session.FailedCommand) bool {
		return f.Cause == ""
	})
}

func (e *event) noteEdited(files []string) {
	e.state.Edited = session.Remember(e.state.Edited, files...)
	e.state.EditedOn = cmp.Or(e.state.Heads[e.project.Root].Commit, e.state.FirstHead)
}

// noteAttempt keeps an edit or a failed command, which a lesson may soon be about.
// An edit is taken before it is made, while the text that it replaces can be read.
func noteAttempt(e *event) error {
	switch {
	case e.Kind == beforeCall:
		e.state.NoteEdits(e.call.Changes)
	case e.namesStore || strings.Contains(e.Command, "gitmem"):
		// Its output may hold a lesson, which would outlive a purge here.
	case e.Failed && e.Tool == client.ShellTool && !e.Interrupted && len(e.call.StoreEdited)+len(e.call.StoreRead) == 0:
		e.state.NoteFailure(session.Excerpt(e.Command, failedExcerpt), e.Output)
	}
	return nil
}

func noteAnswer(e *event) error {
	j := e.state
	j.Delivery.LastAnswer, j.MidTurn = time.Now(), false
	// The answer to a reminder is not where the work stopped.
	if e.Answer != "" && (!e.StopActive || j.Answer == "") {
		j.Answer = session.Excerpt(e.Answer, answerExcerpt)
		j.AnswerEnd = session.Ending(e.Answer, answerExcerpt)
	}
	return nil
}
