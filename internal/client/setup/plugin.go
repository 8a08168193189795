package setup

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// A client loads gitmem's plugin in every folder, beside whatever init has registered there.
// So that nothing is doubled, the hooks answer each event once, init's skills give way
// to the plugin's, and the plugin's MCP server gives way to init's.

// withPlugin names the clients that load the plugin in p.
func withPlugin(p *project.Project) (names []string) {
	for _, c := range client.All() {
		if c.PluginOn(p) {
			names = append(names, c.Name)
		}
	}
	return names
}

// sharesSkills reports whether a link makes a client's folder of skills another client's too.
func (c checkout) sharesSkills(of *client.Client) bool {
	return slices.ContainsFunc(client.All(), func(other *client.Client) bool {
		dir := other.Setup.SkillsDir
		return other != of && dir != "" && fsutil.SameFile(c.path(dir), c.path(of.Setup.SkillsDir))
	})
}

// PluginActs reports whether the plugin has work in a project that has a store. It has none after Uninstall.
func PluginActs(m *memory.Memory) bool { return IsInstalled(m.Project) || m.Link().Guest }

// clientStart is far longer than a client takes from reading its settings to starting a server.
const clientStart = time.Minute

// PluginServerIsWanted reports whether the plugin's MCP server should offer tools to a session that
// began in dir: the project uses gitmem, and the client is starting no other such server.
func PluginServerIsWanted(dir string) bool {
	m, err := memory.Open(dir, memory.Options{Unattended: true, Hurried: true})
	if errors.Is(err, memory.ErrNotInitialized) { // the session's first hook may be making a store
		p, err := project.Find(dir)
		return err == nil && fsutil.Exists(filepath.Join(p.Root, memory.RulesFile))
	} else if err != nil {
		return !errors.Is(err, project.ErrNotFound) // each call will say what is wrong
	}
	defer m.Close()
	dir, _ = filepath.Abs(dir) // Open has done the same
	return m.Project != nil && PluginActs(m) && !startsOwnServer(m.Project, project.RealPath(dir))
}

// startsOwnServer reports whether the client that has started this process also starts the project's server.
func startsOwnServer(p *project.Project, dir string) bool {
	clients := client.All()
	at := slices.IndexFunc(clients, func(c *client.Client) bool {
		return c.Setup.Server.StartedFrom != nil && os.Getenv(c.ProjectVariable) != ""
	})
	if at < 0 { // another client has loaded the plugin, and init gives each a server
		return IsInstalled(p)
	}
	// This session's own start may have put the entry back, too late for the client to read it.
	rec, err := readRecord(p.CommonDir)
	tooLate := err == nil && time.Since(rec.footprint(checkoutAt(p).name).Restored) < clientStart
	return slices.ContainsFunc(clients[at].Setup.Server.StartedFrom(p, dir), func(file string) bool {
		_, err := exec.LookPath(serverCommand(filepath.Split(file)))
		return err == nil && (!tooLate || filepath.Dir(file) != p.Root)
	})
}
