package hooks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/templates"
)

// A handler answers one event: it runs the steps, and turns what they say into a reply.
type handler struct {
	client *client.Client
	event  *client.Event
	opts   Options
	origin origin

	library *memory.Library
	memory  *memory.Memory // nil before init, and if the store cannot be opened
	// startedIn is where the session began, if it has since gone to another worktree of that clone.
	startedIn *project.Project
	visiting  bool // the session is in no project, and this is the first that its call reaches
	memoryOff bool // the client keeps a memory of its own, but is not loading the core now
	say       templates.Messages
	local     session.Dir
	state     *session.State
	seen      *session.Context // of the conversation that the event is from
	pauses    *pauses

	released string // held from earlier events
	said     answer
	failures []error
}

func (h *handler) handle(ctx context.Context) client.Reply {
	e := h.event
	h.local = session.Dir(h.library.Local())
	h.say = templates.MessagesFor(&h.library.Rules().Settings)
	if e.Kind == client.DoctorProbe {
		return h.answerDoctor(ctx)
	}
	save := h.loadState(ctx)
	if h.isRepeat() {
		_ = save() // only to unlock it
		return client.Reply{}
	}
	h.followClient()
	h.enterContext()
	h.released = h.release()
	var c call
	h.run(ctx, func(ctx context.Context) (answer, error) {
		c = h.locate(ctx)
		return answer{}, nil
	})
	c.Event, c.storeAt = e, storeHead(h.memory)
	for _, s := range h.steps(&c) {
		h.run(ctx, s)
	}
	if h.library.NeedsReindex() {
		h.said.add(job(local.RefreshJob))
	}
	h.keepDenying()
	page := h.compose()
	h.reportFailures()
	if err := save(); err != nil {
		page = h.withoutState(page, err)
	}
	h.startJobs()
	r := client.Reply{User: strings.Join(h.said.toUser, "\n")}
	switch {
	case h.said.refuses():
		r.Refusal = page.Text
	case e.Kind == client.Stop:
		r.Block = page.Text
	default:
		r.Context = strings.TrimSpace(h.released + page.Text)
	}
	return r
}

// loadState locks the session's state until save is called. If that fails, the
// steps work on an empty one and save reports why.
func (h *handler) loadState(ctx context.Context) (save func() error) {
	e := h.event
	state, save, err := h.local.Lock(ctx, e.Session)
	if err != nil {
		state = session.New(e.Session)
		save = func() error { return err }
	}
	h.state = state
	return save
}

// enterContext finds what the event's conversation has been shown.
func (h *handler) enterContext() {
	e, state := h.event, h.state
	if e.Kind == client.SessionStart && e.Source != "resume" {
		delete(state.Contexts, e.Agent) // the model has lost what it was shown
	}
	h.seen = state.Context(e.Agent)
	h.pauses = &pauses{event: e, seen: h.seen, told: state.Told, turnMark: h.client.TurnMark, logsLate: h.client.LogsLate}
}

// run adds a step's answer. Whatever becomes of one step, the next one runs.
func (h *handler) run(ctx context.Context, s step) {
	defer func() {
		if cause := recover(); cause != nil {
			h.fail(fmt.Errorf("internal error: %v", cause))
		}
	}()
	a, err := s(ctx)
	h.fail(err)
	h.said.add(a)
	h.pauses.record(a.pauseKeys)
}

// startJobs must follow the saving of the session's state: a job may lock that
// state, and in the foreground the hook waits for the job. Like a job's own
// failure, one to start it goes only to the log that doctor reads.
func (h *handler) startJobs() {
	if h.opts.Background == nil || len(h.said.jobs) == 0 {
		return
	}
	request := local.Request{Jobs: h.said.jobs}
	if h.event.Kind == client.SessionEnd {
		request.Session, request.Transcript = h.event.Session, h.event.Transcript
	}
	if err := h.opts.Background(h.library.Project.Root, request); err != nil {
		_ = h.local.RecordFailure(h.event.Session, "background "+string(request.Jobs[0]), err)
	}
}

// compose lays out what the steps have to say, and records what was shown.
func (h *handler) compose() recall.Page {
	said := h.said
	if len(said.notices)+len(said.notes) == 0 {
		return recall.Page{}
	}
	layout := recall.NewLayout(h.library)
	layout.Shown = h.seen.Shown
	layout.Budget = min(layout.Budget+said.extraRoom, recall.ClientCap-len(h.released))
	if h.client.CountsBytes {
		layout.Size = func(text string) int { return len(text) }
	}
	page := layout.Compose(said.notices, said.notes)
	if page.Text == "" && said.refuses() {
		page.Text = said.notices[0] // a refusal needs a reason, however small the budget
	}
	injection := session.Injection{Time: time.Now(), Event: string(h.event.Kind), Chars: len([]rune(page.Text))}
	for _, lesson := range page.Lessons() {
		injection.Lessons = append(injection.Lessons, lesson.Key())
	}
	for _, note := range page.Shown {
		if kind := note.Cue.Kind; kind != "" {
			injection.Cues = append(injection.Cues, string(kind))
		}
	}
	if h.event.Deaf && !said.refuses() {
		h.hold(page, injection)
		return recall.Page{}
	}
	page.Record(h.seen.Shown)
	h.fail(page.CountHints(h.library))
	h.state.Shown = session.Remember(h.state.Shown, injection.Lessons...)
	if page.Text != "" {
		h.fail(h.local.RecordInjection(injection))
	}
	return page
}

// answerDoctor does what every hook does first, and changes nothing.
func (h *handler) answerDoctor(ctx context.Context) client.Reply {
	if h.memory == nil {
		return client.Reply{User: errors.Join(append(h.failures, memory.ErrNotInitialized)...).Error()}
	}
	if _, err := h.memory.Count(ctx); err != nil {
		return client.Reply{User: err.Error()}
	}
	return client.Reply{User: h.memory.Store.Dir()}
}
