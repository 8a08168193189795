package store

import (
	"context"
	"os"
	"path"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/local"
)

// Claude Code may consolidate its memory folder, which is lessons/: in the background, an
// agent merges, rewrites and deletes files. Hooks may be off, so the store knows such a
// run by the lock file that it writes at its start. Nothing marks its end.
//
// What changes during a run, and no session has claimed, is taken for the run's work. All its
// commits have one change id, so one undo reverts them. A teammate's lesson is put back.

const (
	consolidationLock = lessonsDir + ".consolidate-lock"
	// consolidationTime is how long Claude Code itself takes a run to be going on.
	consolidationTime = time.Hour
	// consolidator is the client that a run's commits name.
	consolidator = "claude-dream"
)

// A consolidation is one such run.
type consolidation struct {
	start, end time.Time
	change     string
}

// lastConsolidation returns nil if there has been none.
func (s *Store) lastConsolidation() *consolidation {
	lock, err := os.Lstat(s.onDisk(consolidationLock))
	if err != nil {
		return nil
	}
	start, latestStart := lock.ModTime(), lock.ModTime()
	if lock.Size() == 0 { // a run that fails empties the file, and gives it back its earlier time
		latestStart = changeTime(lock)
		start = latestStart.Add(-consolidationTime)
	}
	return &consolidation{start, latestStart.Add(consolidationTime), strconv.FormatInt(latestStart.UnixNano(), 16)}
}

// timing reports whether a change was surely made during the run, and whether it may have
// been made then or by an earlier one.
func (c *consolidation) timing(s *Store, f changedFile) (during, possibly bool) {
	name := f.Path
	for name != "." && !s.exists(name) {
		name = path.Dir(name) // a deletion is no later than its folder's last change
	}
	info, err := os.Lstat(s.onDisk(name))
	if err != nil {
		return false, true
	}
	changed := changeTime(info)
	byTheEnd := !changed.After(c.end)
	return byTheEnd && !changed.Before(c.start), byTheEnd || f.data == nil && s.LastChanged().Before(c.end)
}

// takeConsolidated moves a run's work out of changed, and returns it as no part or one.
func (s *Store) takeConsolidated(ctx context.Context, changed *folderChanges, claims local.Claims) (
	[]*folderChanges, error,
) {
	run := s.lastConsolidation()
	if run == nil {
		return nil, nil
	}
	part := &folderChanges{author: author{"dream-" + run.change, consolidator}, change: run.change}
	ofRun := map[string]bool{}
	var atRisk []string
	for _, f := range slices.Concat(changed.written, changed.deleted) {
		if len(claims.On(writeClaim+f.Path, claimTime)) > 0 {
			continue
		}
		during, possibly := run.timing(s, f)
		ofRun[f.Path] = during
		if id, isLesson := LessonID(f.Path); isLesson && possibly && f.Blob != "" {
			atRisk = append(atRisk, id)
		}
	}
	var teammates map[string]string
	if len(atRisk) > 0 && s.opts.Teammates != nil {
		var err error
		if teammates, err = s.opts.Teammates(ctx, atRisk); err != nil {
			return nil, err
		}
	}
	take := func(files []changedFile, into *[]changedFile) (left []changedFile) {
		for _, f := range files {
			switch {
			case isLesson(f.Path) && teammates[nameOf(f.Path)] != "":
				part.putBack = append(part.putBack, f)
			case ofRun[f.Path]:
				*into = append(*into, f)
			default:
				left = append(left, f)
			}
		}
		return left
	}
	changed.written, changed.deleted = take(changed.written, &part.written), take(changed.deleted, &part.deleted)
	if len(part.written)+len(part.deleted)+len(part.putBack) == 0 {
		return nil, nil
	}
	return []*folderChanges{part}, nil
}

// putBack has a teammate's lesson checked out again. The text that had taken its place
// becomes a private lesson, since it may hold what was merged in from others.
func (tx *Tx) putBack(f changedFile) error {
	s, id := tx.store, nameOf(f.Path)
	const why = "a teammate's lesson, was %s while Claude Code was tidying its memory, and is back as it was"
	if f.data == nil {
		tx.seen[f.Path] = ""
		s.warn(Effectf("%s, "+why+"; `gitmem rm %[1]s` removes it for the team", id, "deleted"))
		return nil
	}
	if _, refusal := screen(f.Path, f.data); refusal != nil {
		return refusal
	}
	aside, err := tx.freePath(f.Path, true)
	if err != nil {
		return err
	}
	tx.set(aside, f.data, true)
	tx.seen[f.Path] = s.Hash(f.data)
	s.warn(Effectf("%s, "+why+"; the changed text is now %s", id, "changed", nameOf(aside)))
	return nil
}
