package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"gitmem/hooks"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/term"
)

// hookCmd is the hook command as kong sees it. It serves help, and a call with flags that fastHook does not
// know.
type hookCmd struct {
	Client string `placeholder:"NAME" complete:"client" help:"Whose payload it is: ${clients}. The first is the default."`
	User   bool   `help:"The entry is in your own settings: say nothing where you have not run init."`
	Plugin bool   `help:"The entry is the plugin's: say nothing in a project that does not use gitmem."`
}

func (c *hookCmd) Run(e *env) error {
	opts := hooks.Options{Client: c.Client, UserLevel: c.User, Plugin: c.Plugin}
	runHook(opts, e.stdin, e.stdout.Raw, e.stderr.Raw)
	return nil
}

// fastHook recognises a hook call without kong, which would triple its cost.
func fastHook(args []string) (opts hooks.Options, ok bool) {
	if len(args) == 0 || args[0] != "hook" {
		return opts, false
	}
	last := len(args) - 1
	opts.UserLevel, opts.Plugin = args[last] == "--user", args[last] == "--plugin"
	if opts.UserLevel || opts.Plugin {
		args = args[:last]
	}
	if len(args) == 1 {
		return opts, true
	}
	opts.Client, ok = strings.CutPrefix(strings.Join(args[1:], "="), "--client=")
	return opts, ok && len(args) <= 3 && !strings.Contains(opts.Client, "=")
}

// startHeap is the soft limit of memory at a session's start, where the scan of tens of thousands of
// lessons leaves much garbage. Other events have none: a large call would keep the collector running.
const startHeap = 52 << 20

// runHook answers one hook call. It returns no error, since a client takes any exit code but 0 as an order.
func runHook(opts hooks.Options, stdin io.Reader, stdout, stderr io.Writer) {
	opts.Background, opts.Exit = local.Start, func() { os.Exit(0) }
	opts.BeforeStart = func() { debug.SetMemoryLimit(startHeap) }
	if err := hooks.Run(context.Background(), stdin, stdout, opts); err != nil {
		term.NewWriter(stderr).Printf("gitmem: %v\n", err)
	}
}

// gitHookCmd is what the store's own git hooks run, when someone uses plain git there.
type gitHookCmd struct {
	Name string   `arg:""`
	Args []string `arg:"" optional:"" passthrough:""`
}

func (c *gitHookCmd) Run(e *env) (err error) {
	var stdin []byte
	if c.Name == "pre-push" {
		stdin, err = e.readInput("-", lesson.MaxSize)
		if err != nil {
			return err
		}
	}
	// The real path, since git is at work in this very store, whatever link the shell came by.
	dir, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	m, err := memory.Open(project.RealPath(dir), e.options())
	if err != nil {
		return err
	}
	defer m.Close()
	return m.GitHook(e.ctx, c.Name, c.Args, string(stdin))
}
