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
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// open finds the session's project. That is where it began, wherever its shell has
// gone since, unless that is another worktree of the same clone. It returns false
// if the event has to do with no project that uses gitmem.
func (h *handler) open() bool {
	e := h.event
	opts := memory.Options{Session: e.Session, Client: h.client.Name, Unattended: true, Hurried: true, Warn: h.fail}
	if start := h.startDir(); start != "" && start != e.Cwd {
		h.startedIn = otherWorktree(start, e.Cwd)
		if h.startedIn == nil && h.openIn(start, opts) {
			return true
		}
	}
	if h.openIn(e.Cwd, opts) {
		return true
	}
	if start := h.startedIn; start != nil { // before init, only one of the two may have rules
		h.startedIn = nil
		return h.openIn(start.Root, opts)
	}
	h.visiting = true
	return slices.ContainsFunc(foldersIn(e), func(dir string) bool { return dir != e.Cwd && h.openIn(dir, opts) })
}

// otherWorktree returns the checkout that holds start, if cwd is in another of the same clone.
func otherWorktree(start, cwd string) *project.Project {
	first, err := project.Find(start)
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
func (h *handler) startDir() string {
	if dir := os.Getenv(h.client.ProjectVariable); dir != "" || h.event.ToolName == "" {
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
	for _, subject := range effects.Subjects {
		paths = append(paths, cmp.Or(subject.Dir, e.Cwd))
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

func (h *handler) openIn(dir string, opts memory.Options) bool {
	m, err := memory.Open(dir, opts)
	switch {
	case err == nil && m.Project != nil && (!h.opts.UserLevel || setup.IsInstalled(m.Project)):
		h.memory, h.library = m, m.Library
		return true
	case err == nil:
		m.Close() // a store without a project, or gitmem was uninstalled here
		return false
	case errors.Is(err, project.ErrNotFound):
		return false
	case !errors.Is(err, memory.ErrNotInitialized):
		h.fail(err)
	}
	if h.opts.UserLevel && errors.Is(err, memory.ErrNotInitialized) {
		return false
	}
	// Rules hold before init, and when the store cannot be opened.
	lib, err := memory.OpenBeforeInit(dir, opts)
	if err != nil || h.opts.UserLevel && !setup.IsInstalled(lib.Project) {
		return false
	}
	if len(h.failures) == 0 && !expectsGitmem(lib.Workspace) {
		return false
	}
	h.library = lib
	return true
}

// expectsGitmem reports whether a project without a store has been set up for
// gitmem by a teammate. Elsewhere a hook has nothing to say.
func expectsGitmem(m *memory.Workspace) bool {
	if files, err := m.RuleFiles(); len(files) > 0 || err != nil {
		return true
	}
	return slices.ContainsFunc(client.All(), func(c *client.Client) bool {
		shared := c.Setup.SharedFile
		return shared != "" && client.HasHooks(m.Project.Root, shared)
	})
}
