package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
)

// runningBinary prefers the name on the PATH, which a package manager keeps
// across upgrades, to the versioned file behind it.
func runningBinary() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the gitmem binary: %w", err)
	}
	if named, err := exec.LookPath("gitmem"); err == nil && filepath.IsAbs(named) && sameFile(named, self) {
		return named, nil
	}
	return self, nil
}

// linkRunningBinary installs the launcher and returns the command by which a
// client can start gitmem: the bare name if that failed.
func linkRunningBinary() (string, error) {
	binary, err := runningBinary()
	if err == nil {
		err = installLauncher(binary)
	}
	return existingLauncher(), err
}

func existingLauncher() string {
	if launcher, err := client.Launcher(); err == nil && fsutil.Exists(launcher) {
		return launcher
	}
	return "gitmem"
}

// installLauncher makes the launcher run binary. What `go run` built is about
// to be deleted, so it is copied, as it is where links cannot be made.
func installLauncher(binary string) error {
	launcher, err := client.Launcher()
	if err != nil || sameFile(launcher, binary) {
		return err
	}
	if !isTemporary(binary) {
		err := errors.Join(os.MkdirAll(filepath.Dir(launcher), 0o755), fsutil.Remove(launcher))
		if err == nil && os.Symlink(binary, launcher) == nil {
			return nil
		}
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	if installed, _ := os.ReadFile(launcher); bytes.Equal(installed, program) {
		return nil
	}
	return fsutil.Replace(launcher, program, 0o755)
}

// isTemporary recognises Go's work folders and its build cache, which may have
// been moved but always names an executable's folder HASH-d.
func isTemporary(binary string) bool {
	dir := filepath.Base(filepath.Dir(binary))
	return strings.Contains(filepath.ToSlash(binary), "/go-build") || len(dir) == 66 && strings.HasSuffix(dir, "-d")
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
