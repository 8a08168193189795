package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
)

// A Hook is an event that gitmem answers. The matcher, if any, spares the client
// a process for each use of the other tools.
type Hook struct{ Event, Matcher string }

// On returns a hook without a matcher for each event.
func On(events ...string) []Hook {
	hooks := make([]Hook, len(events))
	for i, event := range events {
		hooks[i].Event = event
	}
	return hooks
}

// Hooks are the entries that gitmem adds to a client's file:
//
//	{"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}
//
// or, if Flat is set:
//
//	{"version": 1, "hooks": {"EVENT": [{"type": "command", "command": "..."}]}}
type Hooks struct {
	List         []Hook
	Args         string // of gitmem
	Label        string // shown in place of the command, where the client can
	Flat         bool
	Commented    bool // the client allows comments in the file
	Milliseconds bool // the unit of a timeout; otherwise seconds
	TimeoutSec   bool // its key; otherwise "timeout"
	// Plugin is the whole file, for a client that runs a module and no commands.
	// In it, {args} stands for Args.
	Plugin string
}

// Command returns what the client runs.
func (h Hooks) Command() string { return Command(h.Args) }

// ForUser returns the entries for the user's own settings, which the client
// loads in every project.
func (h Hooks) ForUser() Hooks {
	h.Args += " --user"
	return h
}

func (h Hooks) plugin() string { return strings.ReplaceAll(h.Plugin, "{args}", h.Args) }

// AddTo plans the entries in a file.
func (h Hooks) AddTo(p *Plan, file string) error {
	if h.Plugin != "" {
		return p.Ship(file, h.plugin())
	}
	return p.edit(file, h.Commented, func(s JSON) error { return s.AddHooks(h) })
}

// RemoveFrom undoes AddTo, and takes out an MCP server that gitmem put in the file.
func (h Hooks) RemoveFrom(p *Plan, file string) error {
	if h.Plugin != "" {
		p.Withdraw(file, h.plugin())
		return nil
	}
	return p.edit(file, h.Commented, RemoveEntries)
}

// In looks for the entries in a file. It returns the events that have none, and
// whether the others run exactly the command that gitmem registers.
func (h Hooks) In(dir, file string) (missing []string, exact bool) {
	if h.Plugin != "" {
		data, _ := fsutil.ReadTracked(filepath.Join(dir, file))
		if len(data) == 0 {
			return []string{"any event"}, false
		}
		return nil, string(data) == h.plugin()
	}
	found := Peek(dir, file).FindHooks(IsGitmemHook)
	for _, hook := range h.List {
		if !slices.ContainsFunc(found, func(f FoundHook) bool { return f.Event == hook.Event }) {
			missing = append(missing, hook.Event)
		}
	}
	return missing, !slices.ContainsFunc(found, func(f FoundHook) bool { return f.Command != h.Command() })
}

// A HookGroup is the handlers of an event that share a matcher.
type HookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []any  `json:"hooks"`
}

type handler struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type"`
	Command    string `json:"command"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
}

// timeout bounds a hook that hangs. By default some clients wait ten minutes.
func (h Hooks) timeout(event string) int {
	seconds := 20
	if strings.EqualFold(event, "SessionEnd") {
		seconds = 3 // the most that every client allows
	}
	if h.Milliseconds {
		return seconds * 1000
	}
	return seconds
}

// A FoundHook is a handler in a settings file.
type FoundHook struct {
	Hook
	Command string
	Path    []string
}

// FindHooks lists, in order, the handlers whose command matches.
func (s JSON) FindHooks(match func(command string) bool) []FoundHook {
	var found []FoundHook
	for _, event := range s.Keys("hooks") {
		for _, group := range s.Keys("hooks", event) {
			paths := [][]string{{"hooks", event, group}} // in a flat file, the group is the handler
			for _, handler := range s.Keys("hooks", event, group, "hooks") {
				paths = append(paths, []string{"hooks", event, group, "hooks", handler})
			}
			for _, path := range paths {
				if command := s.Text(slices.Concat(path, []string{"command"})...); match(command) {
					found = append(found, FoundHook{Hook{event, s.Text("hooks", event, group, "matcher")}, command, path})
				}
			}
		}
	}
	return found
}

// hasHooks reports whether the file holds the hooks, each just once. It ignores
// their timeouts, which the user may have changed.
func (s JSON) hasHooks(want Hooks) bool {
	found := s.FindHooks(IsGitmemHook)
	for _, hook := range want.List {
		if !slices.ContainsFunc(found, func(h FoundHook) bool { return h.Hook == hook && h.Command == want.Command() }) {
			return false
		}
	}
	return len(found) == len(want.List)
}

// AddHooks puts the hooks in place of any that gitmem had there.
func (s JSON) AddHooks(want Hooks) error {
	if s.hasHooks(want) {
		return nil
	}
	if err := s.RemoveHooks(IsGitmemHook); err != nil {
		return err
	}
	if want.Flat && s.Raw("version") == "" {
		if err := s.Replace(1, "version"); err != nil {
			return err
		}
	}
	for _, hook := range want.List {
		if err := s.Insert([]string{"hooks", hook.Event}, "", want.entry(hook)); err != nil {
			return err
		}
	}
	return nil
}

func (h Hooks) entry(hook Hook) any {
	run := handler{Name: h.Label, Type: "command", Command: h.Command()}
	if h.TimeoutSec {
		run.TimeoutSec = h.timeout(hook.Event)
	} else {
		run.Timeout = h.timeout(hook.Event)
	}
	if h.Flat {
		return run
	}
	return HookGroup{hook.Matcher, []any{run}}
}

// RemoveHooks takes out the matching handlers, and each group left with none.
func (s JSON) RemoveHooks(match func(command string) bool) error {
	// Last first, so that the paths of the others stay true.
	for _, h := range slices.Backward(s.FindHooks(match)) {
		path := h.Path
		if len(path) > 3 && len(s.Keys(path[:4]...)) == 1 {
			path = path[:3]
		}
		if err := s.Remove(path...); err != nil {
			return err
		}
	}
	return nil
}
