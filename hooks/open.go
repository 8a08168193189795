package hooks

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

// open finds the session's project. That is where it began, wherever its shell has
// gone since, unless that is another worktree of the same clone. It returns false
// if the event has to do with no project that uses gitmem.
func (e *event) open() bool {
	opts := memory.Options{
		Session: e.Session, Client: e.client.Name, Unattended: true, Hurried: true, Warn: e.warn, Work: session.Work,
	}
	if began := e.startDir(); began != "" && began != e.Cwd {
		e.startedIn = otherWorktree(began, e.Cwd)
		if e.startedIn == nil && e.openIn(began, opts) {
			return true
		}
	}
	if e.openIn(e.Cwd, opts) {
		return true
	}
	if began := e.startedIn; began != nil { // before init, only one of the two may have rules
		e.startedIn = nil
		return e.openIn(began.Root, opts)
	}
	e.visiting = true
	return slices.ContainsFunc(foldersIn(e.Event), func(dir string) bool { return dir != e.Cwd && e.openIn(dir, opts) })
}

// otherWorktree returns the checkout that holds began, if cwd is in another of the same clone.
func otherWorktree(began, cwd string) *project.Project {
	first, err := project.Find(began)
	if err != nil {
		return nil
	}
	here, err := project.Find(cwd)
	if err == nil && project.Same(here.CommonDir, first.CommonDir) && !project.Same(here.Root, first.Root) {
		return first
	}
	return nil
}

// startDir returns the folder that the session began in, or "".
func (e *event) startDir() string {
	if dir := os.Getenv(e.client.ProjectVariable); dir != "" || e.ToolName == "" {
		return dir
	}
	// A client may give a call's own folder as cwd, and run the hook in the
	// session's. One that has no folder to run it in takes the user's home.
	if dir, _ := os.Getwd(); dir != client.HomeFolder("") {
		return dir
	}
	return ""
}

// foldersIn lists the folders that a call names or runs in, and those of the files that it names.
func foldersIn(e *client.Event) []string {
	effects := shell.Parse(e.Command, filepath.ToSlash(e.Cwd))
	paths := slices.Clone(e.Files)
	for _, change := range effects.Changes {
		paths = append(paths, change.Path)
	}
	for _, statement := range effects.Statements {
		paths = append(paths, cmp.Or(statement.Dir, e.Cwd))
	}
	paths = textutil.Unique(append(paths, effects.Reads...))
	for i, path := range paths {
		paths[i] = filepath.FromSlash(path)
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			paths[i] = filepath.Dir(path)
		}
	}
	return textutil.Unique(paths)
}

func (e *event) openIn(dir string, opts memory.Options) bool {
	m, err := memory.Open(dir, opts)
	switch {
	case err == nil && m.Project != nil && e.entry.actsIn(m):
		e.use(m.Library, m)
		return true
	case err == nil:
		m.Close() // a store without a project, or gitmem was uninstalled here
		return false
	case errors.Is(err, project.ErrNotFound):
		return false
	case !errors.Is(err, memory.ErrNotInitialized):
		e.fail(err)
	}
	if e.opts.UserLevel && errors.Is(err, memory.ErrNotInitialized) {
		return false
	}
	// Rules hold before init, and when the store cannot be opened.
	lib, err := memory.OpenBeforeInit(dir, opts)
	if err != nil || e.opts.UserLevel && !setup.IsInstalled(lib.Project) {
		return false
	}
	if len(e.failures) == 0 && !expectsGitmem(lib) {
		return false
	}
	e.use(lib, nil)
	return true
}

// actsIn reports whether an entry is answered in a project that has a store. One that
// runs in every folder outlasts `gitmem uninstall`, and must be silent after it.
func (n entry) actsIn(m *memory.Memory) bool {
	switch {
	case n.user:
		return setup.IsInstalled(m.Project)
	case n.plugin:
		return setup.PluginActs(m)
	}
	return true
}

// use makes a library the event's, with its memory if it has one.
func (e *event) use(lib *memory.Library, m *memory.Memory) {
	e.library, e.memory, e.project, e.local = lib, m, lib.Project, lib.Local()
	e.settings = &lib.Rules().Settings
	e.say = templates.MessagesFor(e.settings)
}

// openAsGuest lets a fresh clone recall. It is the one time that a began waits for a
// merge: without it there would be nothing to recall.
func (e *event) openAsGuest() {
	m, err := e.library.OpenAsGuest(e.ctx)
	e.fail(err)
	if m != nil {
		e.library.Close()
		e.use(m.Library, m)
	}
}

// expectsGitmem reports whether a project without a store has been set up for
// gitmem by a teammate. Elsewhere a hook has nothing to say.
func expectsGitmem(m *memory.Library) bool {
	if files, err := m.RuleFiles(); len(files) > 0 || err != nil {
		return true
	}
	return setup.HasTeamHooks(m.Project)
}
