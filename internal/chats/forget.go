package chats

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Selection says what to forget. The zero value selects nothing.
type Selection struct {
	IDs []string // sessions or single messages
	// Roots and Before select the sessions held in those folders and those that
	// ended before that time. Given together, both must hold.
	Roots  []string
	Before time.Time
	All    bool
}

// Forgotten counts what Forget erased.
type Forgotten struct {
	Sessions int64 `json:"sessions"`
	Messages int64 `json:"messages"`
}

// Forget erases conversations from the database file and keeps them from being
// indexed again, even if a session is resumed or was forked. It leaves the
// clients' own transcripts alone. An unknown id is an error and erases nothing.
func (db *DB) Forget(ctx context.Context, sel Selection) (gone Forgotten, err error) {
	unlock, err := db.lock(ctx, nil)
	if err != nil {
		return gone, err
	}
	defer unlock()
	sessions, messages, err := db.selected(sel)
	if err != nil || len(sessions)+len(messages) == 0 {
		return gone, err
	}
	ids, err := collect(db, column[string], `SELECT id FROM sessions WHERE n IN `+inList, list(sessions))
	if err != nil {
		return gone, err
	}
	const markForgotten = `INSERT OR IGNORE INTO forgotten `
	const fromForgotten = ` FROM messages WHERE origin IN (SELECT hash FROM forgotten)`
	t := db.begin()
	for _, id := range ids {
		t.exec(markForgotten+`VALUES (?)`, hash(id))
	}
	t.exec(markForgotten+`SELECT origin FROM messages WHERE session IN `+inList, list(sessions))
	t.exec(markForgotten+`SELECT origin FROM messages WHERE n IN `+inList, list(messages))
	t.exec(markForgotten+`SELECT id FROM messages WHERE n IN `+inList, list(messages))
	// A title sums up messages, so it may repeat a forgotten one.
	t.exec(`UPDATE sessions SET title = '' WHERE n IN (SELECT session` + fromForgotten + `)`)
	t.exec(`DELETE FROM terms WHERE rowid IN (SELECT n` + fromForgotten + `)`)
	gone.Messages = t.exec(`DELETE` + fromForgotten)
	gone.Sessions = t.exec(`DELETE FROM sessions WHERE NOT EXISTS (SELECT 1 FROM messages WHERE session = sessions.n)`)
	t.exec(`INSERT OR REPLACE INTO meta VALUES ('scrub', 'due')`)
	if err := errors.Join(t.commit(), db.scrub()); err != nil {
		return gone, fmt.Errorf("forget conversations: %w", err)
	}
	return gone, nil
}

// selected returns the numbers of the sessions and the single messages in a selection.
func (db *DB) selected(sel Selection) (sessions, messages []int64, err error) {
	if sel.All || len(sel.Roots) > 0 || !sel.Before.IsZero() {
		folders, err := db.foldersIn(sel.Roots)
		if err != nil {
			return nil, nil, err
		}
		sessions, err = collect(db, column[int64], `SELECT n FROM sessions s WHERE (? OR folder IN `+inList+`)
			AND (? OR (SELECT max(n) FROM messages WHERE session = s.n) < ?)`,
			len(sel.Roots) == 0, list(folders), sel.Before.IsZero(), firstNumber(sel.Before))
		if err != nil {
			return nil, nil, err
		}
	}
	for _, id := range sel.IDs {
		session, sessionErr := db.resolve("session", id)
		message, messageErr := db.resolve("message", id)
		noSession, noMessage := errors.Is(sessionErr, ErrNotFound), errors.Is(messageErr, ErrNotFound)
		switch {
		case noSession && noMessage:
			return nil, nil, fmt.Errorf("session or message %q: %w", id, ErrNotFound)
		case sessionErr == nil && noMessage:
			sessions = append(sessions, session)
		case messageErr == nil && noSession:
			messages = append(messages, message)
		default:
			return nil, nil, fmt.Errorf("%q could mean more than one session or message; give more of the id", id)
		}
	}
	return sessions, messages, nil
}

// scrub removes deleted text from the file, if that is due. A DELETE leaves
// words in the full-text index until it is merged, and text in free pages until
// the file is rewritten. Should a run die here, the next Index finishes it.
func (db *DB) scrub() error {
	due, err := collect(db, column[string], `SELECT value FROM meta WHERE key = 'scrub'`)
	if len(due) > 0 {
		_, err = db.sql.Exec(`INSERT INTO terms (terms) VALUES ('optimize'); VACUUM; DELETE FROM meta WHERE key = 'scrub'`)
	}
	return err
}
