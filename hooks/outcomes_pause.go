package hooks

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/memory/usage"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A pause is heeded if the call changes or is dropped, or if the duty is done first. It is passed over
// if the call is made all the same. The agent may do that after trying something else, so only
// the turn's end shows that it has not.

func awaitsPause(e *event) bool { return len(e.state.Awaited.Pauses) > 0 }

// awaitPause counts one pause for some notes. A parallel call that is refused for the same cause joins its pause.
func (e *event) awaitPause(notes []recall.Note) {
	if len(notes) == 0 {
		return
	}
	pause := session.AwaitedPause{Agent: e.Agent, Day: usage.Today(), Tool: int(e.Tool)}
	if e.Kind != stop {
		pause.Calls = []string{e.callDigest()}
	}
	awaited := e.state.Awaited.Pauses
	for _, note := range notes {
		cause := e.causeOf(note)
		at := slices.IndexFunc(awaited, func(p session.AwaitedPause) bool {
			return p.Agent == e.Agent && slices.Contains(causesOf(p.Causes), cause)
		})
		if at >= 0 {
			awaited[at].Calls = session.Remember(awaited[at].Calls, pause.Calls...)
		} else {
			waits := slices.ContainsFunc(e.triggersOf(cause), hasDuty)
			pause.Causes = append(pause.Causes, session.PausedCause{Cause: cause, Waits: waits})
		}
	}
	if len(pause.Causes) > 0 {
		e.count(pause.Day, usage.Outcomes{Paused: 1}, causesOf(pause.Causes)...)
		e.state.Awaited.Pauses = append(awaited, pause)
	}
}

func causesOf(paused []session.PausedCause) (causes []session.Cause) {
	for _, c := range paused {
		causes = append(causes, c.Cause)
	}
	return causes
}

// callDigest is the same for calls that do the same, however they are described or their output is trimmed.
func (e *event) callDigest() string {
	switch e.Tool {
	case client.ShellTool:
		line := strings.ReplaceAll(textutil.Squeeze(e.Command), " 2>&1", "")
		if first, rest, found := strings.Cut(line, " && "); found && strings.HasPrefix(first, "cd ") {
			line = rest
		}
		line, _, _ = strings.Cut(line, " | tail")
		line, _, _ = strings.Cut(line, " | head")
		return client.Digest(line)
	case client.EditTool:
		return client.Digest(e.Target(), e.Text)
	case client.ReadTool, client.AgentTool:
		return e.Target()
	}
	return e.Input
}

// settlePauses takes the pauses that settle reports true for off the list.
func (e *event) settlePauses(settle func(*session.AwaitedPause) bool) {
	var left []session.AwaitedPause
	for _, p := range e.state.Awaited.Pauses {
		if !settle(&p) {
			left = append(left, p)
		}
	}
	e.state.Awaited.Pauses = left
}

// followCall compares a call that goes ahead with those that were paused in its context.
func followCall(e *event) error {
	digest := e.callDigest()
	hasRead := e.pausesAreRead()
	e.settlePauses(func(p *session.AwaitedPause) bool {
		isRetry := slices.Contains(p.Calls, digest)
		if p.Agent != e.Agent || len(p.Calls) == 0 || !hasRead && !isRetry {
			return false
		}
		shirks := func(c session.PausedCause) bool { return c.Waits && e.fires(c.Cause, e.decided) }
		if isRetry || slices.ContainsFunc(p.Causes, shirks) {
			e.judge(p, func(c session.PausedCause) bool { return c.Waits && !shirks(c) && isRetry || c.Obeyed })
			return true
		}
		// A command that only looks at files takes no call's place.
		p.MovedOn = p.MovedOn || p.Tool == int(e.Tool) && (e.Tool != client.ShellTool || len(e.call.Read) == 0)
		for i, c := range p.Causes {
			p.Causes[i].Obeyed = c.Obeyed || !c.Waits && e.obeys(c.Cause)
		}
		return false
	})
	return nil
}

