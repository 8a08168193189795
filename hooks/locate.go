package hooks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/store"
)

// A call is an event, with what it reads, changes and runs if it is a tool call.
// No step changes it.
type call struct {
	*client.Event
	located recall.Call
	// namesStore is set if a script or an interpreter was pointed at the store.
	namesStore bool
	// storeAt is the store as the event found it, before any step committed anything.
	storeAt store.Revision
}

// locate works out which files a call reads and changes, and in which projects.
func (h *handler) locate(ctx context.Context) call {
	e, m, startDirs := h.event, h.memory, h.state.StartDirs
	c, l := call{Event: e}, recall.NewLocator(ctx, h.library)
	if h.startedIn != nil && e.ToolName != "" {
		l.StartedIn(h.startedIn)
	}
	if h.visiting {
		l.Visiting()
	}
	switch e.Tool {
	case client.ReadTool:
		l.Read(e.Files...)
		l.Search(e.Searched...)
	case client.EditTool:
		l.Edit(e.Edits...)
	case client.ShellTool:
		l.Run(startDir(e, startDirs), e.Command)
	default:
		if e.Kind == client.UserPrompt && e.Cwd != h.library.Root() {
			l.Enter(e.Cwd)
		}
	}
	c.located = l.Call(e.ToolName, e.MCPTool)
	// All that git pull does in the store is bring in other people's changes.
	c.namesStore = e.Tool == client.ShellTool && m != nil && pointsAtStore(e, m) && !c.runs("git pull")
	if e.Agent == "" && (e.Kind == client.Stop || e.Kind == client.SessionEnd) {
		clear(startDirs) // what is left belongs to refused calls
	}
	return c
}

// startDir returns the folder that a shell command's paths start from. After
// the call, the payload has the one that its cd led to.
func startDir(e *client.Event, startDirs map[string]string) string {
	key := client.Digest(e.Agent, e.Call, e.Command)
	if e.Kind == client.BeforeTool {
		startDirs[key] = e.Cwd
		return e.Cwd
	}
	dir := cmp.Or(startDirs[key], e.Cwd)
	delete(startDirs, key)
	return dir
}

func pointsAtStore(e *client.Event, m *memory.Memory) bool {
	_, inside := m.StorePath(e.Cwd)
	return inside || strings.Contains(e.Command, m.Store.Dir()) || strings.Contains(e.Command, ".gitmem") || strings.Contains(e.Command, "gitmem path")
}

// runs reports whether one of the call's commands starts with these words.
func (c *call) runs(words string) bool {
	return slices.ContainsFunc(c.located.Effects.Commands, func(command string) bool { return strings.HasPrefix(command+" ", words+" ") })
}

func (c *call) runsGitmem(subcommands ...string) bool {
	return slices.ContainsFunc(c.located.Effects.Commands, func(command string) bool { return isGitmem(command, subcommands...) })
}

func isGitmem(command string, subcommands ...string) bool {
	words := strings.Fields(command)
	return len(words) > 1 && strings.HasSuffix(strings.TrimSuffix(words[0], ".exe"), "gitmem") &&
		slices.ContainsFunc(words[1:min(len(words), 4)], func(word string) bool { return slices.Contains(subcommands, word) })
}

// writesFolder reports whether a shell command may have changed the store's files directly.
func (c *call) writesFolder() bool {
	return c.Tool == client.ShellTool && (len(c.located.StoreEdited) > 0 || c.namesStore)
}

// writesStore reports whether a shell command may have changed lessons.
func (c *call) writesStore() bool {
	return c.writesFolder() || c.runsGitmem("add", "edit", "retire", "confirm", "rm", "resolve", "archive", "restore", "share", "unshare", "dream")
}
