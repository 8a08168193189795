// Package store keeps a memory in git.
//
// Call [Create] once and [Open] afterwards. Read through [Store.Head],
// [Store.Files] and [Store.Blob]; write through [Store.Update], or change the
// files and call [Store.Capture].
//
// # Layout
//
// A store is a folder with an ordinary repository on branch "gitmem":
//
//	FORMAT                 the format version, "1"
//	lessons/**/*.md        one lesson a file
//	conflicts/ID/REV.md    the other side of an unresolved conflict
//	rules/*.rules          rules that travel with the store
//	.git/private/          a second, bare repository for private files
//	.git/local/            this machine's state; see package local
//
// Paths in this package are relative to that folder, with slashes.
//
// # Two histories
//
// Shared and private files sit side by side, but each is committed to one
// repository only, so no push of the shared one can carry a private file. A
// [Revision] names a commit in both.
//
// # The door
//
// Three parts keep private text on this machine:
//
//	the mark    mark.go     a private lesson says so, and stays private until [Tx.Share]
//	the judge   judge.go    decides by content which unpushed versions may go
//	the filter  filter.go   rewrites unpushed commits for a sync, an unshare or a purge
//
// # Durability
//
// Writers take turns under a file lock. A write stores its objects, records
// its intent, moves the branches, and only then changes the checked-out files.
// Whoever takes the lock next completes an intent that was cut short. A file
// that someone changed meanwhile is never overwritten.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
)

// format is the newest store format that this release reads, and the one it writes.
const format = 1

// ErrNotStore means that a folder holds no store.
var ErrNotStore = errors.New("no gitmem store here")

// Options say who is using a store.
type Options struct {
	// Project is the folder whose git configuration gives the identity,
	// signing key and credentials. Empty means the store's own.
	Project string
	// Personal is the folder of the user's personal store, which may be this one, and Projects
	// lists those of the other stores. A push checks for their text too. Either may be empty.
	Personal string
	Projects func() []string
	// Session and Client are named in each commit's trailers.
	Session, Client string
	// Unattended forbids prompts for passwords and passphrases.
	Unattended bool
	// Amend may mend a lesson that was written directly to the folder, before
	// it is committed. old is the committed version, or nil.
	Amend func(path string, old, written []byte) []byte
	// UnpushedBranch returns the branch of the project that a lesson's from_branch names, if
	// the project's remote does not have it. A push must not be the first to name it.
	UnpushedBranch func(fromBranch string) string
	// ReviewRequired reports whether a plain push to the remote's own branch must be refused. It may be nil.
	ReviewRequired func(context.Context) bool
	// Teammates returns, by id, the authors of those lessons that are shared and that someone else wrote.
	Teammates func(ctx context.Context, ids []string) (map[string]string, error)
	// Warn receives faults that did not stop an operation, and each [Effect].
	Warn func(error)
}

// A Store is an open store. Its reading methods are safe for concurrent use.
type Store struct {
	dir             string
	opts            Options
	local           local.Dir
	shared, private *history

	configMu sync.Mutex
	config   git.Config // nil until first needed
	// anyCommit tells the hash function, and is nil until first needed.
	anyCommit atomic.Pointer[string]
	// cannotSign spares later commits from waiting for a signature in vain.
	cannotSign atomic.Bool
}

// Open opens the store in dir. It starts no process and takes no lock.
func Open(dir string, opts Options) (*Store, error) {
	s := newStore(dir, opts)
	if !fsutil.Exists(s.private.gitDir) {
		return nil, fmt.Errorf("%s: %w", dir, ErrNotStore)
	}
	version, err := fsutil.ReadTracked(filepath.Join(dir, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil // the next write checks it out again
	}
	if err == nil {
		err = checkFormat(version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, formatFile), err)
	}
	return s, nil
}

func newStore(dir string, opts Options) *Store {
	gitDir := filepath.Join(dir, ".git")
	return &Store{
		dir:     dir,
		opts:    opts,
		local:   local.OfStore(gitDir),
		shared:  newHistory(dir, gitDir, false, opts.Unattended),
		private: newHistory(dir, filepath.Join(gitDir, "private"), true, opts.Unattended),
	}
}

func checkFormat(content []byte) error {
	text := strings.TrimSpace(textutil.FromBytes(content))
	version, err := strconv.Atoi(text)
	if err != nil || version < 1 {
		return fmt.Errorf("%.20q is not a store format version", text)
	}
	if version > format {
		return fmt.Errorf("store format %d is newer than this gitmem, which reads format %d; upgrade gitmem",
			version, format)
	}
	return nil
}

// Close releases open files and processes.
func (s *Store) Close() {
	s.shared.objects.close()
	s.private.objects.close()
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Local returns the folder for this machine's caches and state.
func (s *Store) Local() local.Dir { return s.local }

// A Revision is the state of a store: one commit of each history.
type Revision struct{ Shared, Private string }

// Head returns the current revision. It starts no process.
func (s *Store) Head() (Revision, error) {
	head := Revision{s.shared.tip(), s.private.tip()}
	if head.Shared == "" || head.Private == "" {
		return head, fmt.Errorf(
			"%s: branch gitmem is missing or damaged; see `git reflog` there, or run `gitmem init`", s.dir)
	}
	return head, nil
}

// key is how caches name a revision.
func (r Revision) key() string { return r.Shared + " " + r.Private }

func revisionOf(key string) Revision {
	shared, private, _ := strings.Cut(key, " ")
	return Revision{shared, private}
}

func (r Revision) of(h *history) string {
	if h.private {
		return r.Private
	}
	return r.Shared
}

func (r Revision) with(h *history, commit string) Revision {
	if h.private {
		r.Private = commit
	} else {
		r.Shared = commit
	}
	return r
}

// LastChanged returns when a branch last moved on this machine, or the zero time.
func (s *Store) LastChanged() (last time.Time) {
	for _, h := range s.histories() {
		if info, err := os.Stat(h.reflogFile()); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (s *Store) histories() []*history { return []*history{s.shared, s.private} }

func (s *Store) history(private bool) *history {
	if private {
		return s.private
	}
	return s.shared
}

func (s *Store) warn(err error) {
	if s.opts.Warn != nil {
		s.opts.Warn(err)
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// An Effect is a warning that is no fault: something that an operation did besides what was asked.
type Effect string

func (e Effect) Error() string { return string(e) }

// Effectf formats an [Effect].
func Effectf(format string, args ...any) error { return Effect(fmt.Sprintf(format, args...)) }
