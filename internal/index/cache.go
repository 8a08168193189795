package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

// The files of a cache. The base indexes one revision of the source. The delta makes
// it the index of another: it holds the lessons that are new, and lists those of the
// base that are gone. Each file is replaced whole and the delta names its base, so
// whatever a reader finds is the index of some revision. The lock only saves work.
const (
	baseName  = "base"
	deltaName = "delta"
	lockName  = "lock"
)

const (
	// maxDelta is the most lessons that a delta adds or drops. Every update writes the
	// delta again, which takes about 10 ms at this size.
	maxDelta = 500
	// maxBaseInTime is the most lessons whose base a caller with a deadline tries to
	// write. That takes about a second on an idle machine.
	maxBaseInTime = 10_000
	// lockWait keeps a stopped process from hanging every command.
	lockWait = 30 * time.Second
)

// Open returns the index of src, cached in dir, which must hold nothing else. While the
// cache is of src's revision, Open asks src nothing. Otherwise it writes a delta for a
// small difference and a new base for a large one, or works in memory if it cannot write.
//
// If ctx has a deadline that the work does not fit in, the index is [Index.Behind]. The
// caller should then have another process call Open without one.
func Open(ctx context.Context, dir string, src Source) (*Index, error) {
	st := load(dir)
	err := guarded(func() error { return st.update(ctx, dir, src) })
	if errors.Is(err, ErrDamaged) {
		st.close()
		_ = Discard(dir) // or else it is replaced
		err = guarded(func() error { return st.update(ctx, dir, src) })
	}
	behind := errors.Is(err, context.DeadlineExceeded)
	if err != nil && !behind {
		st.close()
		return nil, err
	}
	return &Index{state: *st, behind: behind}, nil
}

// Build indexes src in memory.
func Build(src Source) (*Index, error) { return (&state{}).inMemory(src) }

// Derive is Build for a source that has many versions in common with the one cached in
// dir, such as an earlier state of it. It reads only the others, and leaves the cache as it is.
func Derive(dir string, src Source) (*Index, error) {
	if ix, err := load(dir).inMemory(src); err == nil {
		return ix, nil
	}
	return Build(src)
}

func (st *state) inMemory(src Source) (*Index, error) {
	err := guarded(func() error {
		missing, err := st.dropOutdated(src, "")
		if err != nil {
			return err
		}
		return st.addDelta(context.Background(), src, missing)
	})
	if err != nil {
		st.close()
		return nil, err
	}
	return &Index{state: *st}, nil
}

// update makes st the index of src, and saves it. If that fails for lack of
// time, st is left with those of its lessons that src still has.
func (st *state) update(ctx context.Context, dir string, src Source) error {
	_, hasDeadline := ctx.Deadline()
	// A file that could not be read is asked for again by whoever has the time.
	if st.revision == src.Revision && (hasDeadline || len(st.unread()) == 0) {
		return nil
	}
	missing, err := st.dropOutdated(src, st.revision)
	if err != nil {
		return err
	}
	if !st.fitsDelta(missing) {
		if hasDeadline && st.live()+len(missing) > maxBaseInTime {
			return context.DeadlineExceeded
		}
		waiting, cancel := context.WithTimeout(ctx, lockWait)
		defer cancel()
		if unlock, err := local.LockFile(waiting, filepath.Join(dir, lockName)); err == nil {
			defer unlock()
		}
		// Whoever held the lock may have done the work.
		if missing, err = st.reload(dir, src, missing); err != nil || st.revision == src.Revision {
			return err
		}
	}
	if !st.fitsDelta(missing) {
		if err := st.writeBase(ctx, dir, src, missing); !errors.Is(err, errUnwritable) {
			return err
		}
		return st.addDelta(ctx, src, missing)
	}
	if err := st.addDelta(ctx, src, missing); err != nil {
		return err
	}
	// If this fails the answer stands, and the next caller does the work again.
	_ = fsutil.Replace(filepath.Join(dir, deltaName), st.segments[1].file.Data, 0o600)
	return nil
}

