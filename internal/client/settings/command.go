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

// Command returns one line that runs `gitmem ARGS` in a POSIX shell and in
// PowerShell, since one file is read by several clients on several systems.
//
// The two shells read its quotes differently. In sh, \' is a plain quote, so the
// next pair of quotes hides "<#". In PowerShell those two quotes are an empty
// string, so "<#" opens a comment that holds the sh half. sh in turn takes "#>"
// for a comment that holds the PowerShell half.
//
// The payload may come on standard input, or a client may build a longer line
// around the command. So it starts with set, which in PowerShell keeps what is
// piped to it, and ends with eval, which in sh takes a here-document.
//
// It names nothing particular to a machine, so it can be committed and a client's
// approval of it outlasts an upgrade. It succeeds silently even if the binary is
// missing or crashes, since clients read some exit codes as "block".
func Command(args string) string {
	sh := `PATH="$PATH:$HOME/` + launcherDir + `" eval 'gitmem ` + args + ` 2>/dev/null; exit 0`
	call := `& 'gitmem' ` + args + ` 2>$null`
	// Windows PowerShell pipes ASCII unless it is told otherwise.
	piped := `$global:OutputEncoding = [Text.Encoding]::UTF8; $gitmemPayload | ` + call
	powerShell := `$env:PATH += [IO.Path]::PathSeparator + $global:HOME + '/` + launcherDir + `'; ` +
		`try { if ($gitmemPayload) { ` + piped + ` } else { ` + call + ` } } catch {}; exit 0`
	return `set gitmemPayload -Description \'' <# '; ` + sh + ` #>; ` + powerShell + `; '\'`
}

// IsGitmemHook recognises Command, those of earlier versions, and a plain `gitmem hook` that the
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
