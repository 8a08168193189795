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
	"gitmem/rules"
)

// The subagents guard watches which models sub-agents run on. This file also gives them lessons.

const (
	subagentPause = "subagent-model"
	// A sub-agent's lessons are chosen by the start of its task.
	maxTask = 4000
	// maxLaunches drops the tasks of sub-agents that never started.
	maxLaunches = 16
)

func (e *event) launchIsRoutine() bool {
	routine := e.settings.Subagents.Routine
	return slices.ContainsFunc(routine, func(kind string) bool { return strings.EqualFold(kind, e.Launch.Kind) })
}

// guardLaunch pauses, once a session, routine work that is about to run on
// the strongest model. It keeps the task of a launch that goes ahead.
func guardLaunch(e *event) error {
	launch := e.Launch
	costly := launch.ChosenModel == "" || session.OfFamily(launch.ChosenModel, e.settings.Subagents.Strongest)
	wasteful := subagentsOn(e) && e.client.PicksModels && e.launchIsRoutine() && costly
	if wasteful && (e.pauseIsUnread(subagentPause) || e.state.Told.First(subagentPause)) {
		message := "subagent.strongest"
		if launch.ChosenModel == "" {
			message = "subagent.no_model"
		}
		e.refuse(rules.Pause, e.say.Text(message, "type", launch.Kind, "model", launch.ChosenModel), subagentPause)
		return nil
	}
	latest := e.state.Launches[max(0, len(e.state.Launches)-maxLaunches):]
	task := session.Excerpt(launch.Task, maxTask)
	e.state.Launches = append(latest, session.Launch{Type: launch.Kind, Task: task, At: time.Now()})
	return logLaunch(e)
}

func logLaunch(e *event) error {
	launch := e.Launch
	if !subagentsOn(e) || e.Failed {
		return nil
	}
	return session.RecordSubagent(e.local, session.Subagent{
		Call: client.Digest(e.Session, e.Call, launch.Task), After: e.Kind == afterCall, Time: time.Now(),
		Session: e.Session, Type: launch.Kind,
		Model: cmp.Or(launch.ActualModel, launch.ChosenModel), Chosen: launch.ChosenModel != "",
		Routine: e.launchIsRoutine(), Chars: utf8.RuneCountInString(launch.Task),
	})
}

// launchWindow allows for a permission prompt between a launch and its start.
const launchWindow = 10 * time.Minute

// recallForTask gives a sub-agent, which inherits no context and gets no prompt hook,
// the lessons that fit its task. The event does not say which task is its own,
// so sub-agents of one type that were launched together each get the lessons of
// all their tasks.
func recallForTask(e *event) (failed error) {
	launches := slices.DeleteFunc(e.state.Launches, func(l session.Launch) bool {
		return time.Since(l.At) > launchWindow
	})
	ofType := func(l session.Launch) bool { return strings.EqualFold(l.Type, e.AgentType) }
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
			d, err := e.decide(recall.Event{Moment: recall.AtPrompt, Dir: e.Cwd, Prompt: l.Task})
			e.give(d)
			failed = errors.Join(failed, err)
		}
	}
	if !slices.ContainsFunc(launches, waiting) {
		launches = slices.DeleteFunc(launches, ofType)
	}
	e.state.Launches = launches
	return failed
}
