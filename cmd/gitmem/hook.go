package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"

	"gitmem/hooks"
	"gitmem/internal/cli/term"
	"gitmem/internal/fsutil/proc"
	"gitmem/internal/upkeep/chores"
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
	opts.Background, opts.Exit = background, func() { os.Exit(0) }
	debug.SetMemoryLimit(hookHeap)
	if err := hooks.Run(context.Background(), stdin, stdout, opts); err != nil {
		term.NewWriter(stderr).Printf("gitmem: %v\n", err)
	}
}

// background waits for the job where GITMEM_FOREGROUND is set, as it should be
// in a container that ends with the client.
func background(dir string, args ...string) error {
	args = append([]string{"background"}, args...)
	if os.Getenv("GITMEM_FOREGROUND") == "" {
		return proc.Background(dir, args...)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	job := exec.Command(self, args...)
	job.Dir = dir
	return job.Run()
}

type backgroundCmd struct {
	Job        string `arg:""`
	Transcript string
	Session    string
}

func (c *backgroundCmd) Run(e *env) error {
	if c.Job == "restore" {
		_, err := e.open() // which restores the clients' settings
		return err
	}
	return chores.Run(e.ctx, ".", c.Job, chores.Ended{Session: c.Session, Transcript: c.Transcript})
}
