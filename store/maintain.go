package store

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// looseObjects is when git packs: some three hundred commits' worth.
const looseObjects = 1024

// maintainedFile is dated by the start of the last maintenance.
const maintainedFile = "maintained"

// NeedsMaintenance reports whether [Store.Maintain] is due. It starts no process.
func (s *Store) NeedsMaintenance() bool {
	// Wait between runs: git may leave objects loose, and maintenance would then always be due.
	if last, err := os.Stat(s.Local(maintainedFile)); err == nil && time.Since(last.ModTime()).Abs() < 10*time.Second {
		return false
	}
	if fsutil.Exists(s.Local(pruneFile)) || s.shared.wantsFilters.Load() || s.private.wantsFilters.Load() {
		return true
	}
	for _, h := range s.histories() {
		// Like git, take one of the 256 folders for a sample.
		if sample, _ := os.ReadDir(filepath.Join(h.gitDir, "objects", "17")); len(sample) > 2*looseObjects/256 {
			return true
		}
	}
	return false
}

// Maintain packs the repositories when git thinks it due, and refreshes the
// commit graph, whose path filters make one lesson's log several times faster.
func (s *Store) Maintain(ctx context.Context) error {
	if err := fsutil.Replace(s.Local(maintainedFile), nil, 0o600); err != nil {
		return err
	}
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	if fsutil.Exists(s.Local(pruneFile)) {
		if err := s.locked(ctx, func(Revision) error { return s.prune(ctx, nil) }); err != nil {
			return err
		}
	}
	for _, h := range s.histories() {
		runner := h.git
		runner.Config = append([]git.Setting{{Key: "gc.autoDetach", Value: "false"}, {Key: "gc.auto", Value: strconv.Itoa(looseObjects)}}, runner.Config...)
		if err := clearStaleLock(ctx, h.commitGraphFile()); err != nil {
			return err
		}
		if _, err := runner.Run(ctx, nil, "gc", "--auto", "--quiet"); err != nil {
			return err
		}
		if _, err := runner.Run(ctx, nil, "commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) commitGraphFile() string {
	return filepath.Join(h.gitDir, "objects", "info", "commit-graph")
}

// hasPathFilters looks for their chunk in the commit graph's table of contents.
// A graph that is little more than its fixed tables covers too few commits to help.
func (h *history) hasPathFilters() bool {
	file, err := os.Open(h.commitGraphFile())
	if err != nil {
		return false
	}
	defer file.Close()
	const fewCommits = 16 << 10
	start, _ := io.ReadAll(io.LimitReader(file, fewCommits))
	return len(start) == fewCommits && bytes.Contains(start[:128], []byte("BIDX"))
}
