// Package hooks answers an agent client's hook calls. Call [Run] once a process.
//
// The client's adapter turns its payload into one neutral event. Each guard that
// the table in guards.go lists for it adds what it has to say: notices, notes or a
// refusal. The adapter turns the sum into that client's reply.
//
// # Failure
//
// A hook never blocks the agent by failing. Each guard runs whatever became of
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
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// Options say who is calling a hook, and how it may leave work for later.
type Options struct {
	// Client is a name that `gitmem hook --client` takes. Empty means "claude".
	Client string
	// UserLevel is set for an entry in the user's own settings, which runs in
	// every folder. It is answered only where the user has run `gitmem init`.
	UserLevel bool
	// Plugin is set for an entry of gitmem's plugin, which runs in every folder too. It is
	// also answered in a clone of a project that a teammate has set up.
	Plugin bool
	// Background is [local.Start]. If it is nil, that work is left undone.
	Background func(dir string, r local.Request) error
	// Exit ends the process once a call that took too long has been answered.
	// If it is nil, [Run] waits for the work that was given up.
	Exit func()
	// BeforeStart is called if the event is a session's start. It may be nil.
	BeforeStart func()
}

// deadline bounds every wait of a hook, for locks and for git.
const deadline = 8 * time.Second

// patience bounds the whole of a hook before a tool call. A client gives up on a
// hook after 20 seconds, and then lets the call pass.
const patience = 15 * time.Second

// gitPatience is how long a hook waits for an answer about the project that it can do without.
const gitPatience = 1500 * time.Millisecond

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
	c, sent, err := entries.Decode(data)
	if err != nil {
		logUnreadable(err)
		return err
	}
	if sent.Kind == client.UnknownEvent {
		return nil
	}
	if sent.Kind == start && opts.BeforeStart != nil {
		opts.BeforeStart()
	}
	if sent.Kind == prompt {
		go words.Prepare()
	}
	newEvent := func() *event {
		from := entry{of: entries, user: opts.UserLevel, plugin: opts.Plugin, payload: client.Digest(string(data))}
		return &event{Event: sent, client: c, entry: from, opts: opts}
	}
	reply := func(r client.Reply) error { return c.WriteReply(out, sent, cleaned(r)) }
	if sent.Kind != beforeCall {
		return reply(newEvent().handle(ctx))
	}
	gaveUp := make(chan error, 1)
	inTime := context.AfterFunc(ctx, func() {
		gaveUp <- reply(newEvent().overdue())
		if opts.Exit != nil {
			opts.Exit()
		}
	})
	r := newEvent().handle(ctx)
	if !inTime() {
		return <-gaveUp
	}
	return reply(r)
}

// handle answers an event in the project that it belongs to, if any.
func (e *event) handle(ctx context.Context) (r client.Reply) {
	// This catches a fault outside the guards, which each recover by themselves.
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Errorf("internal error: %v", cause)
			logUnreadable(failure)
			r = client.Reply{User: "gitmem: " + failure.Error()}
		}
	}()
	var cancel context.CancelFunc
	e.ctx, cancel = context.WithTimeout(ctx, deadline)
	defer cancel()
	if !e.open() {
		return client.Reply{}
	}
	if e.memory == nil && len(e.failures) == 0 && e.Kind == start {
		e.openAsGuest()
	}
	defer e.library.Close()
	return e.respond()
}

// overdue answers a call that could not be judged in time: it is refused if a rule might deny it.
func (e *event) overdue() (r client.Reply) {
	if !e.open() {
		return r
	}
	defer e.library.Close()
	session.RecordFailure(e.local, e.Session, e.Name, errors.New("the call could not be judged in time"))
	if e.library.Rules().Denies(rules.Edit, rules.Read, rules.Command, rules.Tool) {
		layout := recall.NewLayout(e.library)
		layout.Budget = recall.ClientCap
		r.Refusal = layout.Compose([]string{e.say.Text("deny.unjudged")}, nil).Text
	}
	return r
}

// logUnreadable logs a failure that came before the event's project was known.
func logUnreadable(failure error) {
	if m, err := memory.Open(".", memory.Options{}); err == nil {
		defer m.Close()
		session.RecordFailure(m.Local(), "", "unknown", failure)
	}
}

// cleaned returns a reply without control characters, since clients print each part of it.
func cleaned(r client.Reply) client.Reply {
	for _, part := range []*string{&r.User, &r.Context, &r.Refusal, &r.Block} {
		*part = textutil.Clean(*part)
	}
	return r
}
