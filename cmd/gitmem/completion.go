package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/internal/cli/complete"
	"gitmem/internal/client"
	"gitmem/internal/config"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/templates"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCmd) Run(e *env) error {
	script, err := templates.Completion(c.Shell)
	if err == nil {
		_, err = e.stdout.Raw.Write(script)
	}
	return err
}

type completeCmd struct {
	Words []string `arg:"" optional:"" sep:"none"`
}

func (c *completeCmd) Run(e *env, parsed *kong.Context) error {
	e.stdout.Block(complete.Line(parsed.Model.Node, c.Words, e.candidates).String())
	return nil
}

// candidates commits and creates nothing, and has nowhere to report a fault:
// it runs at a key press.
func (e *env) candidates(kind string, flags map[string]string) (found []complete.Candidate) {
	if kind == "client" {
		for _, c := range client.All() {
			found = append(found, complete.Candidate{Word: c.Name, Help: c.Title})
		}
		return found
	}
	dir := cmp.Or(flags["directory"], ".")
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, "~/") {
		dir = home + dir[1:] // the shell has not expanded it yet
	}
	if flags["global"] == "true" {
		dir, _ = local.Personal.Path()
	}
	m, err := memory.Open(dir, memory.Options{Unattended: true})
	if err != nil {
		return nil
	}
	defer m.Close()
	if kind == "setting" {
		for _, setting := range config.Settings() {
			found = append(found, complete.Candidate{Word: setting.Name, Help: setting.Help})
		}
		return found
	}
	items, _ := m.List(e.ctx, memory.Filter{All: true})
	for _, item := range items {
		found = append(found, complete.Candidate{Word: item.ID, Help: when(!item.Sensitive, item.Description)})
	}
	return found
}
