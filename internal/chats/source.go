package chats

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"gitmem/internal/client"
	"gitmem/internal/textutil"
)

// compressedSuffix ends the name of a transcript that its client has packed, as Codex does old ones.
const compressedSuffix = ".zst"

// readBytes is how much of a transcript is read at once. Most lines fit.
const readBytes = 128 << 10

// A cursor is how far a transcript has been read. It is saved in the transaction
// that saves the messages, so an interrupted run loses and repeats nothing.
type cursor struct {
	Size     int64      `json:"size"` // with Modified, zero until the end was reached
	Modified int64      `json:"modified"`
	Offset   int64      `json:"offset"`
	Check    string     `json:"check"`              // see checksum
	Excluded string     `json:"excluded,omitempty"` // hash of the exclusions, if they left something out
	State    transcript `json:"state"`
	Skipped  Skipped    `json:"skipped"`
	Problem  string     `json:"problem,omitempty"` // why nothing in the file could be read
}

func (db *DB) cursors() (map[string]cursor, error) {
	rows, err := collect(db, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT path, cursor FROM files`)
	cursors := make(map[string]cursor, len(rows))
	for _, row := range rows {
		var c cursor
		if json.Unmarshal([]byte(row[1]), &c) == nil { // otherwise the file is read afresh
			cursors[row[0]] = c
		}
	}
	return cursors, err
}

// checksum covers both ends of the first n bytes of a file, which tells a
// file that grew from one that was rewritten.
func checksum(f io.ReaderAt, n int64) string {
	head, tail := make([]byte, min(n, 2048)), make([]byte, min(n, 2048))
	_, headErr := f.ReadAt(head, 0)
	_, tailErr := f.ReadAt(tail, n-int64(len(tail)))
	if headErr != nil || tailErr != nil {
		return ""
	}
	return hash(string(head), string(tail))
}

// read stores what is new in a transcript. An [fs.PathError] means that only this one is at fault.
func (x *indexer) read(ctx context.Context, s source) error {
	for _, c := range client.All() {
		if t := c.Transcripts; t.Database != nil && filepath.Base(t.Database()) == filepath.Base(s.path) {
			return x.readDatabase(ctx, s, t.Query)
		}
	}
	return x.readFile(ctx, s)
}

// unreadable blames a transcript for an error, unless the run has been cancelled.
func (s source) unreadable(ctx context.Context, err error) error {
	return cmp.Or[error](ctx.Err(), &fs.PathError{Op: "read", Path: s.path, Err: err})
}

func (x *indexer) readFile(ctx context.Context, s source) error {
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	compressed := strings.HasSuffix(s.path, compressedSuffix)
	if s.Offset == 0 || compressed || s.Check != checksum(f, s.Offset) {
		// It is new or rewritten. Messages seen before keep their ids.
		s.cursor = cursor{State: newTranscript(s.path, s.modified)}
	}
	s.Size, s.Modified, s.Skipped.Unfinished, s.Problem = 0, 0, 0, ""
	x.report.Read++
	var rest io.Reader = io.NewSectionReader(f, s.Offset, s.size-s.Offset)
	if compressed {
		unpacked, err := zstd.NewReader(rest, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		rest = unpacked
	}
	in, end, saved := bufio.NewReaderSize(rest, readBytes), min(x.done+s.size-s.Offset, x.total), s.cursor
	for last := false; !last; {
		line, size, err := textutil.ReadLine(in, maxLine)
		if last = errors.Is(err, io.EOF); err != nil && !last || ctx.Err() != nil {
			return s.unreadable(ctx, err)
		}
		if last && (size > maxLine || len(line) > 0 && !json.Valid(line)) {
			x.skip(&s, Skipped{Unfinished: 1})
		} else {
			x.readLine(&s, line, size)
			s.Offset += size
		}
		if x.done = min(x.done+size, end); x.progress != nil {
			x.progress(x.done, x.total)
		}
		// A cursor holds no text, so it stays before a message that is still queued.
		if len(s.State.Queue) == 0 {
			saved = s.cursor
		}
		if last {
			saved.Size, saved.Modified = s.size, s.modified.UnixNano()
			saved.Excluded, saved.Problem = s.Excluded, x.reportForeign(s)
		}
		if last || x.full() {
			saved.Check = checksum(f, saved.Offset)
			if err := x.saveCursor(s.path, saved); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportForeign reports a file that has lines, of which none was a client's. It returns the problem, or "".
func (x *indexer) reportForeign(s source) string {
	if s.Skipped.Total() == s.Skipped.Unfinished || s.State.Session != "" || s.State.Start != "" && s.State.Client != "" {
		return ""
	}
	problem := fmt.Sprintf("%s: not a transcript that gitmem can read (%d damaged lines, %d of an unknown kind, %d too long)",
		s.path, s.Skipped.Damaged, s.Skipped.Unknown, s.Skipped.Oversized)
	x.report.Problems = append(x.report.Problems, problem)
	return problem
}

// readDatabase reads the rows of a client's database that have changed. The cursor's Offset is the latest
// time of change. Its Size stays zero, so every run looks again: the file need not change when a row does.
func (x *indexer) readDatabase(ctx context.Context, s source, query string) error {
	db, err := sql.Open("sqlite", fileURL(s.path)+"?mode=ro&_pragma=busy_timeout(5000)")
	if err != nil {
		return s.unreadable(ctx, err)
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query, s.Offset)
	if err != nil {
		return s.unreadable(ctx, err)
	}
	defer rows.Close()
	x.report.Read++
	// The rows are not in the order of their changes, so Offset moves only at the end.
	latest := s.Offset
	for rows.Next() {
		var changed int64
		var line []byte
		if err := rows.Scan(&changed, &line); err != nil {
			return s.unreadable(ctx, err)
		}
		latest = max(latest, changed)
		x.readLine(&s, line, int64(len(line)))
		if x.full() {
			if err := x.saveCursor(s.path, s.cursor); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return s.unreadable(ctx, err)
	}
	s.Offset = latest
	return x.saveCursor(s.path, s.cursor)
}

// readLine stores the messages of a line that took up size bytes.
func (x *indexer) readLine(s *source, line []byte, size int64) {
	if size > maxLine {
		x.skip(s, Skipped{Oversized: 1})
		return
	} else if len(line) == 0 {
		return
	}
	entries, err := s.State.parse(line)
	if errors.Is(err, client.ErrUnknownRecord) {
		x.skip(s, Skipped{Unknown: 1})
	} else if err != nil {
		x.skip(s, Skipped{Damaged: 1})
	}
	t := s.State
	t.Session = cmp.Or(t.Session, strings.TrimSuffix(strings.TrimSuffix(filepath.Base(s.path), compressedSuffix), ".jsonl"))
	for _, e := range entries {
		switch x.write(&t, e) {
		case stored:
			x.report.Messages++
		case excluded:
			x.report.Excluded++
			s.Excluded = x.exclusions
		}
	}
}

func (x *indexer) skip(s *source, lines Skipped) {
	s.Skipped.add(lines)
	x.report.Skipped.add(lines)
}
