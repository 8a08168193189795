// Package chores is the work that hooks leave to a detached process, so that
// no agent client waits for it. Nobody sees that process, so its failures go
// to the log that doctor reads.
package chores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/chats"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/search/embed"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
)

// deadline ends a job that is stuck, since nobody else would.
const deadline = 30 * time.Minute

// Ended names the session that has ended, for the job "end".
type Ended struct{ Session, Transcript string }

// Run does one job, "reindex", "embed", "survey", "maintain", "sync", "team", "landing", "upkeep" or "end", for the project in dir.
func Run(ctx context.Context, dir, job string, ended Ended) error {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	m, err := memory.Open(dir, memory.Options{Client: "gitmem", Unattended: true})
	if errors.Is(err, memory.ErrNotInitialized) && job == "reindex" {
		return reindexPersonal(ctx, dir)
	}
	if err != nil {
		return err
	}
	defer m.Close()
	online := ctx
	if job != "sync" {
		ctx = project.Offline(ctx)
	}
	switch job {
	case "reindex":
		err = reindex(ctx, m)
	case "survey":
		err = m.Survey(ctx)
	case "maintain":
		err = m.Store.Maintain(ctx)
	case "embed":
		err = embed.InBackground(ctx, m.Library)
	case "sync":
		err = m.Writer().AutoSync(ctx)
	case "team":
		err = m.Writer().KeepUpWithTeam(ctx)
		fallthrough
	case "landing":
		_, judgeErr := m.JudgeWorks(ctx)
		err = errors.Join(err, judgeErr)
	case "upkeep":
		err = afterSession(ctx, m, "")
	case "end":
		// Apart, so that neither a slow remote nor a long transcript holds the other up.
		synced := make(chan error)
		go func() { synced <- Run(online, dir, "sync", Ended{}) }()
		err = errors.Join(session.Dir(m.Local()).NoteChanges(ctx, ended.Session), afterSession(ctx, m, ended.Transcript))
		<-synced // it logs its own failure
	default:
		return fmt.Errorf("unknown job %q", job)
	}
	if err != nil {
		_ = session.Dir(m.Local()).RecordFailure("", "background "+job, err)
	}
	return err
}

func reindex(ctx context.Context, m *memory.Memory) error {
	_, err := m.Pinned(ctx) // any question opens every index
	if err == nil {
		_, err = m.Writer().Refresh(ctx) // the catalog waits for a whole index
	}
	return err
}

// reindexPersonal serves a project without a store, which still searches the personal one.
func reindexPersonal(ctx context.Context, dir string) error {
	lib, err := memory.OpenBeforeInit(dir, memory.Options{Unattended: true})
	if err != nil {
		return err
	}
	defer lib.Close()
	if _, err = lib.Pinned(ctx); err != nil {
		_ = session.Dir(lib.Local()).RecordFailure("", "background reindex", err)
	}
	return err
}

// afterSession leaves a request, and serves all requests unless another process
// is doing so. However many sessions end at once, one process stays.
func afterSession(ctx context.Context, m *memory.Memory, transcript string) error {
	requests := m.Local("ended")
	if err := fsutil.Replace(fmt.Sprintf("%s/%d", requests, os.Getpid()), []byte(transcript), 0o600); err != nil {
		return err
	}
	var errs []error
	lock := flock.New(m.Local("ended.lock"))
	// Looking again after unlocking catches a request made at the last moment.
	for len(pending(requests)) > 0 && ctx.Err() == nil {
		if alone, err := lock.TryLock(); err != nil || !alone {
			return errors.Join(append(errs, err)...)
		}
		var transcripts []string
		for _, request := range pending(requests) {
			data, _ := fsutil.ReadTracked(request)
			if err := os.Remove(request); err != nil {
				return errors.Join(err, lock.Unlock())
			}
			transcripts = append(transcripts, string(data))
		}
		errs = append(errs, tidy(ctx, m, transcripts), lock.Unlock())
	}
	return errors.Join(errs...)
}

func pending(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), fsutil.TempPrefix) {
			files = append(files, dir+"/"+entry.Name())
		}
	}
	return files
}

// tidy runs every chore, whatever became of the ones before.
func tidy(ctx context.Context, m *memory.Memory, transcripts []string) error {
	_, err := m.Writer().Refresh(ctx)
	errs := []error{err, session.Dir(m.Local()).Prune(ctx), m.Writer().KeepUpWithTeam(ctx), upkeep.AfterSession(ctx, m), m.Survey(ctx)}
	for _, transcript := range slices.Compact(slices.Sorted(slices.Values(transcripts))) {
		_, err := chats.AfterSession(ctx, transcript)
		errs = append(errs, err)
	}
	return errors.Join(append(errs, embed.InBackground(ctx, m.Library), m.Store.Maintain(ctx))...)
}
