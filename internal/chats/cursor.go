package chats

import (
	"encoding/json"
	"io"
)

// A cursor is how far a file has been read. It is saved in the transaction
// that saves the messages, so an interrupted run loses and repeats nothing.
type cursor struct {
	Size     int64      `json:"size"` // with Modified, zero until the end was reached
	Modified int64      `json:"modified"`
	Offset   int64      `json:"offset"`
	Check    string     `json:"check"`              // see checksum
	Excluded string     `json:"excluded,omitempty"` // hash of the exclusions, if they held something back
	State    transcript `json:"state"`
	Skipped  Skipped    `json:"skipped"`
	Problem  string     `json:"problem,omitempty"` // why nothing in the file could be read
}

func (db *DB) cursors() (map[string]cursor, error) {
	rows, err := collect(db.sql, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT path, cursor FROM files`)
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

// saveCursor records how far a file was read, and ends a batch that is full.
func (w *writer) saveCursor(path string, c cursor) error {
	data, err := json.Marshal(c)
	if err == nil {
		err = w.run(`INSERT OR REPLACE INTO files VALUES (?, ?)`, []any{path, string(data)})
	}
	if err == nil && w.full() {
		err = w.commit()
	}
	return err
}
