package hooks

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep/learn"
	"gitmem/internal/upkeep/learn/moment"
	"gitmem/templates"
)

// A learningGuard asks for a lesson at the moment when something was learned,
// and quotes that moment. Its request rides on a reply that goes out anyway; only
// a concession in the agent's last words blocks the stop. What cannot be asked
// becomes a candidate for review.
type learningGuard struct {
	call        *call
	transcripts client.Transcripts
	memory      *memory.Memory
	say         templates.Messages
	own         ownChanges
	shown       []string // the lessons that the session has been shown

	told     session.Told
	learning *session.Learning
}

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
func (g learningGuard) notePrompt(ctx context.Context) (answer, error) {
	g.learning.Exchange = session.Exchange{}
	if recall.FromClient(g.call.Prompt) || !moment.Instructs(g.call.Prompt) {
		return answer{}, nil
	}
	g.learning.Exchange = session.Exchange{Prompt: session.Excerpt(g.call.Prompt, promptExcerpt), Store: g.call.storeAt, Shown: slices.Clone(g.shown)}
	if info, err := os.Stat(g.call.Transcript); err == nil {
		g.learning.Exchange.Transcript = info.Size()
	}
	if !g.call.Interrupted {
		return answer{}, nil
	}
	return g.askAboutCorrection(ctx, "record.interrupted", "", g.mayNote())
}

// noteOpening looks, at a turn's first call, at what the agent said before it.
func (g learningGuard) noteOpening(ctx context.Context) (answer, error) {
	exchange := &g.learning.Exchange
	if exchange.Prompt == "" || exchange.Transcript < 0 || g.call.Agent != "" {
		return answer{}, nil
	}
	reply := firstWords(g.transcripts, g.call.Transcript, exchange.Transcript)
	exchange.Transcript = -1
	if !moment.Concedes(reply) {
		return answer{}, nil
	}
	return g.askAboutCorrection(ctx, "record.corrected", reply, g.mayNote())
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

// atStop blocks for a concession, unless the last such block yielded nothing.
func (g learningGuard) atStop(ctx context.Context) (answer, error) {
	if g.learning.Exchange.Prompt == "" || !moment.Concedes(g.call.Answer) {
		g.learning.Exchange = session.Exchange{}
		return answer{}, nil
	}
	a, err := g.askAboutCorrection(ctx, "record.corrected", g.call.Answer, !g.call.Unattended && g.learning.Corrections < fruitlessInSession)
	if len(a.notices) > 0 {
		a.notices[0] += " " + g.say.Text("record.or_stop")
		g.learning.Corrections++
		g.learning.StoreAtBlock = storeHead(g.memory)
	}
	return a, err
}

func (g learningGuard) mayNote() bool {
	return g.call.Agent == "" && g.learning.Notes < maxNotes
}

// askAboutCorrection ends the exchange, so that one prompt is asked about once.
func (g learningGuard) askAboutCorrection(ctx context.Context, message, reply string, mayAsk bool) (answer, error) {
	exchange := g.learning.Exchange
	g.learning.Exchange = session.Exchange{}
	if recorded, err := recordedSince(ctx, g.own, exchange.Store); err != nil || recorded {
		return answer{}, err
	}
	reply = session.Excerpt(reply, promptExcerpt)
	m := session.Moment{Prompt: exchange.Prompt, Reply: reply}
	if !mayAsk {
		return answer{}, g.propose(m)
	}
	if g.call.Kind != client.Stop {
		g.countNote(m)
	}
	quote := session.Excerpt(exchange.Prompt, quoteExcerpt)
	repeated, err := learn.Repeated(ctx, g.memory.Library, exchange.Prompt, reply)
	if repeated == nil {
		return notice(g.say.Text(message, "prompt", quote)), err
	}
	message = "record.repeats_unseen"
	if slices.Contains(exchange.Shown, repeated.Key()) || repeated.Pinned {
		message = "record.repeats_ignored"
	}
	return notice(g.say.Text(message, "prompt", quote, "id", repeated.Key(), "file", repeated.File)), err
}

func (g learningGuard) countNote(m session.Moment) {
	g.learning.Notes++
	g.learning.Noted = append(g.learning.Noted, m)
}

// keepNoted makes candidates of the turn's moments if the run was unattended,
// which a client shows only at its stop.
func (g learningGuard) keepNoted(context.Context) (_ answer, err error) {
	for _, m := range g.learning.Noted {
		if g.call.Unattended {
			err = errors.Join(err, g.propose(m))
		}
	}
	g.learning.Noted = nil
	return answer{}, err
}

func (g learningGuard) propose(m session.Moment) error {
	return learn.Propose(g.memory.Workspace, g.candidate(m))
}

func (g learningGuard) candidate(m session.Moment) learn.Candidate {
	here := learn.Evidence{Session: g.call.Session, Time: time.Now().UTC()}
	if m.Prompt != "" {
		return learn.Correction(m.Prompt, m.Reply, here)
	}
	return learn.Repair(m.Failed.Command, m.Failed.Cause, m.Worked, here)
}

// noteCommand keeps a failed command, and asks for a lesson when a changed one works.
func (g learningGuard) noteCommand(ctx context.Context) (answer, error) {
	c := g.call
	if len(c.located.Edited) > 0 && !c.Failed {
		// A failure with no stated cause may have been mended by this edit.
		g.learning.Failed = slices.DeleteFunc(g.learning.Failed, func(f session.FailedCommand) bool { return f.Cause == "" })
	}
	if c.Tool != client.ShellTool || c.Interrupted || c.writesStore() || !c.Failed && len(g.learning.Failed) == 0 {
		return answer{}, nil
	}
	command := session.Excerpt(c.Command, failedExcerpt)
	var mended session.FailedCommand
	var waiting []session.FailedCommand
	for _, f := range g.learning.Failed {
		f.Since++
		switch {
		case !c.Failed && f.Agent == c.Agent && moment.Mends(f.Command, command, f.Cause != ""):
			mended = f
		case f.Since < learn.RetryWindow && f.Command != command:
			waiting = append(waiting, f)
		}
	}
	if c.Failed {
		waiting = append(waiting, session.FailedCommand{Agent: c.Agent, Command: command, Cause: session.Excerpt(moment.Misuse(c.Output), quoteExcerpt)})
	}
	g.learning.Failed = waiting
	if mended.Command == "" {
		return answer{}, nil
	}
	return g.askAboutRepair(ctx, mended, command)
}

func (g learningGuard) askAboutRepair(ctx context.Context, failed session.FailedCommand, worked string) (answer, error) {
	m := session.Moment{Failed: failed, Worked: worked}
	if !g.told.Once(g.candidate(m).ID) {
		return answer{}, nil
	}
	if !g.mayNote() {
		return answer{}, g.propose(m)
	}
	g.countNote(m)
	before, after := session.Excerpt(failed.Command, commandExcerpt), session.Excerpt(worked, commandExcerpt)
	repeated, err := learn.Repeated(ctx, g.memory.Library, before+"\n"+after, failed.Cause)
	if repeated != nil {
		return notice(g.say.Text("record.repeats_command", "failed", before, "id", repeated.ID, "file", repeated.File)), err
	}
	return notice(g.say.Text("record.mended", "failed", before, "worked", after)), err
}
