package hooks

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/memory/usage"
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
	quoteExcerpt  = 80 // enough to say which prompt is meant
	causeExcerpt  = 200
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
	repeat, err := learn.FindRepeat(e.ctx, e.library, m.Prompt, e.state.Attempts)
	switch {
	case repeat != nil:
		e.count(usage.Today(), usage.Outcomes{Repeated: 1}, session.Cause{Lesson: repeat.Lesson.Key()})
		e.askAboutRepeat(repeat, m)
	case !e.state.Told.First(e.candidate(m).ID):
	case e.mayAskInPassing():
		e.countAsked(m)
		e.notify("record.corrected", "prompt", session.Excerpt(typed, quoteExcerpt))
	default:
		err = errors.Join(err, e.proposeMoment(m))
	}
	return err
}

// askAboutRepeat asks to mend the lesson that a correction repeats: by a wider trigger if it
// did not fire, and else by a rule. Each is asked once a session for a lesson.
func (e *event) askAboutRepeat(r *learn.Repeat, m session.Moment) {
	key := r.Lesson.Key()
	knew := slices.Contains(e.state.Shown, key) || slices.Contains(e.state.Written, key) ||
		r.Lesson.Pinned || r.Lesson.Always()
	message, request, rule := "record.repeats_unseen", "record.widen", ""
	if knew {
		message = "record.repeats_ignored"
	}
	if knew || r.Trigger != nil { // then a wider trigger would not have helped
		request = "record.plainer"
		if rule = r.Rule(e.library.Rules()); rule != "" {
			request = "record.rule"
		}
	}
	if !e.state.Told.First(request + ":" + key) {
		return
	}
	e.state.Learning.Noted = append(e.state.Learning.Noted, m)
	quote := session.Excerpt(m.Prompt, quoteExcerpt)
	parts := []string{e.say.Text(message, "prompt", quote, "id", key, "file", r.Lesson.File)}
	switch mistake := r.Mistake; {
	case mistake.Command != "":
		parts = append(parts, e.say.Text("record.slipped_command", "command", mistake.Command))
	case mistake.Line != "":
		line := session.Excerpt(mistake.Line, commandExcerpt)
		parts = append(parts, e.say.Text("record.slipped_text", "text", line, "file", mistake.Edit.Path))
	case mistake.Edit.Path != "":
		parts = append(parts, e.say.Text("record.slipped_file", "file", mistake.Edit.Path))
	}
	notice := strings.Join(append(parts, e.say.Text(request)), " ")
	e.notices = append(e.notices, strings.TrimSpace(notice+"\n"+rule))
	e.extraRoom += len(rule) // a rule that is cut short cannot be pasted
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
		cause := session.Excerpt(learn.Misuse(e.Output), causeExcerpt)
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
	repeated, err := learn.Covering(e.ctx, e.library, before+"\n"+after, failed.Cause)
	if repeated != nil {
		e.notify("record.repeats_command", "failed", before, "id", repeated.ID, "file", repeated.File)
		return err
	}
	e.notify("record.mended", "failed", before, "worked", after)
	return err
}
