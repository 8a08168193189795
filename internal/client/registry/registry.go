// Package registry lists the agent clients that gitmem supports.
package registry

import (
	"fmt"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/claude"
	"gitmem/internal/client/codex"
	"gitmem/internal/client/gemini"
)

// All returns every client. The first is the default.
func All() []*client.Client {
	return []*client.Client{
		claude.Client(),
		codex.Client(),
		gemini.Client(),
	}
}

// Names returns the name of every client.
func Names() []string {
	var names []string
	for _, c := range All() {
		names = append(names, c.Name)
	}
	return names
}

// Named returns the client of that name, or the default one for "".
func Named(name string) (*client.Client, error) {
	for _, c := range All() {
		if c.Name == name || name == "" {
			return c, nil
		}
	}
	names := Names()
	last := len(names) - 1
	return nil, fmt.Errorf("unknown client %q; it is %s or %s", name, strings.Join(names[:last], ", "), names[last])
}
