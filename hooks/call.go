package hooks

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/shell"
)

// locateCall works out which files the event's call reads and changes, and in which projects.
func locateCall(e *event) error {
	e.storeAt = e.storeHead()
	l := recall.NewLocator(e.ctx, e.library)
	if e.startedIn != nil && e.ToolName != "" {
		l.StartedIn(e.startedIn)
	}
	if e.visiting {
		l.Visiting()
	}
	dir := e.Cwd
	if e.Tool == client.ShellTool {
		dir = e.commandDir()
	}
	l.Take(e.Event, dir)
	if e.Kind == prompt && e.Cwd != e.library.Root() {
		l.Enter(e.Cwd)
	}
	e.call = l.Call(e.ToolName, e.MCPTool)
	// All that git pull does in the store is bring in other people's changes.
	e.namesStore = e.Tool == client.ShellTool && e.memory != nil && e.pointsAtStore() && !e.runs("git pull")
	if e.Agent == "" && (e.Kind == stop || e.Kind == end) {
		clear(e.state.StartDirs) // what is left belongs to refused calls
	}
	return nil
}

// commandDir returns the folder that a shell command's paths start from. After
// the call, the payload has the one that its cd led to.
func (e *event) commandDir() string {
	key := client.Digest(e.Agent, e.Call, e.Command)
	if e.Kind == beforeCall {
		e.state.StartDirs[key] = e.Cwd
		return e.Cwd
	}
	dir := cmp.Or(e.state.StartDirs[key], e.Cwd)
	delete(e.state.StartDirs, key)
	return dir
}

func (e *event) pointsAtStore() bool {
	_, inside := e.memory.StorePath(e.Cwd)
	return inside || strings.Contains(e.Command, e.memory.Store.Dir()) ||
		strings.Contains(e.Command, ".gitmem") || strings.Contains(e.Command, "gitmem path")
}

// changes lists what the call does to files, as an edit tool or a shell command.
func (e *event) changes() []shell.Change { return slices.Concat(e.Edits, e.call.Effects.Changes) }

// runs reports whether one of the call's commands starts with these words.
func (e *event) runs(words string) bool {
	return slices.ContainsFunc(e.call.Effects.Commands, func(command string) bool {
		return strings.HasPrefix(command+" ", words+" ")
	})
}

func (e *event) runsGitmem(subcommands ...string) bool {
	return slices.ContainsFunc(e.call.Effects.Commands, func(command string) bool {
		return isGitmem(command, subcommands...)
	})
}

func isGitmem(command string, subcommands ...string) bool {
	words := strings.Fields(command)
	isWanted := func(word string) bool { return slices.Contains(subcommands, word) }
	return len(words) > 1 && strings.HasSuffix(strings.TrimSuffix(words[0], ".exe"), "gitmem") &&
		slices.ContainsFunc(words[1:min(len(words), 4)], isWanted) // global flags may come first
}

// writesFolder reports whether a shell command may have changed the store's files directly.
func (e *event) writesFolder() bool {
	return e.Tool == client.ShellTool && (len(e.call.StoreEdited) > 0 || e.namesStore)
}

// writesStore reports whether a shell command may have changed lessons.
func (e *event) writesStore() bool {
	return e.writesFolder() || e.runsGitmem(
		"add", "edit", "retire", "confirm", "rm", "resolve", "archive", "restore", "share", "unshare", "dream")
}
