package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/local"
)

const (
	// looseObjects is when git packs: some three hundred commits' worth.
	looseObjects = 1024
	// maintenancePause lies between runs, since git may leave objects loose and maintenance always due.
	maintenancePause = 10 * time.Second
)

// NeedsMaintenance reports whether [Store.Maintain] is due. It starts no process.
func (s *Store) NeedsMaintenance() bool {
	if time.Since(s.local.LastRequested(local.MaintainJob)).Abs() < maintenancePause {
		return false
	}
	for _, h := range s.histories() {
		// Like git, take one of the 256 folders for a sample.
		if sample, _ := os.ReadDir(filepath.Join(h.gitDir, "objects", "17")); len(sample) > 2*looseObjects/256 {
			return true
		}
	}
	return s.local.Has(local.PruneDue)
}

// Maintain finishes a purge that was cut short, packs the repositories when git thinks it due,
// and refreshes the commit graph, whose path filters make one lesson's log several times faster.
func (s *Store) Maintain(ctx context.Context) error {
	unlock, err := s.lockSync(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.local.Has(local.PruneDue) {
		if err := s.locked(ctx, func(Revision) error { return s.pruneAll(ctx, nil) }); err != nil {
			return err
		}
	}
	for _, h := range s.histories() {
		if err := h.clearStaleLocks(ctx, commitGraph); err != nil {
			return err
		}
		runner := h.git.WithConfig("gc.autoDetach", "false").WithConfig("gc.auto", strconv.Itoa(looseObjects))
		if _, err := runner.Run(ctx, nil, "gc", "--auto", "--quiet"); err != nil {
			return err
		}
		if err := h.run(ctx, "commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"); err != nil {
			return err
		}
	}
	return nil
}

const commitGraph = "objects/info/commit-graph"

// owePrune must come before a rewrite whose old objects are to be deleted, so that
// maintenance completes a prune that is cut short.
func (s *Store) owePrune() error { return s.local.Write(local.PruneDue, nil) }

// pruneAll prunes both histories and clears the caches; see [Store.Purge].
func (s *Store) pruneAll(ctx context.Context, clearCaches func() error) error {
	if err := s.prune(ctx, s.histories()...); err != nil {
		return err
	}
	if clearCaches == nil || clearCaches() != nil {
		if err := s.local.PurgeCaches(nil); err != nil {
			return err
		}
	}
	return s.local.Remove(local.PruneDue)
}

// prune deletes from the disk whatever no branch of some histories reaches any more.
func (s *Store) prune(ctx context.Context, histories ...*history) error {
	// If this process is killed, git prunes on without the lock. It may only take
	// objects from a second that is over, which no later writer's can be.
	cutoff := time.Now().Truncate(time.Second)
	time.Sleep(time.Until(cutoff.Add(time.Second + 20*time.Millisecond)))
	for _, h := range histories {
		h.forget()
		h.removeCrashReports()
		// The stashes are kept in a reflog too, and are the user's.
		for _, stale := range []string{
			"ORIG_HEAD", "COMMIT_EDITMSG", commitGraph, commitGraph + ".lock", commitGraph + "s",
			"logs/HEAD", "logs/refs/remotes", "logs/refs/gitmem",
		} {
			if err := os.RemoveAll(filepath.Join(h.gitDir, stale)); err != nil {
				return err
			}
		}
		if err := h.restartReflog(); err != nil {
			return err
		}
		if err := h.run(ctx, "gc", "--quiet", "--force", "--prune="+cutoff.Format(time.RFC3339)); err != nil {
			return err
		}
	}
	if git.ReadRef(s.shared.gitDir, "refs/stash") != "" {
		s.warn(errors.New("the store's stashes still hold the history that they were made on; " +
			"sync never pushes them, and `git stash drop` lets it go"))
	}
	return nil
}
