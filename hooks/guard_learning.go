package hooks

import (
	"errors"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
)

// This part of the record guard asks for a lesson at the moment when something was
// learned: the user corrects the agent, or a failed command is mended. Its request rides on
// a reply that goes out anyway, and blocks nothing. What cannot be asked becomes a candidate for review.

const (
	maxNotes      = 3 // requests a session that yield no lesson
	promptExcerpt = 400
	quoteExcerpt  = 200
	// A failed command is kept at this length, to compare with the next ones.
	failedExcerpt = 600
)

// noteCorrection asks for a lesson if the user's own words correct the agent.
func noteCorrection(e *event) error {
	typed := recall.Typed(e.Prompt)
	if typed == "" {
		return nil
	}
	opensSession := !e.state.Learning.Prompted && !e.state.Worked()
	e.state.Learning.Prompted = true
	if !learn.Corrects(typed, opensSession) {
		return nil
	}
	e.state.NoteCorrection()
	m := session.Moment{Prompt: session.Excerpt(typed, promptExcerpt)}
	if !e.state.Told.First(e.candidate(m).ID) {
		return nil
	}
	if !e.mayAskInPassing() {
		return e.proposeMoment(m)
	}
	e.countAsked(m)
	quote := session.Excerpt(typed, quoteExcerpt)
	repeated, err := learn.Repeated(e.ctx, e.library, m.Prompt, "")
	switch {
	case repeated == nil:
		e.notify("record.corrected", "prompt", quote)
	case slices.Contains(e.state.Shown, repeated.Key()) || repeated.Pinned:
		e.notify("record.repeats_ignored", "prompt", quote, "id", repeated.Key(), "file", repeated.File)
	default:
		e.notify("record.repeats_unseen", "prompt", quote, "id", repeated.Key(), "file", repeated.File)
	}
	return err
}

func (e *event) mayAskInPassing() bool {
	return e.Agent == "" && e.state.Learning.Notes < maxNotes+len(e.state.Written)
}

func (e *event) countAsked(m session.Moment) {
	e.state.Learning.Notes++
	e.state.Learning.Noted = append(e.state.Learning.Noted, m)
}

// proposeNoted makes candidates of the turn's moments if the run was unattended,
// which a client shows only at its stop.
func proposeNoted(e *event) (err error) {
	for _, m := range e.state.Learning.Noted {
		if e.Unattended {
			err = errors.Join(err, e.proposeMoment(m))
		}
	}
	e.state.Learning.Noted = nil
	return err
}

func (e *event) proposeMoment(m session.Moment) error {
	return learn.Propose(e.memory.Library, e.candidate(m))
}

func (e *event) candidate(m session.Moment) learn.Candidate {
	here := learn.Evidence{Session: e.Session, Time: time.Now().UTC()}
	if m.Prompt != "" {
		return learn.Correction(m.Prompt, here)
	}
	return learn.Repair(m.Failed.Command, m.Failed.Cause, m.Worked, here)
}

// noteCommand keeps a failed command, and asks for a lesson when a changed one works.
func noteCommand(e *event) error {
	if len(e.call.Edited) > 0 && !e.Failed {
		// A failure with no stated cause may have been mended by this edit.
		e.state.Learning.Failed = slices.DeleteFunc(e.state.Learning.Failed, func(f session.FailedCommand) bool {
			return f.Cause == ""
		})
	}
	matters := e.Failed || len(e.state.Learning.Failed) > 0
	if !matters || e.Tool != client.ShellTool || e.Interrupted || e.writesStore() {
		return nil
	}
	command := session.Excerpt(e.Command, failedExcerpt)
	var mended session.FailedCommand
	var waiting []session.FailedCommand
	for _, f := range e.state.Learning.Failed {
		f.Since++
		switch {
		case !e.Failed && f.Agent == e.Agent && learn.Mends(f.Command, command, f.Cause != ""):
			mended = f
		case f.Since < learn.RetryWindow && f.Command != command:
			waiting = append(waiting, f)
		}
	}
	if e.Failed {
		cause := session.Excerpt(learn.Misuse(e.Output), quoteExcerpt)
		waiting = append(waiting, session.FailedCommand{Agent: e.Agent, Command: command, Cause: cause})
	}
	e.state.Learning.Failed = waiting
	if mended.Command == "" {
		return nil
	}
	e.state.NoteMended(mended.Command)
	return e.askAboutRepair(mended, command)
}

func (e *event) askAboutRepair(failed session.FailedCommand, worked string) error {
	m := session.Moment{Failed: failed, Worked: worked}
	if !e.state.Told.First(e.candidate(m).ID) {
		return nil
	}
	if !e.mayAskInPassing() {
		return e.proposeMoment(m)
	}
	e.countAsked(m)
	before, after := session.Excerpt(failed.Command, commandExcerpt), session.Excerpt(worked, commandExcerpt)
	repeated, err := learn.Repeated(e.ctx, e.library, before+"\n"+after, failed.Cause)
	if repeated != nil {
		e.notify("record.repeats_command", "failed", before, "id", repeated.ID, "file", repeated.File)
		return err
	}
	e.notify("record.mended", "failed", before, "worked", after)
	return err
}
