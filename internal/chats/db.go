// Package chats keeps a searchable copy of past conversations with coding
// agents, in one SQLite file in the user's data directory and never in git.
//
// Call OpenUser, then Index to read transcripts. Reading takes three steps, each
// dearer in tokens than the last: Search, Timeline, Get. AfterSession is the
// whole job that follows a session.
//
// The database is no cache: clients delete their transcripts, and then it is
// the only copy. It is migrated, never rebuilt, and a damaged one is reported
// and left alone.
package chats

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver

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
// A row of terms holds a message's distinct stems and "@N" for the folders it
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

// A DB is an open conversation database, safe for concurrent use.
type DB struct {
	sql     *sql.DB
	path    string // empty for the stand-in that OpenToRead makes
	exclude []string
}

// Open opens the database at path, creating it if need be. Conversations held
// in or under an excluded folder are neither indexed nor found; an entry may
// start with "~/" and may be a glob.
func Open(path string, exclude []string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("open conversations: %w", err)
	}
	return open(path, exclude)
}

// OpenToRead is Open without leaving a file behind: where nothing has been
// indexed yet, it gives an empty database.
func OpenToRead(path string, exclude []string) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		path = ""
	}
	return open(path, exclude)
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
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		name = fileURL(abs)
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

// fileURL names an absolute path as SQLite takes it with options.
func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// querier is a database or a transaction.
type querier interface {
	QueryRow(query string, args ...any) *sql.Row
	Query(query string, args ...any) (*sql.Rows, error)
}

func schemaVersion(q querier) (int, error) {
	var v int
	if err := q.QueryRow(`PRAGMA user_version`).Scan(&v); err != nil {
		return 0, err
	}
	if v < 0 || v > len(migrations) {
		return 0, fmt.Errorf("%w (schema %d, this one reads up to %d); upgrade gitmem", ErrNewer, v, len(migrations))
	}
	return v, nil
}

func (db *DB) migrate() error {
	if v, err := schemaVersion(db.sql); err != nil || v == len(migrations) {
		return err
	}
	return db.transact(func(tx *sql.Tx) error {
		v, err := schemaVersion(tx) // another process may have been first
		if err != nil {
			return err
		}
		_, err = tx.Exec(strings.Join(migrations[v:], "") + fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

// Close releases the database.
func (db *DB) Close() error { return db.sql.Close() }

func (db *DB) transact(change func(*sql.Tx) error) error {
	tx, err := db.sql.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// lock waits until this is the only writer. It calls waiting, if that is not
// nil, when another is at work.
func (db *DB) lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	if db.path == "" {
		return nil, errors.New("no conversations are indexed")
	}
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

const setMeta = `INSERT OR REPLACE INTO meta VALUES (?, ?)`

func (db *DB) meta(key string) (string, error) {
	var value string
	err := db.sql.QueryRow(`SELECT coalesce((SELECT value FROM meta WHERE key = ?), '')`, key).Scan(&value)
	return value, err
}

// collect runs a query and scans each row into a T through the pointers that
// fields gives. The result is never nil.
func collect[T any](q querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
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
