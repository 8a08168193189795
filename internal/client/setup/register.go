package setup

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/registry"
	"gitmem/internal/client/settings"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/templates"
	"gitmem/templates/skills"
)

// A registration is what the clients' settings should say.
type registration struct {
	client.Registration
	clients      []string
	spareTracked bool // leave every file in git alone
	starterRules bool // write gitmem.rules if there is none
}

// untrackedPart is what may be done in a checkout without being asked there.
func (r registration) untrackedPart() registration {
	return registration{Registration: client.Registration{Lessons: r.Lessons, Launcher: r.Launcher}, clients: r.clients, spareTracked: true}
}

// standing returns the registration that an earlier init left in p.
func standing(p *project.Project, clients ...string) registration {
	return registration{Registration: client.Registration{Lessons: lessonsDir(p), Launcher: existingLauncher()}, clients: clients}
}

// register plans the registration of every client.
func (p *plan) register(r registration) error {
	p.footprint.Store = filepath.Dir(r.Lessons)
	for _, c := range clientsNamed(r.clients) {
		if err := c.Setup.Register(p.Plan, r.Registration); err != nil {
			return err
		}
		for _, skill := range skills.All() {
			if err := p.Ship(skillFile(c, skill), skill.Text); err != nil {
				return err
			}
		}
		for _, skill := range skills.Replaced() {
			p.Withdraw(skillFile(c, skill), skill.Text)
		}
	}
	if r.starterRules {
		if err := p.Ship(memory.RulesFile, templates.StarterRules); err != nil {
			return err
		}
	}
	if r.spareTracked {
		p.Files = slices.DeleteFunc(p.Files, func(f *settings.File) bool { return p.Tracks(f.Name) })
	}
	for _, name := range p.Changes() {
		if p.Tracks(name) && !isForTeam(name) {
			p.Note("%s is tracked, so git shows gitmem's entries there as a change", name)
		}
	}
	return nil
}

func skillFile(c *client.Client, skill skills.Skill) string {
	return path.Join(c.Setup.SkillsDir, skill.Name, "SKILL.md")
}

// unregister plans the removal of gitmem from every client's files. Entries
// that came with the repository are the team's, and go only if shared is set.
func (p *plan) unregister(lessons string, shared bool) error {
	var done []string
	for _, c := range registry.All() {
		for _, name := range c.Setup.Files() {
			if slices.Contains(done, name) { // clients share some files
				continue
			}
			done = append(done, name)
			f, err := p.Open(name)
			switch {
			case err != nil && p.Undo[name] == nil:
				err = nil // unreadable, and never touched by gitmem
			case err != nil, f.Untouched && !mentionsGitmem(f.Found):
			case f.Untouched && p.Tracks(name) && !shared:
				p.Note("%s is tracked and keeps the team's gitmem entries; `gitmem uninstall --shared` removes them", name)
			default:
				err = c.Setup.Remove(p.Plan, name, lessons)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, c := range registry.All() {
		for _, skill := range append(skills.All(), skills.Replaced()...) {
			p.Withdraw(skillFile(c, skill), skill.Text)
		}
	}
	return nil
}

func mentionsGitmem(data []byte) bool { return bytes.Contains(data, []byte("gitmem")) }
