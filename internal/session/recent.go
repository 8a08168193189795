package session

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"time"

	"gitmem/internal/fsutil"
)

// The log of recent sessions lets a hook find them without listing every past
// one. A session that is at work adds the name of its state now and then.
const (
	recentLog = "recent.jsonl"
	// recentTail holds the last sixty entries or so.
	recentTail  = 2 << 10
	relistAfter = time.Minute
)

// list notes that a session has done work lately.
func (d Dir) list(s *State) error {
	if !s.Worked() || time.Since(s.Listed).Abs() < relistAfter {
		return nil
	}
	s.Listed = time.Now()
	return d.append(recentLog, fileName(s.ID))
}

// Recent is [Dir.Journals] for hooks: it looks only at the last few dozen sessions.
func (d Dir) Recent(limit int, maxAge time.Duration, keep func(Journal) bool) []Journal {
	tail, err := fsutil.ReadTail(d.path(recentLog), recentTail)
	if err != nil {
		return d.Journals(limit, maxAge, keep) // no session has been logged yet
	}
	var files []fs.FileInfo
	for line := range bytes.Lines(tail) {
		var name string
		if json.Unmarshal(line, &name) != nil || slices.ContainsFunc(files, func(f fs.FileInfo) bool { return f.Name() == name }) {
			continue
		}
		if info, err := os.Stat(d.path("sessions", name)); err == nil {
			files = append(files, info)
		}
	}
	return d.journalsIn(latestFirst(files), limit, maxAge, keep)
}
