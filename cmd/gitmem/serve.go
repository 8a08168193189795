package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/mcp"
	"gitmem/internal/memory"
	"gitmem/internal/term"
	"gitmem/internal/web"
)

type mcpCmd struct {
	// The plugin sets the variable, so that its entry has the same command as any other, and a client can tell.
	Plugin bool `env:"GITMEM_PLUGIN" help:"Offer no tools if the project lacks gitmem or has its own server."`
}

func (c *mcpCmd) Run(e *env, root *cli) error {
	dir := "."
	if root.Dir == "" { // -C has been entered already, and outranks the client
		dir = cmp.Or(client.ProjectDir(), dir)
	}
	if c.Plugin && !setup.PluginServerIsWanted(dir) {
		return mcp.ServeNothing(e.ctx, e.stdin, e.stdout.Raw, versionText())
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

type uiCmd struct {
	Port   uint16 `placeholder:"N" help:"Listen on this port of 127.0.0.1; by default any free one."`
	NoOpen bool   `help:"Only print the address; do not open a browser."`
}

func (c *uiCmd) Run(e *env) error {
	if _, err := e.openToRead(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(e.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	server, err := web.Listen(web.Options{Dir: ".", Personal: e.global, Port: int(c.Port)})
	if err != nil {
		return fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	e.printf("%s\n", server.URL())
	e.stderr.Styled(term.Dim,
		"Whoever has this address on this machine can read and change the memory. Press Ctrl-C to stop.\n")
	if e.interactive && !c.NoOpen {
		if err := server.OpenBrowser(); err != nil {
			e.warn(err)
		}
	}
	return server.Serve(ctx)
}
