package hooks

import (
	"context"
	"errors"
	"slices"

	"gitmem/internal/client"
)

// A step is one thing that a hook does for an event. Its guard holds only what
// it needs, and it returns what it has to say, with an error too if it could do
// only a part.
type step func(context.Context) (answer, error)

// steps lists what is done for each kind of event, in order.
func (h *handler) steps(c *call) []step {
	lib, m, s, say := h.library, h.memory, h.state, h.say
	settings := &lib.Rules().Settings
	own := ownChanges{memory: m, session: s.ID, since: s.Started}
	journal := journalKeeper{call: c, client: h.client.Name, project: lib.Project, journal: &s.Journal, turn: &s.Turn, marks: &s.Marks}
	triggers := triggers{call: c, client: h.client, library: lib, say: say, seen: h.seen, pauses: h.pauses, review: &s.Review, turn: &s.Turn, written: s.Written}
	start := greeter{client: h.client, memoryOff: h.memoryOff, memory: m, settings: settings, say: say, given: h.seen.Shown, versions: s.Versions, broken: len(h.failures) > 0}
	recap := recapper{source: c.Source, library: lib, memory: m, say: say, work: s.Journal}
	selfCheck := selfCheck{client: h.client, rules: lib.Rules(), memory: m, say: say, told: s.Told}
	sizes := sizeGuard{call: c, root: lib.Project.Root, memory: m, settings: settings, say: say, told: s.Told}
	models := modelGuard{event: h.event, workspace: lib.Workspace, say: say, told: s.Told, model: &s.Model}
	closing := closeGuard{event: h.event, memory: m, say: say, work: s.Journal, review: &s.Review, picksModels: h.client.PicksModels}
	conflicts := conflictGuard{call: c, memory: m, say: say, local: h.local, access: &s.Access}
	writes := writeKeeper{call: c, memory: m, say: say, own: own, conflicts: conflicts, sizes: sizes, told: s.Told, written: &s.Written, marks: &s.Marks, owing: &s.Owing}
	tasks := taskGuard{library: lib, say: say, told: s.Told, owing: &s.Owing}
	commits := commitWatch{call: c, project: lib.Project, memory: m, tasks: tasks, commits: &s.Commits, turn: &s.Turn, marks: &s.Marks, owing: &s.Owing}
	record := recordGuard{memory: m, unattended: c.Unattended, learning: &s.Learning, settings: settings, say: say, own: own, told: s.Told, work: s.Journal, atStart: s.StoreAtStart, owing: &s.Owing}
	learning := learningGuard{call: c, transcripts: h.client.Transcripts, memory: m, say: say, own: own, shown: s.Shown, told: s.Told, learning: &s.Learning}
	subagents := subagentGuard{call: c, library: lib, say: say, told: s.Told, pauses: h.pauses, triggers: triggers, picksModels: h.client.PicksModels, launches: &s.Launches}
	hidden := hiddenEdits{event: h.event, library: lib, say: say, triggers: triggers, started: s.Started, edited: &s.Edited, turn: &s.Turn}
	origin := originKeeper{call: c, memory: m, local: h.local, edited: s.JustEdited()}
	upkeep := upkeeper{event: h.event, memory: m, say: say, given: h.seen.Shown}
	team := teamWatch{call: c, memory: m, background: h.opts.Background}

	guards, stored, compacted := settings.Guard, m != nil, c.Source == "compact"
	watchesModels := stored && guards.Models && h.client.PicksModels
	steps := []step{journal.noteEvent}
	add := func(wanted bool, more ...step) {
		if wanted {
			steps = append(steps, more...)
		}
	}
	copies := copyGuard{call: c, memory: m, say: say}
	add(stored, copies.guardFirstStore)
	add(stored && (c.Kind == client.SessionStart || c.Kind == client.Stop), copies.noteProject)
	switch c.Kind {
	case client.SessionStart:
		add(!compacted, h.pauses.forget, journal.beginTurn)
		add(stored, writes.captureFolder)
		add(true, start.instruct)
		add(guards.Selfcheck && !compacted, selfCheck.checkRules)
		add(guards.Selfcheck && !compacted && stored, selfCheck.checkStore)
		add(stored, start.checkMemory)
		add(stored && !compacted, start.nameChangedSources)
		add(stored && !compacted && guards.Close, closing.remindOfDebt)
		add(stored && !compacted, firstToSpeak(start.nameConflicts, start.countKeptBack, upkeep.sumUpStale, upkeep.mentionDream), upkeep.catchUp)
		add(guards.Sizes, sizes.checkAllInstructions)
		add(guards.Sizes && stored, sizes.checkStore)
		add(watchesModels, models.checkAtStart)
		add(true, triggers.atStart)
		add(stored, start.loadCore)
		add(settings.Start.Recap && c.Source != "resume", recap.recapWork)
		add(settings.Start.Recap && c.Source != "resume" && stored, recap.suggestLessons)
		add(stored && !compacted, start.syncInBackground, team.catchUp, team.tellNews, recap.surveyCode, upkeep.embedNewLessons)
	case client.UserPrompt:
		prompt := &promptTrigger{triggers: triggers, touched: slices.Concat(s.Read, s.Edited), answer: s.AnswerEnd}
		add(true, h.pauses.forget, journal.beginTurn, prompt.decide)
		add(stored && guards.Close, when(&prompt.closes, closing.closeSession))
		add(watchesModels, models.checkInUse)
		add(stored && guards.Record, learning.notePrompt)
		add(stored, team.tellNews)
	case client.BeforeTool:
		add(true, commits.markCall, conflicts.noteReads, triggers.beforeCall)
		add(guards.Sizes, sizes.checkMarkers)
		add(c.Tool == client.AgentTool, subagents.guardLaunch)
		add(stored && settings.Teammates.Guard, h.unlessRefused(teammateGuard{call: c, memory: m, say: say, pauses: h.pauses}.guardLessons))
		add(guards.Conflict, h.unlessRefused(conflicts.guardEdit))
		add(stored && settings.Cues.Enabled, h.unlessRefused(origin.beforeCall))
		add(stored, h.unlessRefused(writes.claimWrites))
		add(true, h.unlessRefused(journal.noteUnforeseen))
	case client.AfterTool:
		add(true, conflicts.noteReads, openWatch{c, lib}.noteOpened, commits.noteCommits)
		add(stored && settings.Cues.Enabled, origin.afterCall)
		add(stored, writes.commitWrites, writes.archiveWritten, team.noteMove)
		add(true, journal.noteUnforeseen, journal.noteCall)
		add(guards.Sizes, sizes.checkEditedInstructions)
		add(c.Tool == client.AgentTool && guards.Subagents && !c.Failed && watchesModels, models.checkLaunched)
		add(c.Tool == client.AgentTool, subagents.logLaunch)
		add(true, triggers.afterCall)
		add(stored && guards.Record, learning.noteOpening, learning.noteCommand)
	case client.ModelTurn:
		add(true, h.pauses.endModelTurn, conflicts.endModelTurn)
	case client.SubagentStart:
		add(settings.Subagents.Lessons, subagents.brief, triggers.atStart)
	case client.Stop:
		add(true, h.pauses.endModelTurn, conflicts.endModelTurn)
		add(stored, writes.captureFolder, upkeep.embedAfterTurn)
		add(true, journal.endTurn)
		add(!c.StopActive, sparingScripts(c.Unattended, hidden.catch))
		add(!c.StopActive && stored && guards.Task, sparingScripts(c.Unattended, tasks.remind))
		add(stored && guards.Record, record.noteYield, learning.keepNoted)
		add(!c.StopActive && stored && guards.Record, learning.atStop, record.remind)
	case client.SessionEnd:
		add(true, h.pauses.endModelTurn, conflicts.endModelTurn)
		add(stored && guards.Close, closing.leaveDebt)
		add(stored, upkeep.afterSession)
	}
	add(reachesUser(h.event), selfCheck.reportBrokenRules)
	return steps
}

// unlessRefused skips a step if an earlier one has refused the call.
func (h *handler) unlessRefused(s step) step {
	return func(ctx context.Context) (answer, error) {
		if h.said.refuses() {
			return answer{}, nil
		}
		return s(ctx)
	}
}

// when skips a step unless an earlier one has set the condition.
func when(condition *bool, s step) step {
	return func(ctx context.Context) (answer, error) {
		if !*condition {
			return answer{}, nil
		}
		return s(ctx)
	}
}

// firstToSpeak runs steps until one gives a notice. The review queue thus gets one
// line of a session's start, about its most urgent kind.
func firstToSpeak(steps ...step) step {
	return func(ctx context.Context) (_ answer, failed error) {
		for _, s := range steps {
			a, err := s(ctx)
			failed = errors.Join(failed, err)
			if len(a.notices) > 0 {
				return a, failed
			}
		}
		return answer{}, failed
	}
}
