package hooks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// An event is the one value that guards work on: what the client sent, where that
// happened, what the session has done so far, and the answer as it stands.
type event struct {
	*client.Event
	ctx    context.Context // ends at the hook's deadline
	client *client.Client
	entry  entry
	opts   Options

	// Where it happened; see open.go.
	library  *memory.Library
	memory   *memory.Memory // nil before init, and if the store cannot be opened
	project  *project.Project
	local    local.Dir
	settings *rules.Settings
	say      templates.Messages
	// startedIn is where the session began, if it has since gone to another worktree of that clone.
	startedIn *project.Project
	visiting  bool // the session is in no project, and this is the first that its call reaches

	// What it does; see call.go.
	call       recall.Call
	namesStore bool            // a script or an interpreter was pointed at the store
	storeAt    store.Revision  // the store before any guard committed anything
	memoryOff  bool            // the client keeps a memory of its own, but is not loading the core now
	decided    recall.Decision // before a call, what fires for it
	closes     bool            // the prompt has the close phrase

	// What went before. A key in state.Told is said once a session, and one in seen.Shown once a context.
	state      *session.State
	seen       *session.Context // of the conversation that the event is from
	unfinished *session.Journal // at a start, the earlier session whose work it picks up, if any

	answer
	counted  []usage.Count // outcomes, to record once the state is saved
	failures []error
}

// An answer is what the guards have to say. The zero answer is silence.
type answer struct {
	// force is what becomes of a tool call. With any but Show, the first notice gives the reason.
	force     rules.Action
	unread    bool     // the model wrote this call before it could read the reason of a pause
	notices   []string // for the agent, in gitmem's own voice
	notes     []recall.Note
	extraRoom int // beyond the budget
	toUser    []string
	jobs      []local.Job
}

// notify adds the notice with this id in templates/messages.
func (e *event) notify(id string, namesAndValues ...any) {
	e.notices = append(e.notices, e.say.Text(id, namesAndValues...))
}

// tell adds the message with this id for the user. The agent does not see it.
func (e *event) tell(id string, namesAndValues ...any) {
	e.toUser = append(e.toUser, "gitmem: "+e.say.Text(id, namesAndValues...))
}

// quote adds other people's text under a heading.
func (e *event) quote(heading, text string) {
	e.notes = append(e.notes, recall.Note{Heading: heading, Text: text})
}

// refuse pauses or denies the call. The reason for the strongest refusal leads the answer.
// A pause that is given only once has keys that say what it is for.
func (e *event) refuse(force rules.Action, reason string, pauseKeys ...string) {
	if force > e.force {
		e.force, e.notices = force, slices.Insert(e.notices, 0, reason)
	} else {
		e.notices = append(e.notices, reason)
	}
	e.recordPause(pauseKeys)
}

// fail notes what could not be done. It does not stop the hook.
func (e *event) fail(err error) {
	if err != nil {
		e.failures = append(e.failures, err)
	}
}

// warn tells the user what the memory has done unasked. Any other warning is a failure. So is one
// that nobody would see now, since doctor lists those.
func (e *event) warn(warning error) {
	if _, isEffect := errors.AsType[store.Effect](warning); isEffect && reachesUser(e) {
		e.toUser = append(e.toUser, "gitmem: "+warning.Error())
	} else {
		e.fail(warning)
	}
}

