// Package chats keeps a searchable copy of past conversations with coding
// agents, in one SQLite file in the user's data directory and never in git.
//
// Call [Open], then [DB.Index] to read transcripts. Reading takes [OpenToRead] and three
// steps, each dearer in tokens than the last: [DB.Search], [DB.Timeline], [DB.Get].
// [AfterSession] is the whole job that follows a session.
//
// The database is no cache: clients delete their transcripts, and then it is
// the only copy. It is migrated, never rebuilt, and a damaged one is reported
// and left alone.
package chats

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver

	"gitmem/internal/config"
	"gitmem/internal/local"
)

var (
	// ErrNotFound is wrapped when no message or session has the given id.
	ErrNotFound = errors.New("not found")
	// ErrNewer is wrapped when a later release wrote the database.
	ErrNewer = errors.New("written by a newer gitmem")
)

// schema is version 1. PRAGMA user_version counts the migrations applied.
//
// messages.n is the message's time in seconds, shifted left by timeShift,
// plus a serial number. It is also the row id in terms, so the full-text index
// yields matches newest first and can stop at a date.
//
// A row of terms holds a message's stems and "@N" for the folders it
// belongs to. It has no positions, because ranking reads the text itself.
//
// forgotten holds the hashes of sessions and messages that must not return.
const schema = `
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE folders (n INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, checkout TEXT NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, cursor TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sessions (
	n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, client TEXT NOT NULL,
	folder INTEGER NOT NULL, branch TEXT NOT NULL, title TEXT NOT NULL DEFAULT '');
CREATE TABLE messages (
	n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
	session INTEGER NOT NULL, agent TEXT NOT NULL, seq INTEGER NOT NULL,
	folder INTEGER NOT NULL, role TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX messages_in_order ON messages (session, agent, seq);
CREATE VIRTUAL TABLE terms USING fts5 (
	stems, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_@'");
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
`

// migrations leads from each schema version to the next. Only append to it.
var migrations = [...]string{schema}

const timeShift = 24

// A DB is an open conversation database. Conversations held in or under a folder that the
// setting chats.exclude names are neither indexed nor found.
type DB struct {
	sql     *sql.DB
	path    string // empty for one in memory
	exclude []string
}

// Open opens the user's database, creating it if need be.
func Open(ctx context.Context) (*DB, error) { return openForUser(ctx, true) }

// OpenToRead is [Open] without leaving a file behind: where nothing has been
// indexed yet, it gives an empty database.
func OpenToRead(ctx context.Context) (*DB, error) { return openForUser(ctx, false) }

func openForUser(ctx context.Context, create bool) (*DB, error) {
	path, err := local.Chats.Path("chats.db")
	machine := config.ReadForUser(ctx)
	if err := errors.Join(err, machine.Err("chats.exclude")); err != nil {
		return nil, err
	}
	if create {
		if err := createPrivate(path); err != nil {
			return nil, fmt.Errorf("open conversations: %w", err)
		}
	} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		path = ""
	}
	return open(path, machine.Chats.Exclude)
}

// createPrivate makes the file before SQLite does, because SQLite gives its
// journal the mode of the database.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Exclusive, since closing a file that this process also has open in
	// SQLite would drop SQLite's POSIX locks.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return os.Chmod(path, 0o600)
	}
	if err != nil {
		return err
	}
	return f.Close()
}

func open(path string, exclude []string) (*DB, error) {
	name := ":memory:"
	if path != "" {
		name = fileURL(path)
	}
	// The rollback journal, unlike a write-ahead log, can be read from a
	// read-only sandbox and keeps no old text once a change is done.
	conn, err := sql.Open("sqlite", name+"?_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=cache_size(-24000)")
	if err != nil {
		return nil, err
	}
	conn.SetMaxOpenConns(1)
	db := &DB{sql: conn, path: path, exclude: spellings(exclude)}
	if err := db.migrate(); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("open conversations: %s: %w", path, err)
	}
	return db, nil
}

// fileURL names a file as SQLite takes it with options.
func fileURL(path string) string {
	path, _ = filepath.Abs(path) // without a working folder, opening it fails
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// migrate brings the schema up to this release's.
func (db *DB) migrate() error {
	var version int
	if err := db.sql.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("%w (schema %d, this one reads up to %d); upgrade gitmem", ErrNewer, version, len(migrations))
	}
	t := db.begin()
	for ; version < len(migrations); version++ {
		if t.number(`PRAGMA user_version`) == int64(version) { // another process may have been first
			t.exec(migrations[version] + fmt.Sprintf("PRAGMA user_version = %d", version+1))
		}
	}
	return t.commit()
}

// Close releases the database.
func (db *DB) Close() error { return db.sql.Close() }

// lock waits until this is the only writer. It calls waiting, if that is not
// nil, when another is at work.
func (db *DB) lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	unlock, err = local.TryLockFile(db.path + ".lock")
	if errors.Is(err, local.ErrLocked) {
		if waiting != nil {
			waiting()
		}
		unlock, err = local.LockFile(ctx, db.path+".lock")
	}
	if err != nil {
		return nil, fmt.Errorf("wait for the other process that is indexing conversations: %w", err)
	}
	return unlock, nil
}

// collect runs a query and scans each row into a T through the pointers that
// fields gives. The result is never nil.
func collect[T any](db *DB, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.sql.Query(query, args...)
	if err != nil {
		return nil, fmt.Errorf("read conversations: %w", err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var v T
		if err := rows.Scan(fields(&v)...); err != nil {
			return nil, fmt.Errorf("read conversations: %w", err)
		}
		all = append(all, v)
	}
	return all, rows.Err()
}

// column is the fields argument of collect for a query with one column.
func column[T any](v *T) []any { return []any{v} }

// inList is the right side of an IN whose argument was made by list.
const inList = `(SELECT value FROM json_each(?))`

func list(numbers []int64) string {
	data, _ := json.Marshal(append([]int64{}, numbers...)) // numbers always encode
	return string(data)
}

// A transaction runs statements until one fails. It keeps that error for commit,
// so that a caller need not check each.
type transaction struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	last     sql.Result // of exec
	err      error
}

// begin takes the database's only connection until commit or rollback.
func (db *DB) begin() *transaction {
	tx, err := db.sql.Begin()
	return &transaction{tx: tx, prepared: map[string]*sql.Stmt{}, err: err}
}

// prepare reports whether the statement can run.
func (t *transaction) prepare(query string) bool {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.Prepare(query)
	}
	return t.err == nil
}

// exec runs a statement, and returns how many rows it changed.
func (t *transaction) exec(query string, args ...any) (changed int64) {
	if t.prepare(query) {
		if t.last, t.err = t.prepared[query].Exec(args...); t.err == nil {
			changed, t.err = t.last.RowsAffected()
		}
	}
	return changed
}

// insert runs a statement that adds one row or none, and returns that row's id or zero.
func (t *transaction) insert(query string, args ...any) (id int64) {
	if t.exec(query, args...) > 0 {
		id, t.err = t.last.LastInsertId()
	}
	return id
}

// number returns the one value that a query gives, or zero if it gives no row.
func (t *transaction) number(query string, args ...any) (n int64) {
	if t.prepare(query) {
		if err := t.prepared[query].QueryRow(args...).Scan(&n); !errors.Is(err, sql.ErrNoRows) {
			t.err = err
		}
	}
	return n
}

func (t *transaction) commit() error {
	if t.err != nil {
		t.rollback()
		return t.err
	}
	return t.tx.Commit()
}

// rollback does nothing after commit.
func (t *transaction) rollback() {
	if t.tx != nil {
		_ = t.tx.Rollback()
	}
}
