package settings

import "errors"

const serversKey = "mcpServers"

// A Server is the entry for `gitmem mcp` in a JSON file.
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Trust   bool     `json:"trust,omitempty"` // the client calls its tools without asking
}

// AddServer registers the MCP server, unless the user has an entry of their own.
func (s JSON) AddServer(server Server) error {
	if s.Raw(serversKey, "gitmem") != "" && !s.Replaced(serversKey, "gitmem") ||
		s.Text(serversKey, "gitmem", "command") == server.Command {
		return nil
	}
	if s.Raw(serversKey, "gitmem", "command") != "" {
		return s.Set([]string{serversKey, "gitmem", "command"}, server.Command)
	}
	return s.Replace(server, serversKey, "gitmem")
}

// RemoveServer undoes AddServer.
func (s JSON) RemoveServer() error {
	// Where the record is lost, an entry that runs the launcher can only be ours.
	launcher, _ := Launcher()
	if s.Raw(serversKey, "gitmem") != "" && s.Replaced(serversKey, "gitmem") ||
		s.Text(serversKey, "gitmem", "command") == launcher {
		return s.Remove(serversKey, "gitmem")
	}
	return nil
}

// HasServer reports whether the file names a server "gitmem".
func (s JSON) HasServer() bool { return s.Raw(serversKey, "gitmem") != "" }

// OwnsServer reports whether gitmem wrote that entry.
func (s JSON) OwnsServer() bool { return s.Replaced(serversKey, "gitmem") }

// ServerCommand returns the program that the entry runs, or "".
func (s JSON) ServerCommand() string { return s.Text(serversKey, "gitmem", "command") }

// RemoveEntries takes out gitmem's server and hooks.
func RemoveEntries(s JSON) error {
	err := errors.Join(s.RemoveServer(), s.RemoveHooks(IsGitmemHook))
	// Hooks that the user has added to gitmem's file still need the version.
	if err == nil && s.Replaced("version") && s.Raw("version") != "" && (!s.Undo.Created || s.Raw("hooks") == "") {
		return s.PutBack("version")
	}
	return err
}