// fires reports whether a decision has the cause of a pause among its matches.
func (e *event) fires(c session.Cause, d recall.Decision) bool {
	return slices.ContainsFunc(d.Matched, func(n recall.Note) bool {
		return n.Action == rules.Pause && n.From == nil && e.causeOf(n) == c
	})
}

// obeys reports whether the call runs a command that the cause's lesson wants run first. A
// lesson that does not speak of an order names its command as a replacement, which is no duty.
func (e *event) obeys(c session.Cause) bool {
	item, _ := e.lessonOf(c)
	text := item.Description + "\n" + item.ShortBody
	isNamed := func(command string) bool { return strings.Contains(command, " ") && strings.Contains(text, command) }
	return slices.ContainsFunc(e.call.Effects.Commands, isNamed) && !e.fires(c, e.decided) &&
		textutil.ContainsAny(strings.ToLower(text), "before", "first", "перед", "прежде", "сначала")
}

// judge counts a pause as heeded, for the causes that were, or else as passed over.
func (e *event) judge(p *session.AwaitedPause, heeded func(session.PausedCause) bool) {
	causes := slices.DeleteFunc(slices.Clone(p.Causes), func(c session.PausedCause) bool { return !heeded(c) })
	outcome := usage.Outcomes{Heeded: 1}
	if len(causes) == 0 {
		causes, outcome = p.Causes, usage.Outcomes{PassedOver: 1}
	}
	e.count(p.Day, outcome, causesOf(causes)...)
	trigger := func(c session.PausedCause) string { return c.Rule + " " + c.Trigger }
	for _, c := range textutil.UniqueBy(causes, trigger) {
		if c.Rule != "" {
			e.fail(e.library.SaveUse(e.library.UseOfRule(c.Rule).Paused(c.Trigger, outcome.Heeded > 0)))
		} else if item, found := e.lessonOf(c.Cause); found {
			e.fail(e.library.SaveUse(e.library.UseOf(item).Paused(c.Trigger, outcome.Heeded > 0)))
		}
	}
}

func everyCause(session.PausedCause) bool { return true }

// followSubagents takes the result of a sub-agent for a sign that the calls paused in sub-agents were dropped.
func followSubagents(e *event) error {
	for i, p := range e.state.Awaited.Pauses {
		e.state.Awaited.Pauses[i].MovedOn = p.MovedOn || p.Agent != "" && p.Agent != e.Agent
	}
	return nil
}

// settleAtStop counts as heeded the pauses whose calls the turn has not made. It
// judges a stop that was held up by whether that would still be.
func settleAtStop(e *event) (failed error) {
	e.settlePauses(func(p *session.AwaitedPause) bool {
		switch {
		case p.Agent != e.Agent && !p.MovedOn:
			p.MovedOn = e.Agent == "" // a sub-agent in the background has until the next stop to try again
			return false
		case len(p.Calls) > 0:
			e.judge(p, everyCause)
		case e.StopActive:
			d, err := recall.Decide(e.ctx, e.library, recall.Event{
				Moment: recall.AfterTurn, Answer: e.Answer, Step: rules.StepFinish, Uncommitted: e.uncommitted,
			}, recall.Seen{Progress: &e.state.Progress})
			if failed = cmp.Or(failed, err); err == nil {
				e.judge(p, func(c session.PausedCause) bool { return !e.fires(c.Cause, d) })
			}
		}
		return true
	})
	return failed
}

// settleCutShort ends a turn that had no stop. A pause that nothing was seen to follow has no outcome.
func settleCutShort(e *event) error {
	e.settlePauses(func(p *session.AwaitedPause) bool {
		if p.MovedOn {
			e.judge(p, everyCause)
		}
		return p.MovedOn || p.Agent == e.Agent || e.Kind != prompt
	})
	return nil
}
