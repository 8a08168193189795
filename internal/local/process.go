package local

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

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

// Alive reports whether a process with this id is running.
func Alive(pid int) bool {
	p, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = p.Release() }()
	if runtime.GOOS == "windows" {
		return true // there, finding it is the test
	}
	err = p.Signal(syscall.Signal(0))
	return err == nil || errors.Is(err, os.ErrPermission)
}

// InParts shares a loop among this machine's processors. It calls work for parts
// of the range from 0 to n, and waits for them all.
func InParts(n int, work func(from, to int)) {
	const shortLoop = 200 // is over before a goroutine has started
	size := n/min(runtime.GOMAXPROCS(0), n/shortLoop+1) + 1
	var parts sync.WaitGroup
	defer parts.Wait()
	for from := size; from < n; from += size {
		parts.Go(func() { work(from, min(from+size, n)) })
	}
	work(0, min(size, n))
}
