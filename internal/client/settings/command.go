package settings

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// launcherDir, under the user's home, holds a link to the gitmem binary for
// clients whose PATH lacks it. It does not follow XDG_DATA_HOME, because a
// client started from a desktop has neither the shell's PATH nor its variables.
const launcherDir = ".local/share/gitmem/bin"

// ShellCommand returns the command with which a POSIX shell runs `gitmem ARGS`.
//
// It names nothing particular to a machine. So it can be committed; it is the
// same in a client's local and shared settings, which makes it run once; and a
// client's approval of it outlasts an upgrade. It succeeds even if the binary is
// missing or crashes, since clients read some exit codes as "block".
func ShellCommand(args string) string {
	return `PATH="$PATH:$HOME/` + launcherDir + `" gitmem ` + args + ` 2>/dev/null || true`
}

// PowerShellCommand is ShellCommand for PowerShell on Windows.
func PowerShellCommand(args string) string {
	return `$env:Path += ';' + $HOME + '/` + launcherDir + `'; try { gitmem ` + args + ` 2>$null } catch {}; exit 0`
}

// IsGitmemHook recognises the commands above and a plain `gitmem hook` that the
// user wrote, but not a user's longer command that happens to call gitmem.
func IsGitmemHook(command string) bool {
	if strings.Contains(command, launcherDir) && strings.Contains(command, "gitmem hook") {
		return true
	}
	words := strings.Fields(command)
	return len(words) >= 2 && isGitmemProgram(words[0]) && words[1] == "hook" && !strings.ContainsAny(command, ";&|<>")
}

func isGitmemProgram(path string) bool {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.TrimSuffix(strings.Trim(name, `"'`), ".exe") == "gitmem"
}

// Launcher returns the path at which hook commands look for the binary when it
// is not on the PATH.
func Launcher() (string, error) {
	home, err := os.UserHomeDir()
	name := "gitmem"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(home, launcherDir, name), err
}
