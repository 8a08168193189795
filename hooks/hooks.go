// Package hooks answers an agent client's hook calls. Call [Run] once a process.
//
// The client's adapter turns its payload into one neutral event. Each step for
// that kind of event returns what it has to say: notices, notes or a refusal.
// The adapter turns the sum into that client's reply.
//
// # Failure
//
// A hook never blocks the agent by failing. Each step runs whatever became of
// the others; a failure is logged for doctor and told to the user once a session.
//
// # Speed
//
// The hooks of prompts and tool calls start no process, parse no rules and
// read no lesson files unless something has changed or is about to be refused.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/git"
	"gitmem/internal/index/words"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// Options say who is calling a hook, and how it may leave work for later.
type Options struct {
	// Client is a name that `gitmem hook --client` takes. Empty means "claude".
	Client string
	// UserLevel is set for an entry in the user's own settings, which runs in
	// every folder. It is answered only where the user has run `gitmem init`.
	UserLevel bool
	// Background is [local.Start]. If it is nil, that work is left undone.
	Background func(dir string, r local.Request) error
	// Exit ends the process once a call that took too long has been answered.
	// If it is nil, [Run] waits for the work that was given up.
	Exit func()
}

// deadline bounds every wait of a hook, for locks and for git.
const deadline = 8 * time.Second

// patience bounds the whole of a hook before a tool call. A client gives up on a
// hook after 20 seconds, and then lets the call pass.
const patience = 15 * time.Second

// Run reads one payload and writes one JSON reply, or nothing. The error is
// for an unknown client or an unusable stream or payload; the caller should
// still exit 0.
func Run(ctx context.Context, payload io.Reader, out io.Writer, opts Options) error {
	go session.Prepare()
	ctx, giveUp := context.WithTimeout(git.Offline(ctx), patience)
	defer giveUp()
	entries, err := client.Named(opts.Client)
	if err != nil {
		return err
	}
	data, err := client.ReadPayload(payload)
	if err != nil {
		logUnreadable(err)
		return err
	}
	c, e, err := entries.Decode(data)
	if err != nil {
		logUnreadable(err)
		return err
	}
	if e.Kind == client.UnknownEvent {
		return nil
	}
	if e.Kind == client.UserPrompt {
		go words.Prepare()
	}
	from := origin{digest: client.Digest(string(data)), entries: entries, user: opts.UserLevel}
	h := &handler{client: c, event: e, opts: opts, origin: from}
	if e.Kind != client.BeforeTool {
		return c.WriteReply(out, e, cleaned(respond(ctx, h)))
	}
	gaveUp := make(chan error, 1)
	inTime := context.AfterFunc(ctx, func() {
		late := &handler{client: c, event: e, opts: opts}
		gaveUp <- c.WriteReply(out, e, cleaned(late.overdue()))
		if opts.Exit != nil {
			opts.Exit()
		}
	})
	r := respond(ctx, h)
	if !inTime() {
		return <-gaveUp
	}
	return c.WriteReply(out, e, cleaned(r))
}

// overdue answers a call that could not be judged in time: it is refused if a rule might deny it.
func (h *handler) overdue() (r client.Reply) {
	if !h.open() {
		return r
	}
	defer h.library.Close()
	late := errors.New("the call could not be judged in time")
	_ = session.Dir(h.library.Local()).RecordFailure(h.event.Session, h.event.Name, late)
	if set := h.library.Rules(); set.Denies(rules.Edit, rules.Read, rules.Command, rules.Tool) {
		layout := recall.NewLayout(h.library)
		layout.Budget = recall.ClientCap
		r.Refusal = layout.Compose([]string{templates.MessagesFor(&set.Settings).Text("deny.unjudged")}, nil).Text
	}
	return r
}

func logUnreadable(failure error) {
	if m, err := memory.Open(".", memory.Options{}); err == nil {
		defer m.Close()
		_ = session.Dir(m.Local()).RecordFailure("", "unknown", failure)
	}
}

func respond(ctx context.Context, h *handler) (r client.Reply) {
	// This catches what the steps' own recovery cannot: a fault in the frame.
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Errorf("internal error: %v", cause)
			logUnreadable(failure)
			r = client.Reply{User: "gitmem: " + failure.Error()}
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	if !h.open() {
		return client.Reply{}
	}
	if h.memory == nil && len(h.failures) == 0 && h.event.Kind == client.SessionStart {
		h.openAsGuest(ctx)
	}
	defer h.library.Close()
	return h.handle(ctx)
}
