package setup

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/registry"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
)

// ParseClients checks the names given to --client.
func ParseClients(names []string) ([]string, error) {
	var clients []string
	for _, name := range names {
		known := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(registry.Names(), known) {
			return nil, fmt.Errorf("unknown client %q: choose from %s", name, strings.Join(registry.Names(), ", "))
		}
		clients = append(clients, known)
	}
	return clients, nil
}

// detectClients names the default client, and each other that is on the PATH or
// has left its folder in the user's home.
func detectClients() []string {
	var names []string
	for i, c := range registry.All() {
		if _, err := exec.LookPath(c.Name); i == 0 || err == nil || fsutil.Exists(c.Home()) {
			names = append(names, c.Name)
		}
	}
	return names
}

// clientsNamed returns the clients in the registry's order. It passes over a
// name that only a newer gitmem knows.
func clientsNamed(names []string) []*client.Client {
	return slices.DeleteFunc(registry.All(), func(c *client.Client) bool { return !slices.Contains(names, c.Name) })
}

func union(a, b []string) []string {
	return slices.DeleteFunc(registry.Names(), func(name string) bool { return !slices.Contains(a, name) && !slices.Contains(b, name) })
}

// settingsFiles lists the files of every client that gitmem may change.
func settingsFiles() []string {
	var files []string
	for _, c := range registry.All() {
		files = append(files, c.Setup.Files()...)
	}
	return files
}

// isForTeam reports whether gitmem writes a file for the user to commit.
func isForTeam(name string) bool {
	return name == memory.RulesFile || slices.ContainsFunc(registry.All(), func(c *client.Client) bool { return c.Setup.SharedFile == name })
}
