//go:build clients && linux

package clienttest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVar = "GITMEM_TEST_ISOLATED"

// Isolated reports whether this process is the copy that Isolate started.
func Isolated() bool { return os.Getenv(isolatedVar) != "" }

// Isolate calls run in a copy of this process that has its own network and
// mount namespaces, and returns that copy's exit code. The scripted model and
// the clients then share a loopback interface and can reach nothing else.
func Isolate(run func() int) (int, error) {
	if Isolated() {
		if err := errors.Join(raiseLoopback(), hideMachineSettings()); err != nil {
			return 1, err
		}
		return run(), nil
	}
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVar+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	} else if err != nil {
		return 1, fmt.Errorf("enter a network namespace (needs root or user namespaces): %w", err)
	}
	return 0, nil
}

// checkOffline is asked before every run, so that no mistake in TestMain can
// put a client on a real network.
func checkOffline() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if !Isolated() || len(interfaces) != 1 || interfaces[0].Flags&net.FlagLoopback == 0 {
		return errors.New("not in a loopback-only network namespace: call Isolate from TestMain")
	}
	return nil
}

func raiseLoopback() error {
	if err := checkOffline(); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	if err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	return nil
}

// hideMachineSettings makes a run depend on its own home and project alone.
// The mounts exist only in this process's namespace.
func hideMachineSettings() error {
	if err := checkOffline(); err != nil {
		return err
	}
	// Codex names the last after the user, who is always root in here.
	for _, dir := range []string{"/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/tmp/codex-daemon-0"} {
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=0700"); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("hide %s: %w", dir, err)
		}
	}
	return nil
}
