package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

const (
	// syncLock is held across the network, and is taken before the write lock.
	syncLock = "sync.lock"

	lockPoll        = 5 * time.Millisecond
	longestLockPoll = 250 * time.Millisecond
	lockWait        = 2 * time.Minute
	// staleLockAge is far longer than git holds the lock on a ref or the index.
	staleLockAge = 2 * time.Second
)

// ErrBusy means that another writer is at work; see [WithoutWaiting].
var ErrBusy = errors.New("another process is writing to the store")

type impatience struct{}

// glance is long enough for one ordinary write to finish.
const glance = 150 * time.Millisecond

// WithoutWaiting returns a context in which a write gives [ErrBusy] instead of
// waiting for its turn. It is for a reader, which can do with what is committed.
func WithoutWaiting(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatience{}, true)
}

// lock makes this process the only writer. The system releases the lock if
// the process dies.
func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	waiting := ctx
	if ctx.Value(impatience{}) != nil {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, glance)
		defer cancel()
	}
	unlock, err = s.flock(waiting, "write.lock")
	if waiting != ctx && (err != nil && waiting.Err() != nil || err == nil && s.commitIsOpen()) {
		if err == nil {
			unlock()
		}
		return nil, ErrBusy
	}
	if err != nil {
		return nil, err
	}
	if err := s.clearStaleLocks(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (s *Store) flock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(s.Local(), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("wait for another gitmem to finish with %s: %w", s.dir, err)
	}
	lock := flock.New(s.Local(name))
	// The pause grows, or a crowd of waiters would starve the writer that they wait for.
	for pause := lockPoll; ; pause = min(pause+pause/4, longestLockPoll) {
		taken, err := lock.TryLock()
		if taken {
			return func() { _ = lock.Unlock() }, nil
		}
		if err == nil {
			select {
			case <-time.After(pause/2 + rand.N(pause)):
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return nil, fmt.Errorf("wait for another gitmem to finish with %s: %w", s.dir, err)
		}
	}
}

// clearStaleLocks removes the lock files that a killed git leaves behind.
func (s *Store) clearStaleLocks(ctx context.Context) error {
	for _, h := range s.histories() {
		for _, name := range []string{"index", "HEAD", "config", "packed-refs", branchRef, "logs/HEAD", "logs/" + branchRef} {
			if name == "index" && s.commitIsOpen() {
				continue
			}
			if err := clearStaleLock(ctx, filepath.Join(h.gitDir, name)); err != nil {
				return err
			}
		}
		// git writes packed-refs.new only while it holds packed-refs.lock, and fails
		// if a killed git has left one behind.
		packed := filepath.Join(h.gitDir, "packed-refs")
		if fsutil.Exists(packed+".new") && !fsutil.Exists(packed+".lock") {
			_ = os.Remove(packed + ".new")
		}
	}
	return nil
}

// clearStaleLocks frees the memory's branch in a remote that is a folder. The
// receiving git is then a child of ours, and dies with a killed sync.
func (r Remote) clearStaleLocks(ctx context.Context) error {
	dir := strings.TrimPrefix(cmp.Or(r.PushURL, r.URL), "file://")
	if !filepath.IsAbs(dir) || ctx.Err() != nil {
		return nil
	}
	ref := "refs/heads/" + r.Branch
	var errs []error
	for _, gitDir := range []string{dir, filepath.Join(dir, ".git")} {
		errs = append(errs, clearStaleLock(ctx, filepath.Join(gitDir, ref)))
		if git.HeadRef(gitDir) == ref {
			errs = append(errs, clearStaleLock(ctx, filepath.Join(gitDir, "HEAD")))
		}
	}
	return errors.Join(errs...)
}

// clearStaleLock waits for a live git to finish with file, and otherwise
// removes its lock.
func clearStaleLock(ctx context.Context, file string) error {
	var start, written time.Time
	for ; ; time.Sleep(lockPoll) {
		info, err := os.Lstat(file + ".lock")
		if err != nil {
			return nil
		}
		// On a busy ref this may be the next git's lock, which gets its own time.
		if !info.ModTime().Equal(written) {
			start, written = time.Now(), info.ModTime()
		}
		if time.Since(info.ModTime()) > staleLockAge || time.Since(start) > staleLockAge {
			return fsutil.Remove(file + ".lock")
		}
		if ctx.Err() != nil {
			return fmt.Errorf("wait for %s.lock: %w", file, ctx.Err())
		}
	}
}

// locked runs work as the only writer, on a store whose branches and files agree.
func (s *Store) locked(ctx context.Context, work func(head Revision) error) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	head, err := s.settle(ctx)
	if err != nil {
		return err
	}
	return work(head)
}

// Busy reports whether another process is writing, and still is when ctx ends.
func (s *Store) Busy(ctx context.Context) bool {
	unlock, err := s.flock(ctx, "write.lock")
	if err == nil {
		unlock()
	}
	return errors.Is(err, context.DeadlineExceeded)
}
