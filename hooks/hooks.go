// Package hooks answers an agent client's hook calls. Call [Run] once a process.
//
// The client's adapter turns its payload into one neutral event. Each step for
// that kind of event returns what it has to say: notices, notes or a refusal.
// The adapter turns the sum into that client's reply.
//
// # Failure
//
// A hook never blocks the agent by failing. Each step runs whatever became of
// the others; a failure is logged for doctor and told to the user once a session.
//
// # Speed
//
// The hooks of prompts and tool calls start no process, parse no rules and
// read no lesson files unless something has changed or is about to be refused.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/client/registry"
	"gitmem/internal/client/settings"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/search/words"
	"gitmem/internal/session"
	"gitmem/internal/setup"
)

// Options say who is calling a hook, and how it may leave work for later.
type Options struct {
	// Client is a name that `gitmem hook --client` takes. Empty means "claude".
	Client string
	// UserLevel is set for an entry in the user's own settings, which runs in
	// every folder. It is answered only where the user has run `gitmem init`.
	UserLevel bool
	// Background runs `gitmem background ARGS` in dir without waiting for it.
	// If it is nil, that work is left undone.
	Background func(dir string, args ...string) error
}

// deadline bounds every wait of a hook, for locks and for git.
const deadline = 8 * time.Second

// Run reads one payload and writes one JSON reply, or nothing. The error is
// for an unknown client or an unusable stream or payload; the caller should
// still exit 0.
func Run(ctx context.Context, payload io.Reader, out io.Writer, opts Options) error {
	go session.Prepare()
	entries, err := registry.Named(opts.Client)
	if err != nil {
		return err
	}
	data, err := client.ReadPayload(payload)
	if err != nil {
		logUnreadable(err)
		return err
	}
	c := registry.Sender(entries, data)
	e, err := c.Event(data)
	if err != nil {
		logUnreadable(err)
		return err
	}
	if e.Kind == client.UnknownEvent {
		return nil
	}
	if e.Kind == client.UserPrompt {
		go words.Prepare()
	}
	ctx, cancel := context.WithTimeout(project.Offline(ctx), deadline)
	defer cancel()
	from := origin{digest: client.Digest(string(data)), entries: entries, user: opts.UserLevel}
	return c.WriteReply(out, e, cleaned(respond(ctx, &handler{client: c, event: e, opts: opts, origin: from})))
}

func logUnreadable(failure error) {
	if m, err := memory.Open(".", memory.Options{}); err == nil {
		defer m.Close()
		_ = session.Dir(m.Local()).RecordFailure("", "unknown", failure)
	}
}

func respond(ctx context.Context, h *handler) (r client.Reply) {
	// This catches what the steps' own recovery cannot: a fault in the frame.
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Errorf("internal error: %v", cause)
			logUnreadable(failure)
			r = client.Reply{User: "gitmem: " + failure.Error()}
		}
	}()
	if !h.open() {
		return client.Reply{}
	}
	if h.memory == nil && len(h.failures) == 0 && h.event.Kind == client.SessionStart {
		h.openAsGuest(ctx)
	}
	defer h.library.Close()
	return h.handle(ctx)
}

// open returns false outside any project that uses gitmem.
func (h *handler) open() bool {
	opts := memory.Options{Session: h.event.Session, Client: h.client.Name, Unattended: true, Hurried: true, Warn: h.fail}
	// The agent may have changed to a folder outside the project that it started in.
	dirs := []string{h.event.Cwd}
	if dir := os.Getenv(h.client.ProjectVariable); dir != "" {
		dirs = append(dirs, dir)
	}
	if len(h.event.Files) > 0 {
		dirs = append(dirs, filepath.Dir(h.event.Files[0]))
	}
	// A client may give a call's own folder as cwd, and run the hook in the session's.
	if dir, err := os.Getwd(); err == nil && dir != h.event.Cwd && h.event.Tool != client.OtherTool {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		m, err := memory.Open(dir, opts)
		switch {
		case err == nil && m.Project != nil && (!h.opts.UserLevel || setup.IsInstalled(m.Project)):
			h.memory, h.library = m, m.Library
			return true
		case err == nil:
			m.Close() // a store without a project, or gitmem was uninstalled here
		case !errors.Is(err, memory.ErrNotInitialized) && !errors.Is(err, project.ErrNotFound):
			h.fail(err)
		}
	}
	if h.opts.UserLevel {
		return false
	}
	// Rules hold before init, and when the store cannot be opened.
	for _, dir := range dirs {
		if lib, err := memory.OpenBeforeInit(dir, opts); err == nil && (len(h.failures) > 0 || expectsGitmem(lib.Workspace)) {
			h.library = lib
			return true
		}
	}
	return false
}

// expectsGitmem reports whether a project without a store has been set up for
// gitmem by a teammate. Elsewhere a hook has nothing to say.
func expectsGitmem(m *memory.Workspace) bool {
	if files, err := m.RuleFiles(); len(files) > 0 || err != nil {
		return true
	}
	return slices.ContainsFunc(registry.All(), func(c *client.Client) bool {
		shared := c.Setup.SharedFile
		return shared != "" && len(settings.Peek(m.Project.Root, shared).FindHooks(settings.IsGitmemHook)) > 0
	})
}
