// Package memory is the one implementation of each operation on lessons. The
// command line, the hooks, the MCP server and the web page all go through it.
//
// Call [Open], and [Memory.Refresh] if edits made directly to the folder should
// count. A Memory is for one goroutine and one request: a long-running server
// opens one each time, which is cheap, and so always sees the latest commit.
package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gitmem/internal/config"
	"gitmem/internal/fsutil"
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
	// Hurried is for hooks, which would rather answer from a part of a large
	// store than wait for its index; see [Memory.NeedsReindex].
	Hurried bool
	// Warn receives faults that did not stop an operation.
	Warn func(error)
}

// A Memory is a project's store together with the user's personal one, or the
// personal one alone.
type Memory struct {
	Project *project.Project // nil for the personal store
	Store   *store.Store     // nil only from [OpenWithoutStore]

	opts     Options
	own      *shelf
	personal *shelf  // nil until looked for
	derived  shelves // past views that have mapped a cache
	rules    *rules.Set
	names    []string
	pooled   *bool
	flagged  map[string]flagged // nil until read
	// sentName is the name in the text that the agent last asked its client to write.
	sentName string
	// fetchedRules are those of the branch given to UseFetched.
	fetchedRules []rules.File
}

// Open returns the memory of the project that holds dir. It starts no process.
func Open(dir string, opts Options) (*Memory, error) {
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	if s, err := store.Open(p.Root, store.Options{}); err == nil {
		// Inside the store itself, as after `cd .gitmem`.
		p = owner(s)
		if p == nil {
			return open(nil, s.Dir(), opts)
		}
	}
	for at := p; at != nil; at = at.Superproject() {
		if storeDir := at.StoreDir(); storeDir != "" {
			m, err := open(at, storeDir, opts)
			if errors.Is(err, store.ErrNotStore) {
				err = fmt.Errorf("%w; if it has moved, run `gitmem init --dir NEW-PLACE`", err)
			}
			return m, err
		}
	}
	return nil, ErrNotInitialized
}

func open(p *project.Project, storeDir string, opts Options) (*Memory, error) {
	m := &Memory{Project: p, opts: opts}
	s, err := store.Open(storeDir, m.storeOptions())
	if err != nil {
		return nil, err
	}
	m.attach(s)
	return m, nil
}

func (m *Memory) attach(s *store.Store) {
	m.Store, m.own = s, &shelf{store: s, global: m.Project == nil, hurryBy: m.opts.hurryBy()}
}

func (m *Memory) storeOptions() store.Options {
	opts := store.Options{Session: m.opts.Session, Client: m.opts.Client, Unattended: m.opts.Unattended, Amend: m.amend, Warn: m.Warn}
	if m.Project != nil {
		opts.Project = m.Project.Root
	}
	return opts
}

// OpenWithoutStore returns a memory that has the project's rules and no
// lessons of its own, for a checkout in which init has not been run.
func OpenWithoutStore(dir string, opts Options) (*Memory, error) {
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	return &Memory{Project: p, opts: opts, own: &shelf{hurryBy: opts.hurryBy()}}, nil
}

// OpenPersonal returns the personal store, which it creates on first use.
func OpenPersonal(ctx context.Context, opts Options) (*Memory, error) {
	dir, err := config.DataDir("personal")
	if err != nil {
		return nil, err
	}
	m, err := open(nil, dir, opts)
	if err == nil {
		_, err = m.Store.Head()
		if err == nil {
			return m, nil
		}
	}
	m = &Memory{opts: opts}
	return m, m.create(ctx, dir, "sha1")
}

// Close releases files and processes.
func (m *Memory) Close() {
	for _, sh := range m.derived {
		sh.close()
	}
	m.own.close()
	if m.personal != nil {
		m.personal.close()
	}
}

// Warn reports a fault that does not stop the operation at hand.
func (m *Memory) Warn(err error) {
	if m.opts.Warn != nil {
		m.opts.Warn(err)
	}
}

