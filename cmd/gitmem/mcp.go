package main

import (
	"cmp"

	"gitmem/internal/client/registry"
	"gitmem/internal/mcp"
)

type mcpCmd struct{}

func (c *mcpCmd) Run(e *env, root *cli) error {
	dir := "."
	if root.Dir == "" { // -C has been entered already, and outranks the client
		dir = cmp.Or(registry.ProjectDir(), dir)
	}
	return mcp.Serve(e.ctx, e.stdin, e.stdout.Raw, mcp.Options{Dir: dir, Personal: e.global, Version: versionText()})
}
