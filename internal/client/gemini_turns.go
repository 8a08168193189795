package client

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"gitmem/internal/fsutil"
)

// geminiSameTurn is [Client.SameTurn] for Gemini CLI, whose calls have no ids. It writes the results of a
// turn as one "user" record, just before it sends them. A sub-agent's events look like the session's
// own, so the transcripts of all sub-agents count too.
func geminiSameTurn(_ context.Context, e *Event, earlier Refused) (same, known bool) {
	files := []string{e.Transcript}
	folder := filepath.Join(filepath.Dir(e.Transcript), filepath.Base(e.Session))
	subagents, _ := os.ReadDir(folder) // there is none before the first
	for _, entry := range subagents {
		files = append(files, filepath.Join(folder, entry.Name()))
	}
	for _, file := range files {
		records, _ := fsutil.ReadTail(file, turnsTail)
		sent := lastSent(records)
		if sent.After(earlier.At.Add(-time.Millisecond)) { // it writes whole milliseconds
			return false, true
		}
		known = known || !sent.IsZero()
	}
	return true, known
}

// lastSent returns the time of the last "user" record, or the zero time.
// It passes over a patch that holds such records.
func lastSent(records []byte) time.Time {
	for {
		at := bytes.LastIndex(records, []byte(`"type":"user"`))
		if at < 0 {
			return time.Time{}
		}
		start := bytes.LastIndexByte(records[:at], '\n') + 1
		line, _, _ := bytes.Cut(records[start:], []byte("\n"))
		if sent := Part[struct{ Timestamp time.Time }](line).Timestamp; !sent.IsZero() {
			return sent
		}
		records = records[:start]
	}
}
