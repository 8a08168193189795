package main

import (
	"cmp"

	"gitmem/internal/client"
	"gitmem/internal/mcp"
	"gitmem/internal/memory"
)

type mcpCmd struct{}

func (c *mcpCmd) Run(e *env, root *cli) error {
	dir := "."
	if root.Dir == "" { // -C has been entered already, and outranks the client
		dir = cmp.Or(client.ProjectDir(), dir)
	}
	// A client without hooks has nothing else that would mend the link and settings of a copy.
	if m, err := memory.Open(dir, memory.Options{Unattended: true}); err == nil {
		if m.Link().CopiedFrom != "" {
			e.restoreSetup(m)
		}
		m.Close()
	}
	return mcp.Serve(e.ctx, e.stdin, e.stdout.Raw, mcp.Options{Dir: dir, Personal: e.global, Version: versionText()})
}
