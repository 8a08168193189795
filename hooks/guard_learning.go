package hooks

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
)

// This part of the record guard asks for a lesson at the moment when something was
// learned, and quotes that moment. Its request rides on a reply that goes out anyway;
// only a concession in the agent's last words blocks the stop. What cannot be asked
// becomes a candidate for review.

const (
	maxNotes      = 3 // requests a session
	promptExcerpt = 400
	quoteExcerpt  = 200
	// A failed command is kept at this length, to compare with the next ones.
	failedExcerpt = 600
	maxOpening    = 256 << 10 // bytes of transcript in which to look for the agent's first words
)

// notePrompt keeps a prompt, which is a correction if it follows an interruption
// or if the agent goes on to concede it.
func notePrompt(e *event) error {
	e.state.Learning.Exchange = session.Exchange{}
	if recall.FromClient(e.Prompt) || !learn.Instructs(e.Prompt) {
		return nil
	}
	e.state.Learning.Exchange = session.Exchange{
		Prompt: session.Excerpt(e.Prompt, promptExcerpt), Store: e.storeAt,
		Shown: slices.Clone(e.state.Shown), Transcript: max(0, fileSize(e.Transcript)),
	}
	if !e.Interrupted {
		return nil
	}
	return e.askAboutCorrection("record.interrupted", "", e.mayAskInPassing())
}

// noteOpening looks, at a turn's first call, at what the agent said before it.
func noteOpening(e *event) error {
	exchange := &e.state.Learning.Exchange
	if exchange.Prompt == "" || exchange.Transcript < 0 || e.Agent != "" {
		return nil
	}
	reply := firstWords(e.client.Transcripts, e.Transcript, exchange.Transcript)
	exchange.Transcript = -1
	if !learn.Concedes(reply) {
		return nil
	}
	return e.askAboutCorrection("record.corrected", reply, e.mayAskInPassing())
}

// firstWords returns the first that the agent said after an offset in its transcript, or "".
func firstWords(format client.Transcripts, path string, offset int64) string {
	if format.Parse == nil {
		return ""
	}
	opening, _ := fsutil.ReadPart(path, offset, maxOpening) // without it nothing is asked
	var state client.Transcript
	for line := range bytes.Lines(opening) {
		records, _ := format.Parse(&state, bytes.TrimSpace(line)) // a line may be cut off, or of a new kind
		for _, r := range records {
			if r.Kind == client.AssistantSaid && r.Text != "" {
				return r.Text
			}
		}
	}
	return ""
}

// askAboutConcession blocks for a concession, unless the last such block yielded nothing.
func askAboutConcession(e *event) error {
	if e.state.Learning.Exchange.Prompt == "" || !learn.Concedes(e.Answer) {
		e.state.Learning.Exchange = session.Exchange{}
		return nil
	}
	before := len(e.notices)
	mayAsk := !e.Unattended && e.state.Learning.Corrections < fruitlessInSession
	err := e.askAboutCorrection("record.corrected", e.Answer, mayAsk)
	if len(e.notices) > before {
		e.notices[before] += " " + e.say.Text("record.or_stop")
		e.state.Learning.Corrections++
		e.state.Learning.StoreAtBlock = e.storeHead()
	}
	return err
}

func (e *event) mayAskInPassing() bool {
	return e.Agent == "" && e.state.Learning.Notes < maxNotes
}

// askAboutCorrection ends the exchange, so that one prompt is asked about once.
func (e *event) askAboutCorrection(message, reply string, mayAsk bool) error {
	exchange := e.state.Learning.Exchange
	e.state.Learning.Exchange = session.Exchange{}
	if recorded, err := e.recordedSince(exchange.Store); err != nil || recorded {
		return err
	}
	reply = session.Excerpt(reply, promptExcerpt)
	m := session.Moment{Prompt: exchange.Prompt, Reply: reply}
	if !mayAsk {
		return e.proposeMoment(m)
	}
	if e.Kind != stop {
		e.countAsked(m)
	}
	quote := session.Excerpt(exchange.Prompt, quoteExcerpt)
	repeated, err := learn.Repeated(e.ctx, e.library, exchange.Prompt, reply)
	if repeated == nil {
		e.notify(message, "prompt", quote)
		return err
	}
	message = "record.repeats_unseen"
	if slices.Contains(exchange.Shown, repeated.Key()) || repeated.Pinned {
		message = "record.repeats_ignored"
	}
	e.notify(message, "prompt", quote, "id", repeated.Key(), "file", repeated.File)
	return err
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
		return learn.Correction(m.Prompt, m.Reply, here)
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
