// Package proc starts processes that must not touch the user's terminal.
package proc

import (
	"fmt"
	"os"
	"os/exec"
)

// Background runs this program again with args, detached, so that it outlives
// both the caller and the agent client that is waiting for the caller.
func Background(dir string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find the gitmem binary: %w", err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir = dir
	if err := StartDetached(cmd); err != nil {
		return fmt.Errorf("start background work: %w", err)
	}
	return nil
}

// StartDetached starts cmd away from this process's terminal and signals, and
// does not wait for it.
func StartDetached(cmd *exec.Cmd) error {
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// Isolate leaves cmd, which must have a context, without a terminal to prompt
// on, and makes cancelling it end its children too.
func Isolate(cmd *exec.Cmd) {
	detach(cmd)
	cmd.Cancel = func() error { return killTree(cmd.Process) }
}
