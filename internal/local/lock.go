package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/fsutil"
)

// A Lock is held by one process at a time. The system releases it if that process dies.
type Lock struct{ name }

const lockSuffix = ".lock"

// ErrLocked means that another process holds a lock.
var ErrLocked = errors.New("another gitmem is at work")

// Lock waits for a lock. If ctx ends first, the error wraps that of ctx.
func (d Dir) Lock(ctx context.Context, l Lock) (unlock func(), err error) {
	return LockFile(ctx, d.Path(l))
}

// TryLock takes a lock if it is free, and otherwise returns [ErrLocked].
func (d Dir) TryLock(l Lock) (unlock func(), err error) { return TryLockFile(d.Path(l)) }

// LockFile is [Dir.Lock] for a lock that lies beside data with a format of its own.
func LockFile(ctx context.Context, path string) (unlock func(), err error) {
	// The pause grows, or a crowd of waiters would starve the process that they wait for.
	const firstPause, longestPause = time.Millisecond, 250 * time.Millisecond
	for pause := firstPause; ctx.Err() == nil; pause = min(pause+pause/4, longestPause) {
		if unlock, err := TryLockFile(path); !errors.Is(err, ErrLocked) {
			return unlock, err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
		}
	}
	return nil, fmt.Errorf("wait for another gitmem to release %s: %w", path, ctx.Err())
}

// TryLockFile is [Dir.TryLock] for a lock that lies beside data with a format of its own.
func TryLockFile(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR|fsutil.NonBlocking))
	taken, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			taken, err = lock.TryLock()
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("lock %s: %w", path, err)
	case !taken:
		return nil, ErrLocked
	}
	return func() { _ = lock.Unlock() }, nil
}
