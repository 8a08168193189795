package chats

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"path/filepath"

	"gitmem/internal/client"
)

// queryFor returns how to read a file that is a client's database, or "".
func queryFor(path string) string {
	if filepath.Ext(path) != ".db" {
		return ""
	}
	for _, c := range client.All() {
		if t := c.Transcripts; t.Database != nil && filepath.Base(t.Database()) == filepath.Base(path) {
			return t.Query
		}
	}
	return ""
}

// readDatabase reads the rows that have changed. The cursor's Offset is the
// latest time of change. Its Size stays zero, so every run looks again: the
// file itself need not change when a row does.
func (r *indexRun) readDatabase(ctx context.Context, s source, c cursor, query string) error {
	unreadable := func(err error) error {
		return errors.Join(ctx.Err(), &fs.PathError{Op: "read", Path: s.path, Err: err})
	}
	db, err := sql.Open("sqlite", fileURL(s.path)+"?mode=ro&_pragma=busy_timeout(5000)")
	if err != nil {
		return unreadable(err)
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query, c.Offset)
	if err != nil {
		return unreadable(err)
	}
	defer rows.Close()
	r.report.Read++
	since, latest := c.Offset, c.Offset
	for rows.Next() {
		var changed int64
		var line []byte
		if err := rows.Scan(&changed, &line); err != nil {
			return unreadable(err)
		}
		latest = max(latest, changed)
		if err := r.readLine(s.path, &c, line, int64(len(line)), false); err != nil {
			return err
		}
		// The rows are not in the order of their changes, so an interrupted run starts again.
		c.Offset = since
		if r.full() {
			if err := r.saveCursor(s.path, c); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return unreadable(err)
	}
	c.Offset = latest
	return r.saveCursor(s.path, c)
}