func (st *state) fitsDelta(missing []File) bool {
	if len(st.segments) == 0 {
		return false
	}
	base := st.segments[0]
	return len(base.dead)+st.live()-base.live()+len(missing) <= maxDelta
}

// reload takes up the cache if it has changed since st was loaded, and returns what is missing then.
func (st *state) reload(dir string, src Source, missing []File) ([]File, error) {
	now := load(dir)
	if now.revision == st.revision || now.revision == "" {
		now.close()
		return missing, nil
	}
	st.close()
	if *st = *now; st.revision == src.Revision {
		return nil, nil
	}
	return st.dropOutdated(src, st.revision)
}

// load gives an empty state for a cache that is missing or unusable.
func load(dir string) *state {
	base, err := openSegmentFile(filepath.Join(dir, baseName))
	if err != nil {
		return &state{}
	}
	delta, _ := openSegmentFile(filepath.Join(dir, deltaName))
	return newState(base, delta)
}

// newState joins a base and its delta. It closes a delta of another base, and a base that is none.
func newState(base, delta *segment) *state {
	switch {
	case base.label.baseID != 0:
		base.close()
		delta.close()
		return &state{}
	case delta == nil || delta.label.baseID != base.id ||
		slices.ContainsFunc(delta.label.base.dead, func(doc uint32) bool { return int(doc) >= base.docs }):
		delta.close()
		return &state{base.label.revision, []*segment{base}}
	}
	base.census = delta.label.base
	return &state{delta.label.revision, []*segment{base, delta}}
}

var errUnwritable = errors.New("the search index cannot be written")

// writeBase replaces the cache with one segment of st's lessons and the missing ones.
func (st *state) writeBase(ctx context.Context, dir string, src Source, missing []File) error {
	file, err := os.CreateTemp(dir, fsutil.TempPrefix)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnwritable, err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	err = writeSegment(ctx, file, label{revision: src.Revision}, st.segments, src, missing)
	if ctx.Err() != nil || errors.Is(err, errTooLarge) {
		return errors.Join(ctx.Err(), err)
	}
	var base *segment
	if err = errors.Join(err, file.Close()); err == nil {
		base, err = openSegmentFile(file.Name())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnwritable, err)
	}
	st.close() // Windows refuses to replace a mapped file
	*st = *newState(base, nil)
	if os.Rename(file.Name(), filepath.Join(dir, baseName)) == nil {
		_ = removeAllBut(dir, baseName, lockName) // the next base tries again
	}
	return nil
}

// Compact replaces the cache in dir with one that holds src's lessons and nothing of any
// other. It reads only those that the cache lacks.
func Compact(ctx context.Context, dir string, src Source) error {
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlock, err := local.LockFile(waiting, filepath.Join(dir, lockName))
	if err != nil {
		return err
	}
	defer unlock()
	st := load(dir)
	defer st.close()
	return guarded(func() error {
		missing, err := st.dropOutdated(src, "")
		if err != nil {
			return err
		}
		if err := st.writeBase(ctx, dir, src, missing); err != nil {
			return err
		}
		// writeBase lets it pass if the old files stay, as they do on Windows while a process has them mapped.
		saved := load(dir)
		defer saved.close()
		if len(saved.segments) != 1 || saved.segments[0].id != st.segments[0].id {
			return errUnwritable
		}
		return removeAllBut(dir, baseName, lockName)
	})
}

// Discard deletes the cache in dir, with the text of lessons that have since
// been removed. Indexes that are open keep working.
func Discard(dir string) error {
	if err := removeAllBut(dir, lockName); err != nil {
		return fmt.Errorf("discard the search index: %w", err)
	}
	return nil
}

// removeAllBut also takes what killed writers and other releases have left.
func removeAllBut(dir string, kept ...string) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, f := range files {
		if !slices.Contains(kept, f.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, f.Name())))
		}
	}
	return err
}
