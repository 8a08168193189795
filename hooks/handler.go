package hooks

import (
	"context"
	"errors"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/shell"
	"gitmem/rules"
	"gitmem/templates"
)

// A handler answers one event.
type handler struct {
	*client.Event
	ctx    context.Context
	client *client.Client
	opts   Options

	memory   *memory.Memory
	rules    *rules.Set
	settings *rules.Settings
	messages templates.Messages
	local    session.Dir
	state    *session.State
	seen     *session.Context // of the conversation that the event is from

	effects shell.Effects
	touched touched

	// What the steps have to say.
	notices   []string
	notes     []recall.Note
	verdict   verdict
	extraRoom int // beyond the budget
	toUser    []string
	failures  []error
}

// A verdict is what becomes of a tool call. A greater one overrides a lesser.
type verdict int

const (
	proceed verdict = iota
	// paused refuses a call whose retry passes only if the refusal is remembered.
	paused
	denied
)

type step func(*handler) error

// steps lists what is done for each kind of event, in order.
func steps(kind client.EventKind) []step {
	switch kind {
	case client.SessionStart:
		return []step{
			(*handler).beginContext, (*handler).captureFolder, (*handler).instruct, (*handler).checkSelf, (*handler).checkMemory,
			(*handler).remindOfDebt, (*handler).sumUpStale, (*handler).mentionDream, (*handler).checkSizesAtStart, (*handler).checkModels,
			(*handler).loadPinned, (*handler).loadCore, (*handler).recapWork, (*handler).suggestLessons, (*handler).syncInBackground,
		}
	case client.UserPrompt:
		return []step{(*handler).beginTurn, (*handler).closeSession, (*handler).checkModelInUse, (*handler).recallForPrompt}
	case client.BeforeTool:
		return []step{
			(*handler).locate, (*handler).markCall, (*handler).noteReads, (*handler).triggerBefore,
			(*handler).checkMarkers, (*handler).guardSubagent, (*handler).guardConflicts,
		}
	case client.AfterTool:
		return []step{
			(*handler).locate, (*handler).noteReads, (*handler).noteCommits, (*handler).commitWrites, (*handler).archiveWritten, (*handler).journalCall,
			(*handler).checkInstructionFiles, (*handler).logSubagent, (*handler).triggerAfter,
		}
	case client.ModelTurn:
		return []step{(*handler).endModelTurn}
	case client.SubagentStart:
		return []step{(*handler).briefSubagent}
	case client.Stop:
		return []step{
			(*handler).endModelTurn, (*handler).captureFolder, (*handler).journalTurn,
			(*handler).catchHiddenEdits, (*handler).remindOfTasks, (*handler).remindToRecord,
		}
	case client.SessionEnd:
		return []step{(*handler).endModelTurn, (*handler).endSession}
	}
	return nil
}

func (h *handler) handle() client.Reply {
	h.rules, h.local = h.memory.Rules(), session.Dir(h.memory.Local())
	h.settings, h.messages = &h.rules.Settings, templates.MessagesFor(&h.rules.Settings)
	if h.Kind == client.DoctorProbe {
		return h.answerDoctor()
	}
	state, save, err := h.local.Lock(h.ctx, h.Session)
	if err != nil {
		state, save = session.New(h.Session), func() error { return err }
	}
	h.state, h.seen = state, state.Context(h.Agent)
	h.run((*handler).journalEvent)
	for _, s := range steps(h.Kind) {
		h.run(s)
	}
	h.run((*handler).reportBrokenRules)
	if h.memory.NeedsReindex() {
		h.fail(h.background("reindex"))
	}
	page := h.compose()
	h.reportFailures()
	if err := save(); err != nil {
		page = h.withoutState(page, err)
	}
	r := client.Reply{User: strings.Join(h.toUser, "\n")}
	switch {
	case h.verdict != proceed:
		r.Refusal = page.Text
	case h.Kind == client.Stop:
		r.Block = page.Text
	default:
		r.Context = page.Text
	}
	return r
}

func (h *handler) background(args ...string) error {
	if h.opts.Background == nil {
		return nil
	}
	return h.opts.Background(h.memory.Project.Root, args...)
}

// answerDoctor does what every hook does first, and changes nothing.
func (h *handler) answerDoctor() client.Reply {
	if h.memory.Store == nil {
		return client.Reply{User: errors.Join(append(h.failures, memory.ErrNotInitialized)...).Error()}
	}
	if _, err := h.memory.Count(h.ctx); err != nil {
		return client.Reply{User: err.Error()}
	}
	return client.Reply{User: h.memory.Store.Dir()}
}
