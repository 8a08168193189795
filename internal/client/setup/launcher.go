package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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
	if named, err := exec.LookPath("gitmem"); err == nil && filepath.IsAbs(named) && fsutil.SameFile(named, self) {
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
	if err != nil || fsutil.SameFile(launcher, binary) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(launcher), 0o755); err != nil {
		return err
	}
	next := fmt.Sprintf("%s.new-%d", launcher, os.Getpid())
	defer os.Remove(next)
	if isTemporary(binary) || os.Symlink(binary, next) != nil {
		if isCopy(launcher) && sameContent(launcher, binary) {
			return nil
		}
		program, err := os.ReadFile(binary)
		if err == nil {
			err = fsutil.Replace(next, program, 0o755)
		}
		if err != nil {
			return err
		}
	}
	return replaceProgram(next, launcher)
}

// replaceProgram renames next to a program that may be running, as an MCP server is.
// Windows refuses to replace such a file, but lets it be moved aside.
func replaceProgram(next, program string) error {
	dir, asidePrefix := filepath.Dir(program), filepath.Base(program)+".old-"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), asidePrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // one that still runs goes the next time
		}
	}
	if os.Rename(next, program) == nil {
		return nil
	}
	aside := filepath.Join(dir, asidePrefix+strconv.Itoa(os.Getpid()))
	if err := os.Rename(program, aside); err != nil {
		return err
	}
	if err := fsutil.Rename(next, program); err != nil {
		return errors.Join(err, os.Rename(aside, program))
	}
	return nil
}

// outdatedLauncher returns the launcher if an upgrade has left it at another version, or else "".
// A link may lead to another binary on purpose, unless this one is on the PATH.
func outdatedLauncher() string {
	launcher, launcherErr := client.Launcher()
	self, err := os.Executable()
	if err != nil || launcherErr != nil || fsutil.SameFile(launcher, self) {
		return ""
	}
	onPath, _ := exec.LookPath("gitmem")
	if (isCopy(launcher) || fsutil.Exists(launcher) && fsutil.SameFile(onPath, self)) && !sameContent(launcher, self) {
		return launcher
	}
	return ""
}

func isCopy(launcher string) bool {
	info, err := os.Lstat(launcher)
	return err == nil && info.Mode().IsRegular()
}

func sameContent(a, b string) bool {
	first, firstErr := os.ReadFile(a)
	second, err := os.ReadFile(b)
	return firstErr == nil && err == nil && bytes.Equal(first, second)
}

// isTemporary recognises Go's work folders and its build cache, which may have
// been moved but always names an executable's folder HASH-d.
func isTemporary(binary string) bool {
	dir := filepath.Base(filepath.Dir(binary))
	return strings.Contains(filepath.ToSlash(binary), "/go-build") || len(dir) == 66 && strings.HasSuffix(dir, "-d")
}
