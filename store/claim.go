package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"gitmem/internal/fsutil"
)

// A claim says which session is about to write a file in the folder. Whoever
// commits the file then does so in that session's name.
type claim struct {
	Session string    `json:"session"`
	Client  string    `json:"client"`
	Made    time.Time `json:"made"`
}

// claimTime outlasts a long queue for the write lock. It is short because a refused
// tool call leaves its claim behind, and a person may edit the file next.
const claimTime = 5 * lockWait

func (s *Store) claimFile(path string) string {
	sum := sha256.Sum256([]byte(path))
	return s.Local("claims", hex.EncodeToString(sum[:12]))
}

// Claim announces that this session is about to change files in the folder, so
// that the commit names it even if another process makes that commit. It starts
// no process and takes no lock.
func (s *Store) Claim(paths ...string) (err error) {
	for _, path := range paths {
		if s.opts.Session != "" && isContent(path) {
			err = errors.Join(err, fsutil.WriteJSON(s.claimFile(path), claim{s.opts.Session, s.opts.Client, time.Now()}))
		}
	}
	return err
}

// An author is who a captured change is recorded for.
type author struct{ session, client string }

// authorOf returns the session that has claimed a file, or else the fallback.
func (s *Store) authorOf(path string, fallback author) author {
	if c := fsutil.ReadState[claim](s.claimFile(path)); c.Session != "" && time.Since(c.Made).Abs() < claimTime {
		return author{c.Session, c.Client}
	}
	return fallback
}

// release ends the claim on a file if it was made before a time. A later one is
// for a write that has yet to happen.
func (s *Store) release(path string, before time.Time) {
	if c := fsutil.ReadState[claim](s.claimFile(path)); c.Session != "" && !c.Made.After(before) {
		_ = fsutil.Remove(s.claimFile(path)) // it would expire anyway
	}
}
