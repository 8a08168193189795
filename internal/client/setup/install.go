package setup

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/templates"
)

// A registration is what the clients' settings should say.
type registration struct {
	clients  []string
	plugins  []string // the clients that load gitmem's plugin, and have their skills from there
	lessons  string   // the folder for a client's own memory
	launcher string   // the binary that serves MCP

	shared        bool // also put hooks in the file that the team commits
	replaceEngine bool // take out claude-memory-engine's hooks
	starterRules  bool // write gitmem.rules if there is none
	spareTracked  bool // leave every file in git alone
}

// registered returns the registration that an earlier init left in p.
func registered(p *project.Project, clients ...string) registration {
	return registration{clients: clients, plugins: withPlugin(p), lessons: lessonsDir(p), launcher: existingLauncher()}
}

// untrackedPart is what may be done in a checkout without being asked there.
func (r registration) untrackedPart() registration {
	return registration{
		clients: r.clients, plugins: r.plugins, lessons: r.lessons, launcher: r.launcher, spareTracked: true,
	}
}

// serverCommand keeps this machine's paths out of a file that gitmem did not
// make, since the user may commit it.
func (r registration) serverCommand(of *undo) string {
	if of.Created {
		return r.launcher
	}
	return "gitmem"
}

// register plans the entries and skills of every client.
func (p *plan) register(r registration) error {
	p.footprint.Store, p.footprint.Plugins = filepath.Dir(r.lessons), r.plugins
	for _, c := range hostsOf(clientsNamed(r.clients)) {
		if err := p.registerClient(c, r); err != nil {
			return err
		}
		fromPlugin := slices.Contains(r.plugins, c.Name) && !p.sharesSkills(c)
		for _, skill := range templates.Skills() {
			if fromPlugin {
				p.withdraw(skillFile(c, skill), skill.Text)
			} else if err := p.ship(skillFile(c, skill), skill.Text); err != nil {
				return err
			}
		}
		for _, skill := range templates.FormerSkills() {
			p.withdraw(skillFile(c, skill), skill.Text)
		}
	}
	if r.starterRules {
		if err := p.ship(memory.RulesFile, templates.StarterRules); err != nil {
			return err
		}
	}
	if r.spareTracked {
		p.files = slices.DeleteFunc(p.files, func(f *file) bool { return p.tracks(f.name) })
	}
	for _, name := range p.changes() {
		if p.tracks(name) && !isForTeam(name) {
			p.note("%s is tracked, so git shows gitmem's entries there as a change", name)
		}
	}
	return nil
}

func (p *plan) registerClient(c *client.Client, r registration) error {
	setup, entries := &c.Setup, c.Entries()
	ownServer, err := p.registerServer(c, r)
	if err != nil {
		return err
	}
	if entries.Plugin() != "" {
		return p.ship(setup.HooksFile, entries.Plugin())
	}
	replaceEngine := func(s jsonFile) error {
		if !r.replaceEngine || !c.OwnsMemory {
			return nil
		}
		return removeEngineHooks(s)
	}
	err = p.editJSON(setup.HooksFile, entries.Commented, func(s jsonFile) error {
		err := s.moveMemory(setup.MemoryKey, r.lessons)
		if ownServer { // never approve a command that someone else put there
			err = cmp.Or(err, s.approveServer(setup.Server.ApprovalKey))
		}
		return cmp.Or(err, replaceEngine(s), s.addHooks(entries))
	})
	if err != nil || setup.SharedFile == "" {
		return err
	}
	return p.editJSON(setup.SharedFile, entries.Commented, func(s jsonFile) error {
		// Entries that are there already are renewed: a command runs once only if both files spell it alike.
		wanted := r.shared || len(client.FindHooks(s.Doc, client.IsGitmemHook)) > 0
		if err := replaceEngine(s); err != nil || !wanted {
			return err
		}
		return s.addHooks(entries)
	})
}

// registerServer plans the MCP server's entry, and reports whether that is gitmem's own.
func (p *plan) registerServer(c *client.Client, r registration) (own bool, err error) {
	server := c.Setup.Server
	if server.File == "" {
		return false, nil
	}
	if isTOML(server.File) {
		return false, p.edit(server.File, func(f *file) error { return f.addServerTable(r.serverCommand(f.undo)) })
	}
	err = p.editJSON(server.File, c.Setup.Format.Commented, func(s jsonFile) error {
		if server.ByHand != "" && p.tracks(server.File) {
			if s.Raw(serverPath...) == "" {
				p.note("%s is tracked and was left alone; for gitmem's MCP tools %s", server.File, server.ByHand)
			}
			return nil
		}
		err := s.addServer(serverEntry{r.serverCommand(s.undo), server.Args(), server.Trust})
		own = s.replaced(serverPath...)
		return err
	})
	return own, err
}

// unregister plans the removal of gitmem from every client's files. Entries
// that came with the repository are the team's, and go only if shared is set.
func (p *plan) unregister(lessons string, shared bool) error {
	var done []string // clients share some files
	for _, c := range hostsOf(client.All()) {
		for _, name := range c.Files() {
			if slices.Contains(done, name) {
				continue
			}
			done = append(done, name)
			f, err := p.open(name)
			switch {
			case err != nil && p.footprint.Files[name] == nil:
				err = nil // unreadable, and never touched by gitmem
			case err != nil, f.untouched && !mentionsGitmem(f.found):
			case f.untouched && p.tracks(name) && !shared:
				p.note("%s is tracked and keeps the team's gitmem entries, so lessons and rules still reach your agent; "+
					"`gitmem uninstall --shared` removes them", name)
			default:
				err = p.unregisterFile(c, c.Entries(), name, lessons)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, c := range hostsOf(client.All()) {
		for _, skill := range append(templates.Skills(), templates.FormerSkills()...) {
			p.withdraw(skillFile(c, skill), skill.Text)
		}
	}
	return nil
}

// unregisterFile takes out of one of a client's files whatever gitmem may have put in.
func (p *plan) unregisterFile(c *client.Client, entries client.Entries, name, lessons string) error {
	switch {
	case entries.Plugin() != "":
		p.withdraw(name, entries.Plugin())
		return nil
	case isTOML(name):
		return p.edit(name, (*file).removeServerTable)
	}
	return p.editJSON(name, entries.Commented, func(s jsonFile) error {
		return errors.Join(s.removeServer(), s.removeOwnHooks(), putBackEngineHooks(s),
			s.withdrawApproval(c.Setup.Server.ApprovalKey), s.moveMemoryBack(c.Setup.MemoryKey, lessons))
	})
}

// hostsOf returns the clients whose files hold the entries of these, once each.
func hostsOf(clients []*client.Client) (hosts []*client.Client) {
	for _, c := range clients {
		if !slices.Contains(hosts, c.Host()) {
			hosts = append(hosts, c.Host())
		}
	}
	return hosts
}

func skillFile(c *client.Client, skill templates.Skill) string {
	return path.Join(c.Setup.SkillsDir, skill.Name, "SKILL.md")
}

// settingsFiles lists the files of every client that gitmem may change.
func settingsFiles() []string {
	var files []string
	for _, c := range client.All() {
		files = append(files, c.Files()...)
	}
	return files
}

// isForTeam reports whether gitmem writes a file for the user to commit.
func isForTeam(name string) bool {
	return name == memory.RulesFile ||
		slices.ContainsFunc(client.All(), func(c *client.Client) bool { return c.Setup.SharedFile == name })
}

func isTOML(name string) bool { return path.Ext(name) == ".toml" }

func mentionsGitmem(data []byte) bool { return bytes.Contains(data, []byte("gitmem")) }
