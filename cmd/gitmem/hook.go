package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"

	"gitmem/hooks"
	"gitmem/internal/fsutil/proc"
	"gitmem/internal/upkeep/chores"
)

// hookCmd is for help, and for a call with flags that fastHook does not know.
type hookCmd struct {
	Client string `placeholder:"NAME" complete:"client" help:"Whose payload it is: ${clients}. The first is the default."`
}

func (c *hookCmd) Run(e *env) error {
	runHook(c.Client, e.stdin, e.stdout.Raw, e.stderr)
	return nil
}

// fastHook recognises a hook call without kong, which would triple its cost.
func fastHook(args []string) (client string, ok bool) {
	if len(args) == 0 || args[0] != "hook" {
		return "", false
	}
	if len(args) == 1 {
		return "", true
	}
	client, ok = strings.CutPrefix(strings.Join(args[1:], "="), "--client=")
	return client, ok && len(args) <= 3 && !strings.Contains(client, "=")
}

// hookHeap is a soft limit. It matters only where a session starts on tens of
// thousands of lessons, and the scan of their files leaves much garbage.
const hookHeap = 52 << 20

// runHook has no error to return: to a client, any exit code but 0 is an order.
func runHook(client string, stdin io.Reader, stdout, stderr io.Writer) {
	debug.SetMemoryLimit(hookHeap)
	if err := hooks.Run(context.Background(), stdin, stdout, hooks.Options{Client: client, Background: background}); err != nil {
		_, _ = io.WriteString(stderr, "gitmem: "+err.Error()+"\n")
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
	return chores.Run(e.ctx, ".", c.Job, chores.Ended{Session: c.Session, Transcript: c.Transcript})
}
