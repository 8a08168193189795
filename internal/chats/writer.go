package chats

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index/words"
)

// batchBytes bounds the text in one transaction, and with it both memory and
// the time for which a search can be kept waiting.
const batchBytes = 4 << 20

type outcome int

const (
	passed outcome = iota // known already, forgotten, or no message
	stored
	excluded
)

// A writer adds messages in batches. The caller must hold the index lock.
type writer struct {
	db         *DB
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	stemmer    stemmer
	forgotten  map[string]bool
	folders    map[string]knownFolder
	session    struct {
		id             string
		n, folder, seq int64
	}
	// pending holds the batch's rows of terms by message number. FTS5 starts a
	// new segment whenever row ids go down, so they are inserted in order.
	pending map[int64]string
	size    int
}

type knownFolder struct {
	n        int64 // zero if excluded
	excluded bool
}

func newWriter(db *DB) (*writer, error) {
	hashes, err := collect(db.sql, column[string], `SELECT hash FROM forgotten`)
	w := &writer{db: db, stemmer: stemmer{}, forgotten: map[string]bool{}, folders: map[string]knownFolder{}, pending: map[int64]string{}}
	for _, h := range hashes {
		w.forgotten[h] = true
	}
	return w, err
}

// run executes a statement in the batch's transaction and scans its row, if
// it gives one, into dest.
func (w *writer) run(query string, args []any, dest ...any) (err error) {
	if w.tx == nil {
		w.tx, err = w.db.sql.Begin()
		if err != nil {
			return err
		}
		w.statements = map[string]*sql.Stmt{}
	}
	statement := w.statements[query]
	if statement == nil {
		statement, err = w.tx.Prepare(query)
		if err != nil {
			return err
		}
		w.statements[query] = statement
	}
	if len(dest) == 0 {
		_, err = statement.Exec(args...)
		return err
	}
	err = statement.QueryRow(args...).Scan(dest...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func (w *writer) write(t *transcript, e entry) (outcome, error) {
	// origin hashes a message's text, time and folder, which stay the same when
	// a forked session copies it. It also stands in for a missing record id.
	origin := hash(e.key, t.Time.UTC().Format(time.RFC3339Nano), t.Dir, e.role, e.text)
	id := hash(t.Session, t.Agent, cmp.Or(e.key, origin))
	// Skip a title that comes before the session's folder is known: the project may be excluded.
	if e.text == "" || e.title && t.Start == "" || w.forgotten[hash(t.Session)] || w.forgotten[id] || w.forgotten[origin] {
		return passed, nil
	}
	start, err := w.folder(t.Start)
	if err != nil || start.excluded {
		return excluded, err
	}
	dir, err := w.folder(t.Dir)
	if err != nil || dir.excluded {
		return excluded, err
	}
	if err := w.enter(t, start.n); err != nil {
		return passed, err
	}
	if e.title {
		return passed, w.run(`UPDATE sessions SET title = ? WHERE n = ?`, []any{oneLine(e.text, titleBytes), w.session.n})
	}
	var n int64
	var same bool
	if err := w.run(`SELECT n, text = ? FROM messages WHERE id = ?`, []any{e.text, id}, &n, &same); err != nil || same {
		return passed, err
	}
	if n != 0 {
		err = errors.Join(
			w.run(`UPDATE messages SET text = ?, origin = ? WHERE n = ?`, []any{e.text, origin, n}),
			w.run(`DELETE FROM terms WHERE rowid = ?`, []any{n}))
	} else {
		n, err = w.number(t.Time)
		if err != nil {
			return passed, err
		}
		w.session.seq++
		err = w.run(`INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			[]any{n, id, origin, w.session.n, printable(t.Agent), w.session.seq, dir.n, e.role, e.text})
	}
	w.addTerms(n, e.text, w.session.folder, dir.n)
	return stored, err
}

// number returns the first free message number in the second of at.
func (w *writer) number(at time.Time) (n int64, err error) {
	first := firstNumber(at)
	err = w.run(`SELECT coalesce(max(n), ?1) + 1 FROM messages WHERE n >= ?1 AND n < ?2`, []any{first, first + 1<<timeShift}, &n)
	return n, err
}

func firstNumber(at time.Time) int64 { return max(0, at.Unix()) << timeShift }

func (w *writer) addTerms(n int64, text string, start, dir int64) {
	w.pending[n] = fmt.Sprintf("@%d @%d %s", start, dir, strings.Join(w.stemmer.distinct(text), " "))
	w.size += len(text) + 200
}

func (w *writer) folder(path string) (knownFolder, error) {
	known, ok := w.folders[path]
	if ok {
		return known, nil
	}
	f := folder{path: printable(path), checkout: checkoutOf(path)}
	known.excluded = f.in(w.db.exclude)
	if !known.excluded {
		err := w.run(`INSERT INTO folders (path, checkout) VALUES (?1, ?2)
			ON CONFLICT DO UPDATE SET checkout = iif(?2 = '', checkout, ?2) RETURNING n`, []any{f.path, f.checkout}, &known.n)
		if err != nil {
			return known, err
		}
	}
	w.folders[path] = known
	return known, nil
}

// enter makes t's session the current one, adding it if it is new.
func (w *writer) enter(t *transcript, start int64) error {
	s := &w.session
	if s.id == t.Session {
		return nil
	}
	s.id = t.Session
	err := w.run(`INSERT INTO sessions (id, client, folder, branch) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET branch = iif(branch = '', ?4, branch) RETURNING n, folder`,
		[]any{printable(t.Session), t.Client, start, printable(t.Branch)}, &s.n, &s.folder)
	if err != nil {
		return err
	}
	return w.run(`SELECT coalesce(max(seq), 0) FROM messages WHERE session = ?`, []any{s.n}, &s.seq)
}

func (w *writer) full() bool { return w.size >= batchBytes }

func (w *writer) flushTerms() error {
	for _, n := range slices.Sorted(maps.Keys(w.pending)) {
		if err := w.run(`INSERT INTO terms (rowid, stems) VALUES (?, ?)`, []any{n, w.pending[n]}); err != nil {
			return err
		}
	}
	clear(w.pending)
	w.size = 0
	return nil
}

func (w *writer) commit() error {
	if err := w.flushTerms(); err != nil || w.tx == nil {
		return err
	}
	tx := w.tx
	w.tx = nil
	return tx.Commit()
}

// abandon drops what has not been committed.
func (w *writer) abandon() {
	if w.tx != nil {
		_ = w.tx.Rollback()
	}
}

// restem rebuilds the full-text index from the stored text if it was built
// with other stemming than this release's.
func (db *DB) restem() error {
	current := fmt.Sprint(words.Version)
	if built, err := db.meta("stems"); err != nil || built == current {
		return err
	}
	w, err := newWriter(db)
	if err != nil {
		return err
	}
	defer w.abandon()
	if err := w.run(`INSERT INTO terms (terms) VALUES ('delete-all')`, nil); err != nil {
		return err
	}
	for last := int64(-1); ; {
		var text string
		var n, start, dir int64
		err := w.run(`SELECT m.n, m.text, s.folder, m.folder FROM messages m JOIN sessions s ON s.n = m.session
			WHERE m.n > ? ORDER BY m.n LIMIT 1`, []any{last}, &n, &text, &start, &dir)
		if err == nil && w.full() {
			err = w.flushTerms()
		}
		if err != nil {
			return err
		}
		if n == 0 {
			break
		}
		w.addTerms(n, text, start, dir)
		last = n
	}
	if err := w.run(setMeta, []any{"stems", current}); err != nil {
		return err
	}
	return w.commit()
}