// respond runs the guards, and turns their answer into a reply.
func (e *event) respond() client.Reply {
	if e.Kind == client.DoctorProbe {
		return e.answerDoctor()
	}
	save := e.lockState()
	if e.isRepeat() {
		_ = save() // only to unlock it
		return client.Reply{}
	}
	e.enterContext()
	deferred := e.takeDeferred()

	e.try(locateCall)
	for _, g := range guards {
		if g.appliesTo(e) {
			e.try(g.run)
		}
	}
	if e.library.Behind() {
		e.jobs = append(e.jobs, local.RefreshJob)
	}
	if e.force == rules.Deny {
		e.forgetAnswered()
	}

	page := e.compose(len(deferred))
	e.reportFailures()
	if err := save(); err != nil {
		page = e.withoutState(page, err)
	} else if err := e.recordOutcomes(); err != nil {
		session.RecordFailure(e.local, e.Session, e.Name, err)
	}
	// This must follow the saving: a job may lock the session's state, and in the foreground the hook waits for it.
	e.startJobs(e.jobs...)

	r := client.Reply{User: strings.Join(e.toUser, "\n")}
	switch {
	case e.force != rules.Show:
		r.Refusal = strings.TrimSpace(page.Text + "\n" + deferred)
	case e.Kind == stop:
		r.Block = page.Text
	default:
		r.Context = strings.TrimSpace(deferred + page.Text)
	}
	return r
}

// lockState locks the session's state until save is called. If that fails, the
// guards work on an empty one and save reports why.
func (e *event) lockState() (save func() error) {
	var err error
	e.state, save, err = session.Lock(e.ctx, e.local, e.Session)
	if err != nil {
		e.state = session.New(e.Session)
		return func() error { return err }
	}
	return save
}

// try runs a guard, and takes its panic for one more failure.
func (e *event) try(run func(*event) error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(fmt.Errorf("internal error: %v", cause))
		}
	}()
	e.fail(run(e))
}

// compose lays out the answer in what room is left beside so many characters, and delivers or defers it.
func (e *event) compose(taken int) recall.Page {
	if len(e.notices)+len(e.notes) == 0 {
		return recall.Page{}
	}
	layout := recall.NewLayout(e.library)
	layout.Shown = e.seen.Shown
	layout.Budget = min(layout.Budget+e.extraRoom, recall.ClientCap-taken)
	if e.client.CountsBytes {
		layout.Size = func(text string) int { return len(text) }
	}
	page, refused := layout.Compose(e.notices, e.notes), e.force != rules.Show
	if page.Text == "" && refused {
		page.Text = e.notices[0] // a refusal needs a reason, however small the budget
	}
	e.noteGiven(page)
	e.awaitOutcomes(page)
	if e.Deaf && !refused {
		e.deferPage(page)
		return recall.Page{}
	}
	page.Record(e.seen.Shown)
	e.fail(page.CountHints(e.library))
	if page.Text != "" {
		e.noteDelivered(e.injection(page))
	}
	return page
}

func (e *event) reportFailures() {
	if len(e.failures) == 0 {
		return
	}
	session.RecordFailure(e.local, e.Session, e.Name, errors.Join(e.failures...))
	if reachesUser(e) && e.state.Told.First("failure") {
		e.tellOfFailure(e.failures[0])
	}
}

func (e *event) tellOfFailure(failure error) {
	const excerpt = 400
	e.toUser = append(e.toUser, e.say.Text("hook.failed", "error", session.Excerpt(failure.Error(), excerpt)))
}

// withoutState takes back what would repeat for ever when the session's state
// cannot be saved: a pause becomes advice, and a stop goes ahead.
func (e *event) withoutState(page recall.Page, cause error) recall.Page {
	session.RecordFailure(e.local, e.Session, e.Name, cause)
	e.toUser = nil
	if reachesUser(e) && session.FirstUnsaved(e.local, e.Session) {
		e.tellOfFailure(cause)
	}
	switch {
	case e.Kind == stop:
		return recall.Page{}
	case e.force == rules.Pause:
		e.force, e.notices = rules.Show, nil
		return e.compose(0)
	}
	return page
}

// answerDoctor does what every hook does first, and changes nothing.
func (e *event) answerDoctor() client.Reply {
	if e.memory == nil {
		return client.Reply{User: errors.Join(append(e.failures, memory.ErrNotInitialized)...).Error()}
	}
	if _, err := e.memory.Count(e.ctx); err != nil {
		return client.Reply{User: err.Error()}
	}
	return client.Reply{User: e.memory.Store.Dir()}
}
