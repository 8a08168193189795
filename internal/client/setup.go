package client

import (
	"slices"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

// Setup says where a client takes gitmem's entries. File names are relative to a checkout.
type Setup struct {
	HooksFile  string
	SharedFile string // the tracked file that init --shared puts hooks in, if any
	UserFile   string // where init --user puts hooks, relative to the client's home
	SkillsDir  string
	Format     Format // of the first three
	Server     Server

	// Personal is set if HooksFile is never for the team, whoever made it.
	Personal bool
	// Borrowed is set if other clients run these entries too.
	Borrowed bool
	// host is the client whose entries this one runs, if it has none of its own.
	host *Client

	// Shell runs the hook command, except on Windows. It may be a variable, and is sh if empty.
	Shell string
	// Wrap returns the longer lines that the client may build around a command to
	// hand it a payload. It is nil if the client only writes to standard input.
	Wrap func(command, payload string, powerShell bool) []string

	// TrustStep says what the user must do before the client runs a project's
	// hooks. gitmem never grants that trust itself.
	TrustStep string
	check     func(*Client, *project.Project) Checkup

	pluginOn func(*project.Project) bool // see [Client.PluginOn]

	// MemoryKey is the setting, in HooksFile, that moves the memory of a client with OwnsMemory.
	MemoryKey string
	// MemoryDir returns where such a client keeps it, and whether a setting chose that folder.
	MemoryDir func(*project.Project) (dir string, chosen bool)
	// MemoryOffBy names what stops such a client from loading its memory in a
	// session started in dir, or is "".
	MemoryOffBy func(p *project.Project, dir string) string
}

// Server says how a client learns of gitmem's MCP server.
type Server struct {
	File string // JSON or TOML; "" if the client needs no entry
	// ByHand, if set, means that a tracked File is left alone, since the whole team
	// would get the change. It says how else to add the server.
	ByHand string
	// ProjectDir is the client's placeholder for the project, if it may start the server elsewhere.
	ProjectDir string
	// Trust lets the client call the server's tools without asking.
	Trust bool
	// ApprovalKey names the list, in HooksFile, of servers that the client starts without asking.
	ApprovalKey string
	// StartedFrom, if set, lists the files whose entry for the server a session that began in dir will start.
	StartedFrom func(p *project.Project, dir string) []string
}

// Args returns the arguments with which gitmem is the server.
func (s Server) Args() []string {
	if s.ProjectDir != "" {
		return []string{"-C", s.ProjectDir, "mcp"}
	}
	return []string{"mcp"}
}

// mcpFile is where several clients look for a project's MCP servers.
const mcpFile = ".mcp.json"

// Host returns the client whose files hold c's entries. That is usually c.
func (c *Client) Host() *Client {
	if c.Setup.host != nil {
		return c.Setup.host
	}
	return c
}

// Files lists the settings files of a checkout that gitmem may change for a client.
func (c *Client) Files() []string {
	s := &c.Host().Setup
	files := []string{s.HooksFile, s.SharedFile, s.Server.File}
	return slices.Compact(slices.DeleteFunc(files, func(name string) bool { return name == "" }))
}

// PluginOn reports whether the client loads gitmem's plugin in p.
func (c *Client) PluginOn(p *project.Project) bool {
	return c.Setup.pluginOn != nil && c.Setup.pluginOn(p)
}

// A Checkup is what a client's own settings say about gitmem's entries.
type Checkup struct {
	// DisabledBy names a setting that turns gitmem's hooks off.
	DisabledBy string
	// Untrusted says what the user's settings lack of the trust step.
	Untrusted string
	// TrustUnknown is set if the client's record of trust cannot be read.
	TrustUnknown bool
	// OnlyFromTop is set if a session started in a subfolder loads no hooks.
	OnlyFromTop bool
}

// Check looks at the client's own settings for what would stop the entries in p.
func (c *Client) Check(p *project.Project) Checkup {
	if c.Setup.check == nil {
		return Checkup{TrustUnknown: true}
	}
	return c.Setup.check(c, p)
}

// firstSetting returns the JSON of a setting from the first file that has it.
func firstSetting(files []*jsonedit.Doc, path ...string) string {
	for _, file := range files {
		if raw := file.Raw(path...); raw != "" {
			return raw
		}
	}
	return ""
}
