package index

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"gitmem/internal/local"
)

const (
	// hurriedWait covers another process's update of a few lessons.
	hurriedWait = 30 * time.Millisecond
	// patientWait keeps a stopped builder from hanging every command.
	patientWait = 30 * time.Second
)

// Open returns the index of src, cached in dir, which must hold nothing else.
// While the cache is current it calls only src.Key. Otherwise it brings the
// cache up to date, one process at a time; if dir cannot be written, it works
// in memory.
//
// If ctx has a deadline, Open returns by then and keeps its memory small. The
// index is then Partial if work is left, or another process is still at it, but
// never holds a deleted or outdated lesson. Unless Rebuilding, the caller
// should have another process call Open without a deadline.
func Open(ctx context.Context, dir string, src Source) (*Index, error) {
	_, hurried := ctx.Deadline()
	st := loadState(dir)
	if st.current(src, hurried) || hurried && !st.complete && st.key != "" && st.key == src.Key() && Rebuilding(dir) {
		return st.index(), nil
	}
	u := update{src: src, hurried: hurried}
	wait := lockWait(ctx, st)
	st.close()
	switch unlock, err := lock(ctx, dir, wait); {
	case err == nil:
		defer unlock()
		u.dir = dir
	case errors.Is(err, local.ErrLocked):
		u.bystander = hurried
	}
	st = loadState(dir)
	if st.current(src, hurried) {
		return st.index(), nil // the process that held the lock did the work
	}
	err := u.run(ctx, st)
	if errors.Is(err, ErrDamaged) {
		st.close()
		err = u.run(ctx, st)
	}
	if errors.Is(err, errUnwritable) {
		st.close()
		u.dir, st = "", loadState(dir)
		err = u.run(ctx, st)
	}
	if err != nil {
		st.close()
		return nil, err
	}
	if u.dir != "" && st.key != "" {
		_ = st.save(dir) // the answer stands; the next call does the work again
	}
	return st.index(), nil
}

// Build indexes src in memory.
func Build(src Source) (*Index, error) {
	st := &state{}
	if err := (update{src: src}).run(context.Background(), st); err != nil {
		return nil, err
	}
	return st.index(), nil
}

func (st *state) current(src Source, hurried bool) bool {
	return st.complete && st.key == src.Key() && (st.retryAt.IsZero() || hurried && time.Now().Before(st.retryAt))
}

// Rebuilding reports whether a process is updating the cache in dir.
func Rebuilding(dir string) bool { return local.IsLocked(filepath.Join(dir, lockName)) }

// lockWait is how long to wait for another builder. A hook that has no index
// at all waits longer, since the other is about to give it one.
func lockWait(ctx context.Context, st *state) time.Duration {
	deadline, hurried := ctx.Deadline()
	switch {
	case !hurried:
		return patientWait
	case st.key == "":
		return time.Until(deadline) / 2
	}
	return min(hurriedWait, time.Until(deadline)/4)
}

// lock returns [local.ErrLocked] if another process still holds the lock after wait.
func lock(ctx context.Context, dir string, wait time.Duration) (unlock func(), err error) {
	path := filepath.Join(dir, lockName)
	if unlock, err := local.TryLockFile(path); !errors.Is(err, local.ErrLocked) {
		return unlock, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	unlock, err = local.LockFile(ctx, path)
	if err != nil && ctx.Err() != nil {
		return nil, local.ErrLocked
	}
	return unlock, err
}