// Local returns a path for this machine's state about the memory. Whatever is
// under Local("cache") may be deleted at any time, and is by purge.
func (m *Memory) Local(elem ...string) string {
	if m.Store != nil {
		return m.Store.Local(elem...)
	}
	dir, err := config.DataDir("projects", shortHash([]byte(m.Project.CommonDir)))
	if err != nil {
		dir = filepath.Join(m.Project.CommonDir, "gitmem-local")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// LessonsDir returns the folder in which the agent writes lessons.
func (m *Memory) LessonsDir() string { return filepath.Join(m.Store.Dir(), "lessons") }

// StorePath turns an absolute path inside the store, reached by any route, into
// the store's own name for it.
func (m *Memory) StorePath(file string) (string, bool) {
	if m.Store == nil {
		return "", false
	}
	if path, ok := project.Within(m.Store.Dir(), file); ok {
		return path, true
	}
	return project.Within(m.Store.Dir(), project.RealPath(file))
}

// Refresh commits whatever was changed directly in the folder, and returns what
// could not be committed.
func (m *Memory) Refresh(ctx context.Context) (store.Pending, error) { return m.refresh(ctx, false) }

// RefreshAsSession is Refresh after a command of the agent's own, so that the
// commit names its session.
func (m *Memory) RefreshAsSession(ctx context.Context) (store.Pending, error) {
	return m.refresh(ctx, true)
}

func (m *Memory) refresh(ctx context.Context, bySession bool) (store.Pending, error) {
	if personal := m.personalShelf(); personal.store != nil {
		if _, err := personal.store.Capture(ctx, false); err != nil {
			m.Warn(fmt.Errorf("personal store: %w", err))
		}
	}
	pending, err := m.Store.Capture(ctx, bySession)
	if err == nil {
		m.afterWrite(ctx)
	}
	return pending, err
}

// Update runs change as one commit; see [store.Store.Update]. Searches and
// look-ups made inside change see the revision that it starts from.
func (m *Memory) Update(ctx context.Context, verb string, change func(*store.Tx) error) error {
	err := m.Store.Update(ctx, verb, change)
	if err == nil {
		m.afterWrite(ctx)
	}
	return err
}

// afterWrite brings derived files up to date, so that the next hook need not.
func (m *Memory) afterWrite(ctx context.Context) {
	if ix, err := m.own.open(ctx); err != nil {
		m.Warn(fmt.Errorf("update the index: %w", err))
	} else if err := m.updateCatalog(ix); err != nil {
		m.Warn(fmt.Errorf("update CATALOG.md: %w", err))
	}
}

// Now is the time at which a change is recorded. Like git, it honours
// GIT_AUTHOR_DATE, so that the dates in a lesson agree with its commit.
func Now() time.Time {
	if t, err := parseGitDate(os.Getenv("GIT_AUTHOR_DATE")); err == nil {
		return t
	}
	return time.Now()
}

// Today is the date of [Now], as lessons hold dates.
func Today() time.Time { return Now().UTC().Truncate(24 * time.Hour) }

// A link is what a store remembers of the project that it serves.
type link struct {
	Root    string    `json:"root"`
	Created time.Time `json:"created,omitzero"`
	Pool    bool      `json:"pool,omitempty"`    // other projects may share the remote
	Apart   bool      `json:"apart,omitempty"`   // the team keeps its memory out of the code's remote
	Applied string    `json:"applied,omitempty"` // the remote that the settings last asked for
}

const linkFile = "link.json"

func readLink(s *store.Store) link { return fsutil.ReadState[link](s.Local(linkFile)) }

func (m *Memory) changeLink(change func(*link)) error {
	old := readLink(m.Store)
	changed := old
	change(&changed)
	if changed == old {
		return nil
	}
	return fsutil.WriteJSON(m.Store.Local(linkFile), changed)
}

// NoteProject records where the project is now, for commands run inside the store.
func (m *Memory) NoteProject() error {
	if m.Project == nil {
		return nil
	}
	return m.changeLink(func(l *link) {
		l.Root = m.Project.MainRoot()
		if l.Created.IsZero() {
			l.Created = time.Now()
		}
	})
}

// Created returns when init was first run here, or the zero time.
func (m *Memory) Created() time.Time { return readLink(m.Store).Created }

func owner(s *store.Store) *project.Project {
	root := readLink(s).Root
	if p, err := project.Find(cmp.Or(root, s.Dir())); err == nil && p.StoreDir() == s.Dir() {
		return p
	}
	return nil
}
