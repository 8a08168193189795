package hooks

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A greeter gives a new context what it needs to know of the memory.
type greeter struct {
	client    *client.Client
	memory    *memory.Memory // may be nil for instruct
	settings  *rules.Settings
	say       templates.Messages
	broken    bool // the store could not be opened
	memoryOff bool // see handler

	given    given
	versions map[string]string // see [session.Access]
}

// given is what a context has been shown.
type given map[string]bool

// first reports whether this context has yet to be given what key names.
func (g given) first(key string) bool { return session.Told(g).Once("start:" + key) }

func (g greeter) instruct(context.Context) (a answer, err error) {
	switch {
	case !g.given.first("instructions"):
	case g.memory == nil && g.broken:
	case g.memory == nil:
		a.notify(g.say.Text("start.not_initialized"))
		a.toUser = []string{g.say.Text("start.not_initialized")}
	case g.memory.IsGuest():
		a.notify(g.say.Text("start.instructions_guest"))
		a.toUser = []string{g.say.Text("start.guest")}
	case g.client.OwnsMemory:
		a.notify(g.say.Text("start.instructions", "dir", g.memory.LessonsDir()))
	default:
		a.notify(g.say.Text("start.instructions_mcp"))
	}
	if notes := g.settings.Start.Notes; len(notes) > 0 && g.given.first("notes") {
		a.notify(strings.Join(notes, "\n"))
	}
	return a, nil
}

// checkMemory speaks of files that have vanished, and of a sync that failed.
func (g greeter) checkMemory(context.Context) (a answer, err error) {
	if missing := g.memory.Store.Pending().Missing; len(missing) > 0 {
		a.notify(g.say.Text("start.missing", "count", len(missing)))
	}
	if failure := g.memory.LastSync(false).Failure; failure != "" {
		a.notify(g.say.Text("start.sync_failed", "error", textutil.Shorten(failure, 200)))
	}
	return a, nil
}

func (g greeter) nameConflicts(context.Context) (a answer, err error) {
	conflicts, err := g.memory.Conflicts()
	var ids []string
	for _, conflict := range conflicts {
		ids = append(ids, conflict.ID)
	}
	if len(ids) > 0 {
		a.notify(g.say.Text("start.conflicts", "ids", g.say.List(ids)))
	}
	return a, err
}

func (g greeter) countKeptBack(context.Context) (a answer, err error) {
	if count := g.memory.LastSync(false).KeptBack; count > 0 {
		a.notify(g.say.Text("start.kept_back", "count", count))
	}
	return a, nil
}

// loadCore gives MEMORY.md to a client that does not load it by itself. As in
// those that do, it is outside the budget.
func (g greeter) loadCore(context.Context) (answer, error) {
	data, err := g.memory.Store.ReadFile(store.CorePath)
	if errors.Is(err, fs.ErrNotExist) {
		return answer{}, nil
	} else if err != nil {
		return answer{}, err
	}
	if g.client.OwnsMemory && !g.memoryOff {
		g.versions[store.CorePath] = g.memory.Store.Hash(data)
		return answer{}, nil
	}
	text := strings.TrimSpace(secret.Mask(textutil.Readable(data)))
	if text == "" || !g.given.first("core") {
		return answer{}, nil
	}
	heading := g.say.Text("start.core", "file", filepath.Join(g.memory.Store.Dir(), store.CorePath))
	return answer{notes: []recall.Note{{Heading: heading, Text: text}}, extraRoom: 2 * len(text)}, nil
}

func (g greeter) syncInBackground(ctx context.Context) (answer, error) {
	if machine := g.memory.Machine(ctx); !machine.AutoSync {
		return answer{}, machine.Err("autoSync")
	}
	return job(local.SyncJob), nil
}
