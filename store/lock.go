package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

const (
	// lockWait is how long a writer waits for its turn: the time that a sync may take.
	lockWait = 2 * time.Minute
	// readerWait is how long a reader does: enough for one ordinary write to finish.
	readerWait = 150 * time.Millisecond
	// staleLockAge is far longer than git holds the lock on a ref or the index.
	staleLockAge = 2 * time.Second
)

// ErrBusy means that another writer is at work; see [WithoutWaiting].
var ErrBusy = errors.New("another process is writing to the store")

type noWaitKey struct{}

// WithoutWaiting returns a context in which a write gives [ErrBusy] instead of
// waiting for its turn. It is for a reader, which can do with what is committed.
func WithoutWaiting(ctx context.Context) context.Context {
	return context.WithValue(ctx, noWaitKey{}, true)
}

// Busy reports whether another process is writing, and still is when ctx ends.
func (s *Store) Busy(ctx context.Context) bool {
	unlock, err := s.waitFor(ctx, local.StoreLock, lockWait)
	if err == nil {
		unlock()
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func (s *Store) waitFor(ctx context.Context, l local.Lock, limit time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return s.local.Lock(ctx, l)
}

// lock makes this process the only writer.
func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	isReader, limit := ctx.Value(noWaitKey{}) != nil, lockWait
	if isReader {
		limit = readerWait
	}
	unlock, err = s.waitFor(ctx, local.StoreLock, limit)
	switch {
	case isReader && errors.Is(err, context.DeadlineExceeded):
		return nil, ErrBusy
	case err != nil:
		return nil, err
	case isReader && s.commitIsOpen():
		err = ErrBusy
	default:
		err = s.clearStaleLocks(ctx)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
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

// lockSync keeps out syncs and rewrites, since a push in flight may be carrying the commits
// that a rewrite replaces. It is held across the network, and taken before the write lock.
func (s *Store) lockSync(ctx context.Context) (unlock func(), err error) {
	return s.waitFor(ctx, local.SyncLock, lockWait)
}

// clearStaleLocks removes the lock files that a killed git leaves behind.
func (s *Store) clearStaleLocks(ctx context.Context) error {
	for _, h := range s.histories() {
		files := []string{"HEAD", "config", "packed-refs", branchRef, "logs/HEAD", "logs/" + branchRef}
		if !s.commitIsOpen() {
			files = append(files, "index")
		}
		if err := h.clearStaleLocks(ctx, files...); err != nil {
			return err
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

func (h *history) clearStaleLocks(ctx context.Context, files ...string) error {
	for _, file := range files {
		if err := clearStaleLock(ctx, filepath.Join(h.gitDir, file)); err != nil {
			return err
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
	for ; ; time.Sleep(5 * time.Millisecond) {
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
