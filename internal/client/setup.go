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
	SkillsDir  string
	// Personal is set if HooksFile is never for the team, whoever made it.
	Personal bool
	// PowerShell is set if that runs the hooks on Windows.
	PowerShell bool
	// TrustStep says what the user must do before the client runs a project's
	// hooks. gitmem never grants that trust itself.
	TrustStep string

	// Register plans gitmem's entries.
	Register func(*settings.Plan, Registration) error
	// Unregister plans their removal from one of the client's files.
	Unregister func(p *settings.Plan, file, lessons string) error
	// Check looks at the client's own settings for what would stop the entries.
	Check func(*project.Project) Checkup

	// MemoryDir returns where a client with OwnsMemory keeps it, and whether a
	// setting chose that folder.
	MemoryDir func(*project.Project) (dir string, chosen bool)
	// EngineConfig returns the path of claude-memory-engine's settings, and
	// whether its hooks are registered. It is nil where that tool does not run.
	EngineConfig func(*project.Project) (file string, hooked bool)
}

// Files lists the settings files that gitmem may change.
func (s *Setup) Files() []string {
	files := slices.Compact([]string{s.HooksFile, s.SharedFile, s.ServerFile})
	return slices.Compact(slices.DeleteFunc(files, func(name string) bool { return name == "" }))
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

// A Checkup is what a client's settings say about gitmem's entries.
type Checkup struct {
	Server string // the command of the MCP server, if it is registered
	// DisabledBy names a setting that turns all hooks off.
	DisabledBy string
	// Untrusted means that the user's settings show no sign of the trust step.
	Untrusted bool
	// MemoryOffBy names a setting that turns the client's own memory off.
	MemoryOffBy string
}
