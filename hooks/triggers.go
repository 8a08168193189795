package hooks

import (
	"context"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// triggers puts the agent's events to [recall.Decide].
type triggers struct {
	call    *call
	client  *client.Client
	library *memory.Library
	say     templates.Messages

	seen    *session.Context
	pauses  *pauses
	review  *session.Review
	turn    *session.Turn
	written []string // the lessons that the session wrote
}

// decide also notes the lessons that apply to an edit, which may have made them untrue.
func (t triggers) decide(ctx context.Context, e recall.Event) (recall.Decision, error) {
	seen := recall.Seen{Shown: t.seen.Shown, Offered: t.seen.Offered, Paused: t.seen.Paused, Unread: t.pauses.unread}
	if t.call.Agent == "" {
		seen.Written = t.written
	}
	d, err := recall.Decide(ctx, t.library, e, seen)
	if e.Moment != recall.AtPrompt && d.Force != rules.Deny {
		noteForReview(t.review, d.Matched)
	}
	return t.withoutLoaded(d), err
}

// give turns a decision into an answer, and records what it offers.
func (t triggers) give(d recall.Decision) answer {
	for _, key := range d.Offered {
		t.seen.Offered[key] = true
	}
	a := answer{force: d.Force, pauseKeys: d.Paused, notes: d.Notes}
	if a.refuses() {
		a.notify(d.Refusal(t.say))
	}
	return a
}

func (t triggers) atStart(ctx context.Context) (answer, error) {
	d, err := t.decide(ctx, recall.Event{Moment: recall.AtStart})
	return t.give(d), err
}

func (t triggers) beforeCall(ctx context.Context) (answer, error) {
	noteCreated(t.turn, t.call.located.Changes)
	d, err := t.decide(ctx, recall.Event{Moment: recall.BeforeCall, Call: t.call.located})
	if d.Force == rules.Show && t.client.DropsEarlyContext {
		return answer{}, err // afterCall gives the notes
	}
	return t.give(d), err
}

// afterCall gives what could not be given before the call, and what its failure calls for.
func (t triggers) afterCall(ctx context.Context) (answer, error) {
	e := recall.Event{Moment: recall.AfterCall, Call: t.call.located}
	e.Changes = withCreated(t.turn, e.Changes)
	// Once a file is written, what the edit removed can no longer be told.
	e.Cued = !t.client.DropsEarlyContext && t.call.Tool != client.ReadTool
	if t.call.Tool == client.ShellTool {
		e.Failure = t.call.Output
	}
	d, err := t.decide(ctx, e)
	return t.give(d), err
}
