// Package registry lists the agent clients that gitmem supports.
package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/claude"
	"gitmem/internal/client/codex"
	"gitmem/internal/client/copilot"
	"gitmem/internal/client/cursor"
	"gitmem/internal/client/gemini"
	"gitmem/internal/client/opencode"
	"gitmem/internal/client/vscode"
	"gitmem/internal/fsutil"
)

// All returns every client. The first is the default.
func All() []*client.Client {
	return []*client.Client{
		claude.Client(),
		codex.Client(),
		gemini.Client(),
		copilot.Client(),
		opencode.Client(),
		cursor.Client(),
		vscode.Client(),
	}
}

// Names returns the name of every client.
func Names() []string {
	var names []string
	for _, c := range All() {
		names = append(names, c.Name)
	}
	return names
}

// Named returns the client of that name, or the default one for "".
func Named(name string) (*client.Client, error) {
	for _, c := range All() {
		if c.Name == name || name == "" {
			return c, nil
		}
	}
	names := Names()
	last := len(names) - 1
	return nil, fmt.Errorf("unknown client %q; it is %s or %s", name, strings.Join(names[:last], ", "), names[last])
}

// Sender returns the client that sent a payload through the entries of another,
// or else the one that the entries were written for.
func Sender(entries *client.Client, payload []byte) *client.Client {
	if !entries.Setup.Borrowed {
		return entries
	}
	// VS Code must be asked before Copilot CLI, whose signs its payloads can have too.
	for _, c := range slices.Backward(All()) {
		if c.Sent != nil && c.Sent(payload) {
			return c
		}
	}
	return entries
}

// Running names the client whose agent started this process, and its session
// if the client tells that. Both are "" in a person's own shell.
func Running() (name, session string) {
	for _, c := range All() {
		if os.Getenv(c.ShellVariable) != "" {
			return c.Name, os.Getenv(c.SessionVariable)
		}
	}
	return "", ""
}

// ProjectDir returns the folder in which the client that started this process
// began its session, or "".
func ProjectDir() string {
	for _, c := range All() {
		if dir := os.Getenv(c.ProjectVariable); dir != "" {
			return dir
		}
	}
	return ""
}

// TranscriptFolders returns the folders and databases of transcripts that exist
// on this machine.
func TranscriptFolders() []string {
	var folders []string
	for _, c := range All() {
		if database := c.Transcripts.Database; database != nil && filepath.IsAbs(database()) && fsutil.Exists(database()) {
			folders = append(folders, database())
		}
		for _, name := range c.Transcripts.Folders {
			if dir := filepath.Join(c.Home(), name); filepath.IsAbs(dir) && fsutil.Exists(dir) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}
