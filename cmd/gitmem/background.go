package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gitmem/internal/chats"
	"gitmem/internal/client/setup"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
)

// backgroundCmd is the detached process that [local.Start] starts. Nobody sees it,
// so its failures go to the log that doctor reads.
type backgroundCmd struct {
	Jobs       []local.Job `arg:""`
	Session    string
	Transcript string
}

// A job does its work for the requests that wait. Each of its parts runs whatever became of the ones before.
type job struct {
	name local.Job
	// online jobs run beside the others, so that a slow remote holds nothing up. In the rest, git stays offline.
	online bool
	work   func(ctx context.Context, m *memory.Memory, waiting []local.Request) error
}

// jobs lists the jobs in the order in which they start.
var jobs = []job{
	{name: local.SyncJob, online: true, work: syncJob},
	{name: local.RefreshJob, work: refreshJob},
	{name: local.UpkeepJob, work: upkeepJob},
	{name: local.AnalyzeJob, work: analyzeJob},
	{name: local.MaintainJob, work: maintainJob},
}

// jobDeadline is how long the background process may run. Nobody else would end one that is stuck.
const jobDeadline = 30 * time.Minute

func (c *backgroundCmd) Run(e *env) error {
	for _, name := range c.Jobs {
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.name == name }) {
			return fmt.Errorf("unknown job %q", name)
		}
	}
	ctx, cancel := context.WithTimeout(e.ctx, jobDeadline)
	defer cancel()
	m, err := openForJob()
	if errors.Is(err, memory.ErrNotInitialized) {
		return indexPersonal(git.Offline(ctx))
	} else if err != nil {
		return err
	}
	state := m.Local()
	m.Close()

	failures := make([]error, len(jobs))
	var online sync.WaitGroup
	for i, j := range jobs {
		switch {
		case !slices.Contains(c.Jobs, j.name):
		case j.online:
			online.Go(func() { failures[i] = c.serve(ctx, state, j) })
		default:
			failures[i] = c.serve(git.Offline(ctx), state, j)
		}
	}
	online.Wait()
	return errors.Join(failures...)
}

func openForJob() (*memory.Memory, error) {
	return memory.Open(".", memory.Options{Client: "gitmem", Unattended: true})
}

func (c *backgroundCmd) serve(ctx context.Context, state local.Dir, j job) error {
	request := local.Request{Session: c.Session, Transcript: c.Transcript}
	err := state.Serve(ctx, j.name, request, func(waiting []local.Request) error {
		m, err := openForJob() // anew each time, since a Memory keeps what it has read
		if err != nil {
			return err
		}
		defer m.Close()
		return j.work(ctx, m, waiting)
	})
	if err != nil {
		session.RecordFailure(state, "", "background "+string(j.name), err)
	}
	return err
}

// indexPersonal brings the personal store's index up to date. It is the only work for a project without a
// store of its own.
func indexPersonal(ctx context.Context) error {
	lib, err := memory.OpenBeforeInit(".", memory.Options{Unattended: true})
	if err != nil {
		return err
	}
	defer lib.Close()
	if _, err = lib.Revision(ctx); err != nil { // it brings the index up to date
		session.RecordFailure(lib.Local(), "", "background "+string(local.RefreshJob), err)
	}
	return err
}

func syncJob(ctx context.Context, m *memory.Memory, waiting []local.Request) error {
	// Those who asked while a remote was failing to answer are not worth another try at once.
	failed := m.LastSync(false).Failed
	askedSince := slices.ContainsFunc(waiting, func(r local.Request) bool { return r.Made.After(failed) })
	if !askedSince && failed.Before(time.Now()) { // a later time is from a wrong clock
		return nil
	}
	return m.AutoSync(ctx)
}

func refreshJob(ctx context.Context, m *memory.Memory, _ []local.Request) error {
	_, setupErr := setup.Restore(ctx, m)
	_, indexErr := m.Revision(ctx) // it brings both indexes up to date
	_, captureErr := m.Refresh(ctx)
	err := errors.Join(setupErr, indexErr, captureErr, m.KeepUpWithTeam(ctx))
	if m.JudgingIsDue(ctx) {
		_, judgeErr := m.JudgeWorks(ctx)
		err = errors.Join(err, judgeErr)
	}
	return err
}

func upkeepJob(ctx context.Context, m *memory.Memory, waiting []local.Request) (err error) {
	var transcripts []string
	for _, ended := range waiting {
		err = errors.Join(err, session.NoteChanges(ctx, m.Local(), ended.Session))
		transcripts = append(transcripts, ended.Transcript)
	}
	err = errors.Join(err, session.Prune(ctx, m.Local()), upkeep.AfterSession(ctx, m))
	_, indexErr := chats.AfterSession(ctx, transcripts...)
	return errors.Join(err, indexErr)
}

func analyzeJob(ctx context.Context, m *memory.Memory, _ []local.Request) error {
	return errors.Join(upkeep.RenewMarks(ctx, m), m.CheckWidths(ctx), embed.InBackground(ctx, m.Library))
}

func maintainJob(ctx context.Context, m *memory.Memory, _ []local.Request) error {
	return m.Store.Maintain(ctx)
}
