package main

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"gitmem/hooks"
	"gitmem/internal/local"
	"gitmem/internal/term"
)

// hookCmd is for help, and for a call with flags that fastHook does not know.
type hookCmd struct {
	Client string `placeholder:"NAME" complete:"client" help:"Whose payload it is: ${clients}. The first is the default."`
	User   bool   `help:"The entry is in your own settings: say nothing where you have not run init."`
}

func (c *hookCmd) Run(e *env) error {
	runHook(hooks.Options{Client: c.Client, UserLevel: c.User}, e.stdin, e.stdout.Raw, e.stderr.Raw)
	return nil
}

// fastHook recognises a hook call without kong, which would triple its cost.
func fastHook(args []string) (opts hooks.Options, ok bool) {
	if len(args) == 0 || args[0] != "hook" {
		return opts, false
	}
	if last := len(args) - 1; args[last] == "--user" {
		opts.UserLevel = true
		args = args[:last]
	}
	if len(args) == 1 {
		return opts, true
	}
	opts.Client, ok = strings.CutPrefix(strings.Join(args[1:], "="), "--client=")
	return opts, ok && len(args) <= 3 && !strings.Contains(opts.Client, "=")
}

// hookHeap is a soft limit. It matters only where a session starts on tens of
// thousands of lessons, and the scan of their files leaves much garbage.
const hookHeap = 52 << 20

// runHook has no error to return: to a client, any exit code but 0 is an order.
func runHook(opts hooks.Options, stdin io.Reader, stdout, stderr io.Writer) {
	opts.Background, opts.Exit = local.Start, func() { os.Exit(0) }
	debug.SetMemoryLimit(hookHeap)
	if err := hooks.Run(context.Background(), stdin, stdout, opts); err != nil {
		term.NewWriter(stderr).Printf("gitmem: %v\n", err)
	}
}
