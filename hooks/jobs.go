package hooks

import (
	"cmp"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/search/embed"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
)

// startJobs leaves work to one detached process. Like a job's own failure, one to
// start it goes only to the log that doctor reads.
func (e *event) startJobs(jobs ...local.Job) {
	if e.opts.Background == nil || len(jobs) == 0 {
		return
	}
	request := local.Request{Jobs: jobs}
	if e.Kind == end {
		request.Session, request.Transcript = e.Session, e.Transcript
	}
	if err := e.opts.Background(e.project.Root, request); err != nil {
		session.RecordFailure(e.local, e.Session, "background "+string(jobs[0]), err)
	}
}

// upkeepEvery is how long a start lets pass without the jobs that follow a session. A client
// that is killed, or has no such event, never reports a session's end.
const upkeepEvery = 24 * time.Hour

// startDueJobs asks, at a session's start, for the jobs that have something to do.
func startDueJobs(e *event) error {
	m := e.memory
	if m.TeamWorkIsDue(e.ctx) || m.JudgingIsDue(e.ctx) {
		e.startJobs(local.RefreshJob) // at once, so that its news are told now if it runs in the foreground
	}
	if last := cmp.Or(upkeep.LastChecked(m), m.Link().Created); !last.IsZero() && time.Since(last) > upkeepEvery {
		e.jobs = append(e.jobs, local.RefreshJob, local.UpkeepJob, local.AnalyzeJob, local.MaintainJob)
	} else if m.CodeHasMoved() || m.NeedsWidthCheck() || embed.Behind(e.ctx, m.Library) {
		e.jobs = append(e.jobs, local.AnalyzeJob)
	}
	machine := m.Machine(e.ctx)
	if machine.AutoSync {
		e.jobs = append(e.jobs, local.SyncJob)
	}
	return machine.Err("autoSync")
}

// startAllJobs leaves all of a session's end to another process: clients allow that hook a second or so.
func startAllJobs(e *event) error {
	e.jobs = append(e.jobs, local.SyncJob, local.RefreshJob, local.UpkeepJob, local.AnalyzeJob, local.MaintainJob)
	return nil
}

// judgeAfterGit renews the lessons' marks after a command that may have committed, switched or merged.
func judgeAfterGit(e *event) error {
	if !e.runs("git") && !e.runs("gh") {
		return nil
	}
	if e.memory.JudgingIsDue(e.ctx) {
		e.jobs = append(e.jobs, local.RefreshJob)
	}
	if e.memory.CodeHasMoved() {
		e.jobs = append(e.jobs, local.AnalyzeJob)
	}
	return nil
}

// embedAfterTurn has the turn's new lessons embedded. It does not even read the
// settings of a memory that has no vectors.
func embedAfterTurn(e *event) error {
	if embed.Used(e.library) && embed.Behind(e.ctx, e.library) {
		e.jobs = append(e.jobs, local.AnalyzeJob)
	}
	return nil
}

// tellNews tells the user what the jobs have received from the team, or could not.
func tellNews(e *event) error {
	lines, err := e.memory.TakeNews(e.ctx)
	e.toUser = append(e.toUser, lines...)
	return err
}
