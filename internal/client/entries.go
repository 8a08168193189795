package client

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gitmem/internal/client/jsonedit"
)

// A Format is how a client's file lists hooks:
//
//	{"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}
//
// or, if Flat is set:
//
//	{"version": 1, "hooks": {"EVENT": [{"type": "command", "command": "..."}]}}
type Format struct {
	Flat      bool
	Commented bool // the client allows comments in the file

	label        string // shown in place of the command, where the client can
	milliseconds bool   // the unit of a timeout; otherwise seconds
	timeoutSec   bool   // its key; otherwise "timeout"
	// plugin is the whole file, for a client that runs a module and no commands.
	// In it, {args} stands for the arguments of gitmem.
	plugin *string
}

// A Hook is an event that gitmem is registered for.
type Hook struct {
	Event   string
	Matcher string // of tools' names; "" for all
	If      string // a condition on the call, if any
}

// Entries are the hooks that gitmem adds to one of a client's files.
type Entries struct {
	Format
	Hooks []Hook
	Args  string // of gitmem
}

// Entries returns the hooks for a project's settings, from the client's tables.
func (c *Client) Entries() Entries {
	c = c.Host()
	entries := Entries{Format: c.Setup.Format, Args: "hook"}
	if c != all[0] {
		entries.Args += " --client " + c.Name
	}
	for _, row := range c.events {
		if !row.unwanted {
			entries.Hooks = append(entries.Hooks, Hook{row.name, c.matcher(row.only), row.condition})
		}
	}
	return entries
}

// matcher returns the pattern for the tools that do one of the actions. Without
// anchors it is a list of exact names.
func (c *Client) matcher(actions action) string {
	var names []string
	for _, t := range c.tools {
		if t.does&actions != 0 {
			names = append(names, strings.Fields(t.names)...)
		}
	}
	list := strings.Join(slices.Compact(names), "|")
	if !strings.Contains(list, "*") {
		return list
	}
	return "^(" + strings.ReplaceAll(list, "*", ".*") + ")$"
}

// ForUser returns the entries for the user's own settings, which the client
// loads in every project.
func (e Entries) ForUser() Entries {
	e.Args += " --user"
	return e
}

// Plugin returns the whole file for a client that runs a module, or else "".
func (e Entries) Plugin() string {
	if e.plugin == nil {
		return ""
	}
	return strings.ReplaceAll(*e.plugin, "{args}", e.Args)
}

// A HookGroup is the handlers of an event that share a matcher.
type HookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []any  `json:"hooks"`
}

type handler struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type"`
	Command    string `json:"command"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
	If         string `json:"if,omitempty"`
}

// Item returns the value whose JSON goes in the list of a hook's event.
func (e Entries) Item(hook Hook) any {
	seconds := 20 // by default, some clients wait ten minutes for a hook that hangs
	if strings.EqualFold(hook.Event, "SessionEnd") {
		seconds = 3 // the most that every client allows
	}
	run := handler{Name: e.label, Type: "command", Command: e.Command(), If: hook.If}
	switch {
	case e.timeoutSec:
		run.TimeoutSec = seconds
	case e.milliseconds:
		run.Timeout = seconds * 1000
	default:
		run.Timeout = seconds
	}
	if e.Flat {
		return flatHandler{run, hook.Matcher}
	}
	return HookGroup{hook.Matcher, []any{run}}
}

type flatHandler struct {
	handler
	Matcher string `json:"matcher,omitempty"`
}

// A FoundHook is a handler in a settings file.
type FoundHook struct {
	Hook
	Async   bool // the client does not wait for it, which none of gitmem's should be
	Command string
	Path    []string
}

// FindHooks lists, in order, the handlers in a file of either format whose command matches.
func FindHooks(file *jsonedit.Doc, match func(command string) bool) []FoundHook {
	var found []FoundHook
	for _, event := range file.Keys("hooks") {
		for _, group := range file.Keys("hooks", event) {
			paths := [][]string{{"hooks", event, group}} // in a flat file, the group is the handler
			for _, index := range file.Keys("hooks", event, group, "hooks") {
				paths = append(paths, []string{"hooks", event, group, "hooks", index})
			}
			for _, path := range paths {
				if command := file.Text(append(path, "command")...); match(command) {
					condition := file.Text(append(path, "if")...)
					hook := Hook{event, file.Text("hooks", event, group, "matcher"), condition}
					async := file.Raw(append(path, "async")...) == "true"
					found = append(found, FoundHook{hook, async, command, path})
				}
			}
		}
	}
	return found
}

// HasHooks reports whether a settings file in dir runs gitmem for any event.
func HasHooks(dir, name string) bool {
	return len(FindHooks(jsonedit.Read(dir, name), IsGitmemHook)) > 0
}

// launcherDir, under the user's home, holds a link to the gitmem binary for
// clients whose PATH lacks it. It does not follow XDG_DATA_HOME, because a
// client started from a desktop has neither the shell's PATH nor its variables.
const launcherDir = ".local/share/gitmem/bin"

// Command returns one line that runs the hook in a POSIX shell and in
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
func (e Entries) Command() string {
	args := e.Args
	sh := `PATH="$PATH:$HOME/` + launcherDir + `" eval 'gitmem ` + args + ` 2>/dev/null; exit 0`
	call := `& 'gitmem' ` + args + ` 2>$null`
	// Windows PowerShell pipes ASCII unless it is told otherwise.
	piped := `$global:OutputEncoding = [Text.Encoding]::UTF8; $gitmemPayload | ` + call
	powerShell := `$env:PATH += [IO.Path]::PathSeparator + $global:HOME + '/` + launcherDir + `'; ` +
		`try { if ($gitmemPayload) { ` + piped + ` } else { ` + call + ` } } catch {}; exit 0`
	return `set gitmemPayload -Description \'' <# '; ` + sh + ` #>; ` + powerShell + `; '\'`
}

// IsGitmemHook recognises the command that any version of gitmem has registered, and a plain
// `gitmem hook` that the user wrote, but not a user's longer command that happens to call gitmem.
func IsGitmemHook(command string) bool {
	if strings.Contains(command, launcherDir) && strings.Contains(command, "gitmem hook") {
		return true
	}
	words := strings.Fields(command)
	if len(words) < 2 || words[1] != "hook" || strings.ContainsAny(command, ";&|<>") {
		return false
	}
	program := words[0][strings.LastIndexAny(words[0], `/\`)+1:]
	return strings.TrimSuffix(strings.Trim(program, `"'`), ".exe") == "gitmem"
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
