package client

import (
	"slices"

	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

// Setup says how gitmem is registered with a client. File names are relative to
// a checkout.
type Setup struct {
	Hooks      settings.Hooks
	HooksFile  string
	ServerFile string // where the MCP server is registered
	SharedFile string // the tracked file that init --shared puts hooks in, if any
	UserFile   string // where init --user puts hooks, relative to the client's home
	SkillsDir  string
	// Shell runs the hook command, except on Windows. Empty means sh.
	Shell string
	// Wrap returns the longer lines that the client may build around a command to
	// hand it a payload. It is nil if the client only writes to standard input.
	Wrap func(command, payload string, powerShell bool) []string
	// Borrowed is set if other clients run these entries too.
	Borrowed bool
	// Personal is set if HooksFile is never for the team, whoever made it.
	Personal bool
	// TrustStep says what the user must do before the client runs a project's
	// hooks. gitmem never grants that trust itself.
	TrustStep string

	// Register plans gitmem's entries.
	Register func(*settings.Plan, Registration) error
	// Unregister plans their removal from one of the client's files. If it is
	// nil, the hooks and the server are all that there is to remove.
	Unregister func(p *settings.Plan, file, lessons string) error
	// Check looks at the client's own settings for what would stop the entries.
	Check func(*project.Project) Checkup

	// MemoryDir returns where a client with OwnsMemory keeps it, and whether a
	// setting chose that folder.
	MemoryDir func(*project.Project) (dir string, chosen bool)
	// MemoryOffBy names what stops that client from loading its memory in a
	// session started in dir, or is "".
	MemoryOffBy func(p *project.Project, dir string) string
	// EngineConfig returns the path of claude-memory-engine's settings, and
	// whether its hooks are registered. It is nil where that tool does not run.
	EngineConfig func(*project.Project) (file string, hooked bool)
}

// Files lists the settings files that gitmem may change.
func (s *Setup) Files() []string {
	files := slices.Compact([]string{s.HooksFile, s.SharedFile, s.ServerFile})
	return slices.Compact(slices.DeleteFunc(files, func(name string) bool { return name == "" }))
}

// Remove plans the removal of gitmem from one of the client's files.
func (s *Setup) Remove(p *settings.Plan, file, lessons string) error {
	if s.Unregister != nil {
		return s.Unregister(p, file, lessons)
	}
	return s.Hooks.RemoveFrom(p, file)
}

// A Registration is what a client's settings should say.
type Registration struct {
	Lessons       string // the folder for the client's own memory
	Launcher      string // the binary that serves MCP
	Shared        bool   // also put hooks in SharedFile
	ReplaceEngine bool   // take out claude-memory-engine's hooks
}

// ServerCommand keeps this machine's paths out of a file that gitmem did not
// make, since the user may commit it.
func (r Registration) ServerCommand(f *settings.File) string {
	if f.Undo.Created {
		return r.Launcher
	}
	return "gitmem"
}

// MCPFile is where several clients look for a project's MCP servers.
const MCPFile = ".mcp.json"

// AddServer registers the MCP server in a file of servers, and reports whether
// the entry is gitmem's own. The hooks work without the server, so a tracked
// file is left alone: the whole team would get the change. byHand says how else
// to add it.
func (r Registration) AddServer(p *settings.Plan, file, byHand string) (own bool, err error) {
	err = p.Edit(file, func(s settings.JSON) error {
		if p.Tracks(file) {
			if !s.HasServer() {
				p.Note("%s is tracked and was left alone; for gitmem's MCP tools %s", file, byHand)
			}
			return nil
		}
		err := s.AddServer(settings.Server{Command: r.ServerCommand(s.File), Args: []string{"mcp"}})
		own = s.OwnsServer()
		return err
	})
	return own, err
}

// A Checkup is what a client's settings say about gitmem's entries.
type Checkup struct {
	Server string // the command of the MCP server, if it is registered
	// DisabledBy names a setting that turns gitmem's hooks off.
	DisabledBy string
	// Untrusted says what the user's settings lack of the trust step.
	Untrusted string
	// TrustUnknown is set if the client's record of trust cannot be read.
	TrustUnknown bool
	// OnlyFromTop is set if a session started in a subfolder loads no hooks.
	OnlyFromTop bool
}
