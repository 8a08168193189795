// Package memory is the one implementation of each operation on lessons. The
// command line, the hooks, the MCP server and the web page all go through it.
//
// It has two types. A [Library] is the rules and lessons that can be looked up in a
// checkout, even before init. A [Memory] adds the open store: its history and every write.
//
// Call [Open], and [Memory.Refresh] if edits made directly to the folder should
// count. A Memory is for one goroutine and one request: a long-running server
// opens one each time, which is cheap, and so always sees the latest commit.
//
// # Look-ups and writes
//
// Every look-up asks the indexes of a list of stores, the project's and then the personal
// one, and returns each lesson as an [Item]; see lookup.go. Every write is one
// [Memory.Update], which commits a change and checks its result; see write.go. A file that
// is changed directly in the folder is committed as it is found; see capture.go.
package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory/landing"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/store"
)

// Errors that callers tell apart.
var (
	ErrNotInitialized = errors.New("this project has no memory yet; run `gitmem init`")
	ErrNotFound       = errors.New("no such lesson")
	ErrConflict       = errors.New("conflict")
)

// Options say who is using a memory.
type Options struct {
	Session, Client string // named in commits; an empty Client means "cli"
	// Unattended is for hooks, servers and background work: nothing prompts.
	Unattended bool
	// Hurried is for hooks, which would rather answer from the old index of a large
	// store than wait for the new one; see [Library.Behind].
	Hurried bool
	// Warn receives faults that did not stop an operation, and each [store.Effect] that it had.
	Warn func(error)
	// Waiting, if set, is called now and then while a remote is slow to answer.
	Waiting func(remote string, since time.Duration)
	// Work reads what a session has done, for the check of the lessons that it writes. It may be nil.
	Work func(d local.Dir, session string) triggercheck.Work
	// Forget takes a purged lesson out of the sessions that are kept in d. It may be nil.
	Forget func(ctx context.Context, d local.Dir, key string) error
}

// A Memory is a project's store together with the user's personal one, or the
// personal one alone.
type Memory struct {
	*Library
	Store *store.Store

	agentWrite  *AgentWrite   // set while files that an agent wrote are being committed
	currentWork *landing.Work // nil until needed
	writes      []string      // see [Memory.Writes]
}

// Open returns the memory of the project that holds dir. It starts no process,
// except once in a copy of another project, which it gives a store of its own.
func Open(dir string, opts Options) (*Memory, error) {
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	if s, err := store.Open(p.Root, store.Options{}); err == nil {
		// Inside the store itself, as after `cd .gitmem`.
		p = cmp.Or(copyAround(dir, s.Dir()), projectOf(s))
		if p == nil {
			return open(nil, s.Dir(), opts)
		}
	}
	for at := p; at != nil; at = at.Superproject() {
		if storeDir := at.StoreDir(); storeDir != "" {
			m, err := open(at, storeDir, opts)
			if err == nil && !m.Link().serves(at, m.Store) {
				m.Close()
				return openCopy(at, opts)
			}
			if errors.Is(err, store.ErrNotStore) {
				err = fmt.Errorf("%w; if it has moved, run `gitmem init --dir NEW-PLACE`", err)
			}
			return m, err
		}
	}
	return nil, ErrNotInitialized
}

// OpenPersonal returns the personal store, which it creates on first use.
func OpenPersonal(ctx context.Context, opts Options) (*Memory, error) {
	dir, err := local.Personal.Path()
	if err != nil {
		return nil, err
	}
	if m, err := open(nil, dir, opts); err == nil {
		if _, err := m.Store.Head(); err == nil {
			return m, nil
		}
		m.Close()
	}
	m := newMemory(nil, opts)
	if err := m.create(ctx, dir, "sha1"); err != nil {
		return nil, err
	}
	return m, nil
}

func open(p *project.Project, storeDir string, opts Options) (*Memory, error) {
	m := newMemory(p, opts)
	s, err := store.Open(storeDir, m.storeOptions())
	if err != nil {
		return nil, err
	}
	m.attach(s)
	return m, nil
}

func newMemory(p *project.Project, opts Options) *Memory {
	return &Memory{Library: &Library{Project: p, opts: opts}}
}

func (m *Memory) storeOptions() store.Options {
	opts := store.Options{
		Session: m.opts.Session, Client: m.opts.Client, Unattended: m.opts.Unattended, Warn: m.Warn,
		Project: m.Root(), Projects: projectStores, Amend: m.amend, UnpushedBranch: m.unpushedBranchIn,
		ReviewRequired: m.ReviewRequired,
		Teammates:      m.TeammatesOf,
	}
	opts.Personal, _ = local.Personal.Path() // without a data folder there is no such store
	return opts
}

func (m *Memory) attach(s *store.Store) {
	m.Store, m.local = s, s.Local()
	m.own = newIndexedStore(s, m.Project == nil, m.opts.indexDeadline())
	m.own.reach = m.successorReach
	m.memoryRules = func() ([]rules.File, error) { return storeRules(s) }
}

// LessonsDir returns the folder in which the agent writes lessons. The library must be initialized.
func (lib *Library) LessonsDir() string { return filepath.Join(lib.own.store.Dir(), "lessons") }

// Misdates returns the commits of the store that a wrong clock has dated. The first call runs git.
func (m *Memory) Misdates() store.Misdates { return m.own.misdates() }

// Now is the time at which a change is recorded. Like git, it honours
// GIT_AUTHOR_DATE, so that the dates in a lesson agree with its commit.
func Now() time.Time {
	if t, err := parseGitDate(os.Getenv("GIT_AUTHOR_DATE")); err == nil {
		return t
	}
	return time.Now()
}

// Today is the date of [Now], as lessons hold dates.
func Today() time.Time { return Now().UTC().Truncate(day) }

// parseGitDate reads the forms that git documents for GIT_AUTHOR_DATE.
func parseGitDate(s string) (time.Time, error) {
	seconds, _, _ := strings.Cut(strings.TrimPrefix(s, "@"), " ")
	if unix, err := strconv.ParseInt(seconds, 10, 64); err == nil && len(seconds) > len("20060102") {
		return time.Unix(unix, 0), nil
	}
	if t, err := time.Parse("2006-01-02 15:04:05 -0700", strings.Replace(s, "T", " ", 1)); err == nil {
		return t, nil
	}
	if t, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", s); err == nil {
		return t, nil
	}
	return lesson.ParseDate(s)
}
