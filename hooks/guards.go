package hooks

import (
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// A guard is one thing that a hook does. It looks at the event, keeps what it must in
// the session's state, and adds what it has to say to the answer. Its error is
// logged, and the next guard runs all the same.
type guard struct {
	on   on
	when when
	run  func(*event) error
}

type (
	on   []client.EventKind  // the kinds of event that a guard runs at; none means all
	when []func(*event) bool // the conditions that must all hold just before it runs
)

// The kinds of event, by shorter names for the table.
const (
	start      = client.SessionStart
	prompt     = client.UserPrompt
	beforeCall = client.BeforeTool
	afterCall  = client.AfterTool
	modelTurn  = client.ModelTurn
	subagent   = client.SubagentStart
	stop       = client.Stop
	end        = client.SessionEnd
)

// guards lists all that hooks do, in order. That is also the order of what they say.
var guards = []guard{
	{on{}, when{}, noteEvent},
	{on{}, when{hasStore}, guardFirstStore},
	{on{start, stop}, when{hasStore}, noteProject},
	{on{start, prompt, beforeCall, stop, end}, when{expectsEdit}, findMadeEdits},
	{on{start, prompt}, when{notCompacted}, beginTurn},
	{on{start, prompt, end}, when{awaitsPause, cutsTurnShort}, settleCutShort},
	{on{start, prompt, end}, when{awaitsAmendment, cutsTurnShort}, settleNotes},
	{on{modelTurn, stop, end}, when{}, endModelTurn},
	{on{start, stop}, when{hasStore}, captureFolder},

	{on{start}, when{hasStore}, checkSetup},
	{on{start}, when{}, instruct},
	{on{start}, when{notCompacted, selfcheckOn, hasStore}, checkLessons},
	{on{start}, when{notCompacted, hasStore}, nameStoreTrouble},
	{on{start}, when{notCompacted, hasStore}, nameChangedSources},
	{on{start}, when{notCompacted, hasStore, closeOn}, remindOfDebt},
	{on{start}, when{notCompacted, hasStore}, mentionReviewQueue},
	{on{start}, when{notCompacted, sizesOn}, checkAllInstructions},
	{on{start}, when{sizesOn, hasStore}, checkStoreSize},
	{on{start}, when{modelsOn, hasStore}, checkModelAtStart},
	{on{subagent}, when{subagentLessonsOn}, recallForTask},
	{on{subagent}, when{subagentLessonsOn}, recallAtStart},
	{on{start}, when{recapOn, notResumed, notCompacted}, findUnfinished},
	{on{start}, when{}, recallAtStart},
	{on{start}, when{hasStore}, loadCore},
	{on{start}, when{recapOn, notResumed}, recapWork},
	{on{start}, when{notCompacted, hasStore}, startDueJobs},

	{on{start, prompt, beforeCall}, when{hasLessonsToCorrect}, tellCorrections},

	{on{prompt}, when{}, recallForPrompt},
	{on{prompt}, when{closeOn, hasStore, saidClosePhrase}, closeSession},
	{on{prompt}, when{modelsOn, hasStore}, checkModelInUse},
	{on{prompt}, when{recordOn, hasStore}, noteCorrection},
	{on{prompt}, when{recordOn, hasStore}, noteTask},
	{on{start, prompt}, when{notCompacted, hasStore}, tellNews},

	{on{beforeCall, afterCall}, when{notConsolidating}, noteReads},
	{on{beforeCall}, when{}, markCall},
	{on{beforeCall}, when{}, recallBeforeCall},
	{on{beforeCall}, when{sizesOn}, checkMarkers},
	{on{beforeCall}, when{launchesSubagent}, guardLaunch},
	{on{beforeCall}, when{consolidating, hasStore}, guardConsolidation},
	{on{beforeCall}, when{notRefused, teammatesOn, hasStore}, guardTeammatesLessons},
	{on{beforeCall}, when{notRefused, hasStore}, guardRulesLessons},
	{on{beforeCall}, when{notRefused, notConsolidating, conflictOn}, guardEdit},
	{on{beforeCall}, when{notRefused, notConsolidating, hasStore}, claimCall},
	{on{beforeCall, afterCall}, when{notRefused}, noteUnforeseen},
	{on{beforeCall}, when{notRefused}, keepProgress},
	{on{beforeCall}, when{notRefused, readsFiles}, noteCall},
	{on{beforeCall}, when{notRefused, readsFiles}, noteLessonsRead},
	{on{beforeCall, afterCall}, when{notRefused, editsFiles}, expectEdit},
	{on{beforeCall}, when{notRefused, awaitsPause}, followCall},
	{on{beforeCall, afterCall}, when{awaitsAmendment}, followEdit},
	{on{beforeCall, afterCall}, when{notRefused, keepsAttempts, hasStore}, noteAttempt},

	{on{afterCall}, when{}, noteLessonsRead},
	{on{afterCall}, when{}, noteCommits},
	{on{afterCall}, when{consolidating, hasStore}, captureFolder}, // the store commits its work as one change
	{on{afterCall}, when{notConsolidating, hasStore}, commitWrites},
	{on{afterCall}, when{notConsolidating, hasStore}, archiveWritten},
	{on{afterCall}, when{hasStore}, judgeAfterGit},
	{on{afterCall}, when{}, noteCall},
	{on{afterCall}, when{sizesOn}, checkEditedInstructions},
	{on{afterCall}, when{launchesSubagent, subagentsOn, modelsOn, hasStore}, checkModelLaunched},
	{on{afterCall}, when{launchesSubagent}, logLaunch},
	{on{afterCall}, when{launchesSubagent, awaitsPause}, followSubagents},
	{on{afterCall}, when{hasLessonsToCorrect}, tellCorrections}, // after the call's own writes are known
	{on{afterCall}, when{}, recallAfterCall},
	{on{afterCall}, when{recordOn, hasStore}, noteCommand},

	{on{stop}, when{hasStore}, embedAfterTurn},
	{on{stop}, when{}, noteAnswer},
	{on{stop}, when{awaitsPause}, settleAtStop},
	{on{stop}, when{firstStop}, recallAtStop},
	{on{stop}, when{firstStop, taskOn, hasStore}, remindOfTasks},
	{on{stop}, when{recordOn, hasStore}, noteYield},
	{on{stop}, when{firstStop, recordOn, hasStore}, remindToRecord},
	{on{stop}, when{recordOn, hasStore}, proposeNoted},
	{on{stop}, when{hasStore, mayBeTemporary}, handOverLessons},
	{on{stop}, when{awaitsAmendment}, settleNotes}, // last, to know whether the turn goes on

	{on{end}, when{closeOn, hasStore}, leaveDebt},
	{on{end}, when{hasStore}, startAllJobs},

	{on{}, when{reachesUser}, reportBrokenRules},
}

func (g guard) appliesTo(e *event) bool {
	if len(g.on) > 0 && !slices.Contains(g.on, e.Kind) {
		return false
	}
	return !slices.ContainsFunc(g.when, func(holds func(*event) bool) bool { return !holds(e) })
}

// Conditions on the event.

func hasStore(e *event) bool         { return e.memory != nil }
func consolidating(e *event) bool    { return e.Consolidates }
func notConsolidating(e *event) bool { return !e.Consolidates }
func notCompacted(e *event) bool     { return e.Source != "compact" }
func notResumed(e *event) bool       { return e.Source != "resume" }
func notRefused(e *event) bool       { return e.force == rules.Show }
func firstStop(e *event) bool        { return !e.StopActive } // so a stop is never blocked twice in a row
func readsFiles(e *event) bool       { return e.Tool == client.ReadTool }
func editsFiles(e *event) bool       { return e.Tool == client.EditTool }
func expectsEdit(e *event) bool      { return len(e.state.Editing) > 0 }
func launchesSubagent(e *event) bool { return e.Tool == client.AgentTool }
func saidClosePhrase(e *event) bool  { return e.closes }
func reachesUser(e *event) bool      { return e.Kind != end && e.Kind != modelTurn }

// cutsTurnShort holds at an event which shows that any turn before it is over.
func cutsTurnShort(e *event) bool { return notCompacted(e) && !recall.FromClient(e.Prompt) }

// Conditions on the team's settings.

func closeOn(e *event) bool           { return e.settings.Guard.Close }
func conflictOn(e *event) bool        { return e.settings.Guard.Conflict }
func keepsAttempts(e *event) bool     { return e.settings.Guard.Lint || recordOn(e) }
func modelsOn(e *event) bool          { return e.settings.Guard.Models && e.client.PicksModels }
func recapOn(e *event) bool           { return e.settings.Start.Recap }
func recordOn(e *event) bool          { return e.settings.Guard.Record }
func selfcheckOn(e *event) bool       { return e.settings.Guard.Selfcheck }
func sizesOn(e *event) bool           { return e.settings.Guard.Sizes }
func subagentLessonsOn(e *event) bool { return e.settings.Subagents.Lessons }
func subagentsOn(e *event) bool       { return e.settings.Guard.Subagents }
func taskOn(e *event) bool            { return e.settings.Guard.Task }
func teammatesOn(e *event) bool       { return e.settings.Guard.Teammates }
