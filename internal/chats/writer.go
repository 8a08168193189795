package chats

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

// batchBytes bounds the text in one transaction, and with it both memory and
// the time for which a search can be kept waiting.
const batchBytes = 4 << 20

// An outcome is what became of an entry.
type outcome int

const (
	ignored outcome = iota // known already, forgotten, or no message
	stored
	excluded
)

// A writer adds messages in batches, one transaction each. The caller must hold the database's lock.
type writer struct {
	*transaction
	db        *DB
	stemmer   stemmer
	forgotten map[string]bool
	folders   map[string]int64 // their numbers by path; zero for one that is excluded
	session   struct {
		id     string
		n, seq int64
	}
	batch []int64 // the messages whose terms have yet to be indexed
	size  int
}

func newWriter(db *DB) (*writer, error) {
	hashes, err := collect(db, column[string], `SELECT hash FROM forgotten`)
	if err != nil {
		return nil, err
	}
	w := &writer{transaction: db.begin(), db: db, forgotten: map[string]bool{}, folders: map[string]int64{}}
	for _, h := range hashes {
		w.forgotten[h] = true
	}
	return w, w.err
}

// hash gives 60 bits as 12 characters. Message ids and the forgotten table are
// made with it, so it must never change.
func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:10])[:12])
}

func (w *writer) write(t *transcript, e entry) outcome {
	// The column origin hashes a message's text, time and folder, which stay the same
	// when a forked session copies it. It also stands in for a missing record id.
	fingerprint := hash(e.key, t.Time.UTC().Format(time.RFC3339Nano), t.Dir, e.role, e.text)
	id := hash(t.Session, t.Agent, cmp.Or(e.key, fingerprint))
	tooEarly := e.title && t.Start == "" // the session's folder may turn out to be excluded
	if e.text == "" || tooEarly || w.forgotten[hash(t.Session)] || w.forgotten[id] || w.forgotten[fingerprint] {
		return ignored
	}
	if w.folder(t.Start) == 0 || w.folder(t.Dir) == 0 {
		return excluded
	}
	w.enterSession(t)
	if e.title {
		w.exec(`UPDATE sessions SET title = ? WHERE n = ?`, textutil.Shorten(e.text, titleLength), w.session.n)
		return ignored
	}
	second := firstNumber(t.Time)
	n := w.insert(`INSERT OR IGNORE INTO messages
		VALUES ((SELECT coalesce(max(n), ?1) + 1 FROM messages WHERE n >= ?1 AND n < ?2), ?, ?, ?, ?, ?, ?, ?, ?)`,
		second, second+1<<timeShift,
		id, fingerprint, w.session.n, printable(t.Agent), w.session.seq+1, w.folder(t.Dir), e.role, e.text)
	if n != 0 {
		w.session.seq++
	} else {
		n = w.number(`UPDATE messages SET text = ?1, origin = ?2 WHERE id = ?3 AND text != ?1 RETURNING n`,
			e.text, fingerprint, id)
	}
	if n == 0 {
		return ignored
	}
	w.batch, w.size = append(w.batch, n), w.size+len(e.text)+rowBytes
	return stored
}

// rowBytes is about what a message takes up beside its text.
const rowBytes = 200

// folder returns the number of a folder, which it adds if it is new, or zero if it is excluded.
func (w *writer) folder(path string) int64 {
	n, known := w.folders[path]
	if known {
		return n
	}
	if f := (folder{path: printable(path), checkout: checkoutOf(path)}); !f.in(w.db.exclude) {
		n = w.number(`INSERT INTO folders (path, checkout) VALUES (?1, ?2)
			ON CONFLICT DO UPDATE SET checkout = iif(?2 = '', checkout, ?2) RETURNING n`, f.path, f.checkout)
	}
	w.folders[path] = n
	return n
}

// enterSession makes t's session the current one, adding it if it is new.
func (w *writer) enterSession(t *transcript) {
	if s := &w.session; s.id != t.Session {
		s.id = t.Session
		s.n = w.number(`INSERT INTO sessions (id, client, folder, branch) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET branch = iif(branch = '', ?4, branch) RETURNING n`,
			printable(t.Session), t.Client, w.folder(t.Start), printable(t.Branch))
		s.seq = w.number(`SELECT coalesce(max(seq), 0) FROM messages WHERE session = ?`, s.n)
	}
}

func (w *writer) full() bool { return w.size >= batchBytes }

// saveCursor records how far a transcript was read, and starts a new batch if this one is full.
func (w *writer) saveCursor(path string, c cursor) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	w.exec(`INSERT OR REPLACE INTO files VALUES (?, ?)`, path, string(data))
	if w.full() {
		if err := w.commitBatch(); err != nil {
			return err
		}
		w.transaction = w.db.begin()
	}
	return w.err
}

func (w *writer) commitBatch() error {
	w.indexTerms(&w.stemmer, `m.n IN `+inList, list(w.batch))
	w.batch, w.size = nil, 0
	return w.commit()
}

// indexTerms puts the messages that where selects into the full-text index.
// They go in order, since FTS5 starts a new segment whenever row ids go down.
func (t *transaction) indexTerms(s *stemmer, where string, args ...any) {
	// FTS5 spends more on merging segments than on making them, so a batch is one, and more are merged at once.
	t.exec(`INSERT INTO terms (terms, rank) VALUES ('hashsize', ?), ('automerge', 8)`, 4*batchBytes)
	query := `SELECT m.n, m.text, s.folder, m.folder FROM messages m CROSS JOIN sessions s ON s.n = m.session
		WHERE ` + where + ` ORDER BY m.n`
	if !t.prepare(query) {
		return
	}
	rows, err := t.prepared[query].Query(args...)
	if err != nil {
		t.err = err
		return
	}
	defer rows.Close()
	var terms []byte
	for t.err == nil && rows.Next() {
		var text string
		var n, start, dir int64
		t.err = rows.Scan(&n, &text, &start, &dir)
		terms = s.appendTerms(fmt.Appendf(terms[:0], "@%d @%d", start, dir), text)
		t.exec(`INSERT OR REPLACE INTO terms (rowid, stems) VALUES (?, ?)`, n, string(terms))
	}
	t.err = errors.Join(t.err, rows.Err())
}

// restem rebuilds the full-text index from the stored text if it was built
// with other stemming than this release's.
func (db *DB) restem() error {
	current := fmt.Sprint(words.Version)
	t := db.begin()
	if t.exec(`INSERT INTO meta VALUES ('stems', ?1) ON CONFLICT DO UPDATE SET value = ?1 WHERE value != ?1`, current) > 0 {
		t.exec(`INSERT INTO terms (terms) VALUES ('delete-all')`)
		t.indexTerms(&stemmer{}, `true`)
	}
	return t.commit()
}
