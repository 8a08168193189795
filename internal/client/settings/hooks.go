package settings

import "slices"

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
type Hooks struct {
	List         []Hook
	Command      string
	Label        string // shown in place of the command, where the client can
	Milliseconds bool   // the unit of a timeout; otherwise seconds
}

// A HookGroup is the handlers of an event that share a matcher.
type HookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []any  `json:"hooks"`
}

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// timeout bounds a hook that hangs. By default some clients wait ten minutes.
func (h Hooks) timeout(event string) int {
	seconds := 20
	if event == "SessionEnd" {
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
	for _, name := range s.Keys("hooks") {
		for _, group := range s.Keys("hooks", name) {
			for _, handler := range s.Keys("hooks", name, group, "hooks") {
				if command := s.Text("hooks", name, group, "hooks", handler, "command"); match(command) {
					e := Hook{name, s.Text("hooks", name, group, "matcher")}
					found = append(found, FoundHook{e, command, []string{"hooks", name, group, "hooks", handler}})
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
		if !slices.ContainsFunc(found, func(h FoundHook) bool { return h.Hook == hook && h.Command == want.Command }) {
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
	for _, hook := range want.List {
		run := handler{Name: want.Label, Type: "command", Command: want.Command, Timeout: want.timeout(hook.Event)}
		if err := s.Insert([]string{"hooks", hook.Event}, "", HookGroup{hook.Matcher, []any{run}}); err != nil {
			return err
		}
	}
	return nil
}

// RemoveHooks takes out the matching handlers, and each group left with none.
func (s JSON) RemoveHooks(match func(command string) bool) error {
	// Last first, so that the paths of the others stay true.
	for _, h := range slices.Backward(s.FindHooks(match)) {
		path := h.Path
		if len(s.Keys(path[:4]...)) == 1 {
			path = path[:3]
		}
		if err := s.Remove(path...); err != nil {
			return err
		}
	}
	return nil
}
