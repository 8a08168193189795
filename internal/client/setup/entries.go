package setup

import (
	"cmp"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/jsonedit"
	"gitmem/internal/fsutil"
)

// This file has each kind of entry that gitmem puts in a JSON file, beside its undoing.

// areCurrent reports whether the hooks found are those wanted, each just once. It
// ignores their timeouts, which the user may have changed.
func areCurrent(found []client.FoundHook, want client.Entries) bool {
	for _, hook := range want.Hooks {
		same := func(h client.FoundHook) bool { return h.Hook == hook && !h.Async && h.Command == want.Command() }
		if !slices.ContainsFunc(found, same) {
			return false
		}
	}
	return len(found) == len(want.Hooks)
}

// addHooks puts the hooks in place of any that gitmem had there.
func (s jsonFile) addHooks(want client.Entries) error {
	if areCurrent(client.FindHooks(s.Doc, client.IsGitmemHook), want) {
		return nil
	}
	if err := s.removeHooks(client.IsGitmemHook); err != nil {
		return err
	}
	if want.Flat && s.Raw("version") == "" {
		if err := s.replace(1, "version"); err != nil {
			return err
		}
	}
	for _, hook := range want.Hooks {
		if err := s.insert([]string{"hooks", hook.Event}, "", want.Item(hook)); err != nil {
			return err
		}
	}
	return nil
}

// removeOwnHooks undoes addHooks.
func (s jsonFile) removeOwnHooks() error {
	err := s.removeHooks(client.IsGitmemHook)
	// Hooks that the user has added to gitmem's file still need the version.
	if err == nil && s.replaced("version") && s.Raw("version") != "" && (!s.undo.Created || s.Raw("hooks") == "") {
		return s.putBack("version")
	}
	return err
}

// removeHooks takes out the matching handlers, and each group left with none.
func (s jsonFile) removeHooks(match func(command string) bool) error {
	// Last first, so that the paths of the others stay true.
	for _, h := range slices.Backward(client.FindHooks(s.Doc, match)) {
		path := h.Path
		if len(path) > 3 && len(s.Keys(path[:4]...)) == 1 {
			path = path[:3]
		}
		if err := s.remove(path...); err != nil {
			return err
		}
	}
	return nil
}

// findEntries looks for the hooks in a file. It returns the events that have none,
// and whether the others run exactly the command that gitmem registers.
func findEntries(want client.Entries, dir, name string) (missing []string, exact bool) {
	if want.Plugin() != "" {
		data, _ := fsutil.ReadTracked(filepath.Join(dir, name))
		if len(data) == 0 {
			return []string{"any event"}, false
		}
		return nil, string(data) == want.Plugin()
	}
	found := client.FindHooks(jsonedit.Read(dir, name), client.IsGitmemHook)
	for _, hook := range want.Hooks {
		if !slices.ContainsFunc(found, func(h client.FoundHook) bool { return h.Event == hook.Event }) {
			missing = append(missing, hook.Event)
		}
	}
	return slices.Compact(missing), !slices.ContainsFunc(found, func(h client.FoundHook) bool { return h.Command != want.Command() })
}

// A serverEntry starts `gitmem mcp`.
type serverEntry struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Trust   bool     `json:"trust,omitempty"`
}

var (
	serverPath        = []string{"mcpServers", "gitmem"}
	serverCommandPath = []string{"mcpServers", "gitmem", "command"}
)

// addServer registers the MCP server, unless the user has an entry of their own.
func (s jsonFile) addServer(server serverEntry) error {
	var found serverEntry
	s.Decode(&found, serverPath...)
	switch {
	case s.Raw(serverPath...) != "" && !s.replaced(serverPath...):
		return nil
	case found.Command == "":
		return s.replace(server, serverPath...)
	}
	var err error
	if found.Command != server.Command {
		err = s.Set(serverCommandPath, server.Command)
	}
	// Any longer arguments are the user's, or are right already.
	if slices.Equal(found.Args, []string{"mcp"}) && !slices.Equal(found.Args, server.Args) {
		err = cmp.Or(err, s.Set([]string{"mcpServers", "gitmem", "args"}, server.Args))
	}
	return err
}

// removeServer undoes addServer.
func (s jsonFile) removeServer() error {
	// Where the record is lost, an entry that runs the launcher can only be gitmem's.
	launcher, _ := client.Launcher()
	if s.Raw(serverPath...) != "" && s.replaced(serverPath...) || s.Text(serverCommandPath...) == launcher {
		return s.remove(serverPath...)
	}
	return nil
}

// serverCommand returns the program that a file's entry for the MCP server runs, or "".
func serverCommand(dir, name string) string {
	if !isTOML(name) {
		return jsonedit.Read(dir, name).Text(serverCommandPath...)
	}
	data, _ := fsutil.ReadTracked(filepath.Join(dir, name))
	command, _, _ := readServerTable(string(data))
	return command
}

// approveServer adds gitmem to the list, under key, of servers that start without a question.
func (s jsonFile) approveServer(key string) error {
	if key == "" || s.approvalIndex(key) != "" {
		return nil
	}
	setKey(&s.undo.Replaced, key, "")
	return s.insert([]string{key}, "", "gitmem")
}

// withdrawApproval undoes approveServer.
func (s jsonFile) withdrawApproval(key string) error {
	if i := s.approvalIndex(key); i != "" && s.replaced(key) {
		return s.remove(key, i)
	}
	return nil
}

func (s jsonFile) approvalIndex(key string) string {
	for _, i := range s.Keys(key) {
		if s.Text(key, i) == "gitmem" {
			return i
		}
	}
	return ""
}

// moveMemory points the setting for the client's own memory folder, if it has one, at the lessons.
func (s jsonFile) moveMemory(key, lessons string) error {
	current := s.Text(key)
	if key == "" || current == lessons {
		return nil
	}
	if current != s.undo.Lessons {
		delete(s.undo.Replaced, key) // the user has chosen another folder since: remember that one
	}
	s.undo.Lessons = lessons
	return s.replace(lessons, key)
}

// moveMemoryBack undoes moveMemory, but keeps a folder that the user has chosen since.
func (s jsonFile) moveMemoryBack(key, lessons string) error {
	if dir := s.Text(key); dir != "" && (dir == s.undo.Lessons || dir == lessons) {
		return s.putBack(key)
	}
	return nil
}
