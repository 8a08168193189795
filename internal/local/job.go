package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// A Job is work that is left to a detached process, so that nobody waits for it.
// Each looks for itself at what is due, so asking for one too often does no harm.
type Job string

// A Request asks for jobs.
type Request struct {
	Jobs []Job `json:"-"`
	// Session and Transcript name a session that has ended, if that is the occasion.
	Session    string    `json:"session,omitempty"`
	Transcript string    `json:"transcript,omitempty"`
	Made       time.Time `json:"made"` // set by [Dir.Serve]
}

// Start has `gitmem background` serve a request in a project's or a store's folder. That
// process outlives both the caller and the agent client that is waiting for the caller.
// Start waits for it only if GITMEM_FOREGROUND is set.
func Start(folder string, r Request) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find the gitmem binary: %w", err)
	}
	cmd := exec.Command(self, "background", "--session="+r.Session, "--transcript="+r.Transcript)
	for _, job := range r.Jobs {
		cmd.Args = append(cmd.Args, string(job))
	}
	cmd.Dir = folder
	if os.Getenv("GITMEM_FOREGROUND") != "" {
		return cmd.Run()
	}
	if err := StartDetached(cmd); err != nil {
		return fmt.Errorf("start background work: %w", err)
	}
	return nil
}

// Serve leaves a request for one job, and calls work with the requests that wait until none
// is left. If another process is doing so, Serve returns at once and leaves the request to
// that one. So however many ask at once, one process stays, and no request is missed.
func (d Dir) Serve(ctx context.Context, job Job, r Request, work func([]Request) error) (failed error) {
	queue := job.queue()
	r.Made = time.Now()
	if err := d.Save(queue.For(rand.Text()), r); err != nil {
		return err
	}
	// Looking again after unlocking catches a request that was made at the last moment.
	for len(d.List(queue)) > 0 && ctx.Err() == nil {
		unlock, err := d.TryLock(queue.Lock())
		if errors.Is(err, ErrLocked) {
			return failed
		} else if err != nil {
			return errors.Join(failed, err)
		}
		waiting, err := d.takeRequests(queue)
		if len(waiting) > 0 {
			failed = errors.Join(failed, work(waiting))
		}
		unlock()
		if err != nil {
			return errors.Join(failed, err)
		}
	}
	return failed
}

// queue returns the folder of the job's requests.
func (job Job) queue() File { return requests.At(string(job)) }

func (d Dir) takeRequests(queue File) (waiting []Request, err error) {
	for _, listed := range d.List(queue) {
		waiting = append(waiting, Load[Request](d, listed.File))
		err = errors.Join(err, d.Remove(listed))
	}
	return waiting, err
}

// LastRequested returns when a job was last asked for or begun, or the zero time.
// It lets a caller space out a job that may leave itself due.
func (d Dir) LastRequested(job Job) time.Time {
	info, err := os.Stat(d.Path(job.queue()))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
