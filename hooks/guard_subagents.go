package hooks

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

const (
	subagentPause = "subagent-model"
	// A sub-agent's lessons are chosen by the start of its task.
	maxTask = 4000
	// maxLaunches drops the tasks of sub-agents that never started.
	maxLaunches = 16
)

func (h *handler) routine() bool {
	return slices.ContainsFunc(h.settings.Subagents.Routine, func(kind string) bool { return strings.EqualFold(kind, h.Launch.Kind) })
}

// guardSubagent pauses, once a session, routine work that is about to run on
// the strongest model. It keeps the task of a launch that goes ahead.
func (h *handler) guardSubagent() error {
	if h.Tool != client.AgentTool {
		return nil
	}
	model := h.Launch.ChosenModel
	costly := model == "" || session.OfFamily(model, h.settings.Subagents.Strongest)
	if h.settings.Guard.Subagents && h.client.PicksModels && h.routine() && costly && (h.awaitsModel(subagentPause) || h.state.Once(subagentPause)) {
		id := "subagent.strongest"
		if model == "" {
			id = "subagent.no_model"
		}
		h.pause(h.say(id, "type", h.Launch.Kind, "model", model), subagentPause)
		return nil
	}
	launches := h.state.Launches
	h.state.Launches = append(launches[max(0, len(launches)-maxLaunches):],
		session.Launch{Type: h.Launch.Kind, Task: session.Excerpt(h.Launch.Task, maxTask), At: time.Now()})
	return h.logSubagent()
}

func (h *handler) logSubagent() error {
	if h.Tool != client.AgentTool || !h.settings.Guard.Subagents || h.Failed {
		return nil
	}
	h.checkModel(h.Launch.ActualModel)
	return h.local.RecordSubagent(session.Subagent{
		Call: client.Digest(h.Session, h.Call, h.Launch.Task), After: h.Kind == client.AfterTool, Time: time.Now(),
		Session: h.Session, Type: h.Launch.Kind,
		Model: cmp.Or(h.Launch.ActualModel, h.Launch.ChosenModel), Chosen: h.Launch.ChosenModel != "",
		Routine: h.routine(), Chars: utf8.RuneCountInString(h.Launch.Task),
	})
}

// launchWindow allows for a permission prompt between a launch and its start.
const launchWindow = 10 * time.Minute

// briefSubagent gives a sub-agent, which inherits no context and gets no prompt
// hook, the pinned lessons and those that fit its task. The event does not say
// which task is its own, so sub-agents of one type that were launched together
// each get the lessons of all their tasks.
func (h *handler) briefSubagent() (err error) {
	if !h.settings.Subagents.Lessons {
		return nil
	}
	launches := slices.DeleteFunc(h.state.Launches, func(l session.Launch) bool { return time.Since(l.At) > launchWindow })
	ofType := func(l session.Launch) bool { return strings.EqualFold(l.Type, h.AgentType) }
	if !slices.ContainsFunc(launches, ofType) {
		ofType = func(session.Launch) bool { return true }
	}
	waiting := func(l session.Launch) bool { return ofType(l) && !l.Started }
	if at := slices.IndexFunc(launches, waiting); at >= 0 {
		launches[at].Started = true
		// The likeliest task goes first, in case not all fits.
		launches[0], launches[at] = launches[at], launches[0]
	}
	for _, l := range launches {
		if ofType(l) {
			notes, recallErr := recall.ForPrompt(h.ctx, h.memory, h.Cwd, l.Task, nil)
			h.show(notes)
			err = errors.Join(err, recallErr)
		}
	}
	if !slices.ContainsFunc(launches, waiting) {
		launches = slices.DeleteFunc(launches, ofType)
	}
	h.state.Launches = launches
	return errors.Join(err, h.loadPinned())
}
