package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"gitmem/internal/fsutil"
)

// leaseTime outlasts the gap between the hooks before and after a write, and
// is short enough to wait out if the second never comes.
const leaseTime = 10 * time.Second

type lease struct {
	Session string    `json:"session"`
	Taken   time.Time `json:"taken"`
}

// Lease makes id the only session that may write a store file until Release. It
// returns false if another session holds the lease.
func (d Dir) Lease(ctx context.Context, id string, s *Access, path string) (bool, error) {
	unlock, err := lock(ctx, d.path("leases", "lock"))
	if err != nil {
		return false, err
	}
	defer unlock()
	file := d.path("leases", fileName(path))
	if held := fsutil.ReadState[lease](file); held.Session != id && time.Since(held.Taken).Abs() < leaseTime {
		return false, nil
	}
	if !slices.Contains(s.Leases, path) {
		s.Leases = append(s.Leases, path)
	}
	return true, fsutil.WriteJSON(file, lease{id, time.Now()})
}

// Release gives up those of the session's leases that are among paths.
func (d Dir) Release(ctx context.Context, id string, s *Access, paths ...string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !slices.Contains(s.Leases, path) })
	if len(paths) == 0 {
		return nil
	}
	unlock, err := lock(ctx, d.path("leases", "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	for _, path := range paths {
		if file := d.path("leases", fileName(path)); fsutil.ReadState[lease](file).Session == id {
			err = errors.Join(err, fsutil.Remove(file))
		}
	}
	s.Leases = slices.DeleteFunc(s.Leases, func(path string) bool { return slices.Contains(paths, path) })
	return err
}
