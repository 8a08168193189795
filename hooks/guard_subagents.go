package hooks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// A subagentGuard watches which models sub-agents run on, and gives them lessons.
type subagentGuard struct {
	call        *call
	library     *memory.Library
	say         templates.Messages
	triggers    triggers
	picksModels bool

	told     session.Told
	pauses   *pauses
	launches *[]session.Launch
}

const (
	subagentPause = "subagent-model"
	// A sub-agent's lessons are chosen by the start of its task.
	maxTask = 4000
	// maxLaunches drops the tasks of sub-agents that never started.
	maxLaunches = 16
)

func (g subagentGuard) routine() bool {
	routine := g.library.Rules().Settings.Subagents.Routine
	return slices.ContainsFunc(routine, func(kind string) bool { return strings.EqualFold(kind, g.call.Launch.Kind) })
}

// guardLaunch pauses, once a session, routine work that is about to run on
// the strongest model. It keeps the task of a launch that goes ahead.
func (g subagentGuard) guardLaunch(ctx context.Context) (answer, error) {
	launch, settings := g.call.Launch, &g.library.Rules().Settings
	costly := launch.ChosenModel == "" || session.OfFamily(launch.ChosenModel, settings.Subagents.Strongest)
	if settings.Guard.Subagents && g.picksModels && g.routine() && costly && (g.pauses.unread(subagentPause) || g.told.Once(subagentPause)) {
		message := "subagent.strongest"
		if launch.ChosenModel == "" {
			message = "subagent.no_model"
		}
		return refusal(rules.Pause, g.say.Text(message, "type", launch.Kind, "model", launch.ChosenModel), subagentPause), nil
	}
	latest := (*g.launches)[max(0, len(*g.launches)-maxLaunches):]
	*g.launches = append(latest, session.Launch{Type: launch.Kind, Task: session.Excerpt(launch.Task, maxTask), At: time.Now()})
	return g.logLaunch(ctx)
}

func (g subagentGuard) logLaunch(context.Context) (answer, error) {
	c, launch := g.call, g.call.Launch
	if !g.library.Rules().Settings.Guard.Subagents || c.Failed {
		return answer{}, nil
	}
	return answer{}, session.Dir(g.library.Local()).RecordSubagent(session.Subagent{
		Call: client.Digest(c.Session, c.Call, launch.Task), After: c.Kind == client.AfterTool, Time: time.Now(),
		Session: c.Session, Type: launch.Kind,
		Model: cmp.Or(launch.ActualModel, launch.ChosenModel), Chosen: launch.ChosenModel != "",
		Routine: g.routine(), Chars: utf8.RuneCountInString(launch.Task),
	})
}

// launchWindow allows for a permission prompt between a launch and its start.
const launchWindow = 10 * time.Minute

// brief gives a sub-agent, which inherits no context and gets no prompt hook,
// the lessons that fit its task. The event does not say which task is its own,
// so sub-agents of one type that were launched together each get the lessons of
// all their tasks.
func (g subagentGuard) brief(ctx context.Context) (a answer, failed error) {
	launches := slices.DeleteFunc(*g.launches, func(l session.Launch) bool { return time.Since(l.At) > launchWindow })
	ofType := func(l session.Launch) bool { return strings.EqualFold(l.Type, g.call.AgentType) }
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
			d, err := g.triggers.decide(ctx, recall.Event{Moment: recall.AtPrompt, Dir: g.call.Cwd, Prompt: l.Task})
			a.add(g.triggers.give(d))
			failed = errors.Join(failed, err)
		}
	}
	if !slices.ContainsFunc(launches, waiting) {
		launches = slices.DeleteFunc(launches, ofType)
	}
	*g.launches = launches
	return a, failed
}
