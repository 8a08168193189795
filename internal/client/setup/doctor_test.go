//go:build unix

package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
)

// A patient is a project in which every client is set up. A script on the PATH
// stands in for gitmem, and answers doctor's test payload.
type patient struct {
	bench
	home string
}

func newPatient(t *testing.T) patient {
	p := newProject(t)
	m, _, err := Init(t.Context(), p, Options{Clients: client.Names(), User: true})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	w := patient{bench{T: t, checkout: checkoutAt(p)}, os.Getenv("HOME")}
	w.answer(`{"systemMessage":"` + m.Store.Dir() + `"}`)
	t.Setenv("PATH", filepath.Join(w.home, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("SHELL", "sh")
	t.Chdir(p.Root)
	return w
}

func (w patient) answer(reply string) {
	w.must(fsutil.Replace(filepath.Join(w.home, "bin", "gitmem"), []byte("#!/bin/sh\necho '"+reply+"'\n"), 0o755))
}

// want runs doctor. Each wish is an outcome, a check, and a part of the message.
func (w patient) want(fix bool, wishes ...[3]string) (failed int) {
	w.Helper()
	findings := Doctor(w.Context(), w.root, memory.Options{}, fix)
	for _, wish := range wishes {
		if !slices.ContainsFunc(findings, func(f Finding) bool {
			return string(f.Status) == wish[0] && f.Check == wish[1] && strings.Contains(f.Message, wish[2])
		}) {
			w.Errorf("no finding is %q in\n%q", wish, findings)
		}
	}
	return len(slices.DeleteFunc(findings, func(f Finding) bool { return f.Status != Failed }))
}

func TestDoctorFindsAndMendsEachClientsLostHooks(t *testing.T) {
	w := newPatient(t)
	var lost, mended [][3]string
	for _, c := range client.All() {
		w.must(fsutil.Remove(w.path(c.Host().Setup.HooksFile)))
		lost = append(lost, [3]string{"failed", c.Name, "has no gitmem hook"})
		mended = append(mended, [3]string{"fixed", c.Name, "has no gitmem hook"})
	}
	w.want(false, lost...)
	if failed := w.want(true, mended...); failed > 0 {
		t.Errorf("%d findings still fail", failed)
	}
}

func TestDoctorSaysWhatKeepsAClientFromRunningItsHooks(t *testing.T) {
	w := newPatient(t)
	w.write(claudeSharedFile, `{"disableAllHooks": true}`)
	w.write(".github/copilot/settings.json", `{"disableAllHooks": true}`)
	w.write(geminiFile, strings.Replace(w.read(geminiFile), "{", `{"hooksConfig": {"disabled": ["gitmem"]},`, 1))
	w.write(".cursor/mcp.json", `{"mcpServers": {"gitmem": {"command": "/gone/gitmem"}}}`)
	t.Setenv("OPENCODE_PURE", "1")
	const off = "turns all hooks off"
	w.want(false,
		[3]string{"failed", "claude", off}, [3]string{"failed", "copilot", off},
		[3]string{"failed", "gemini", off}, [3]string{"failed", "opencode", off},
		[3]string{"warning", "codex", "no record that you trust the hooks for SessionStart"},
		[3]string{"warning", "cursor", "/gone/gitmem, cannot be run"},
		[3]string{"ok", "vscode", "trust in this folder was not checked"})

	w.answer(`{"systemMessage":"/another/store"}`)
	w.want(false, [3]string{"failed", "vscode", "answered a test payload with"})
}

func TestDoctorRenewsTheUsersOwnEntriesWhenTheTablesHaveChanged(t *testing.T) {
	w := newPatient(t)
	const name = "../settings.json" // Claude Code's folder is the home
	for old, earlier := range map[string]string{`"SubagentStart"`: `"Notification"`, `Shell|Monitor"`: `Shell"`} {
		w.write(name, strings.Replace(w.read(name), old, earlier, 1))
		w.want(true, [3]string{"fixed", "claude", "out of date"})
		w.wantText(name, old, 1)
		w.wantText(name, earlier, 0)
	}
}

func TestDoctorRenewsACopiedLauncher(t *testing.T) {
	w := newPatient(t)
	launcher, err := client.Launcher()
	w.must(err)
	w.must(fsutil.Replace(launcher, []byte("#!/bin/sh\n# an older release\n"), 0o755))
	w.must(fsutil.Replace(launcher+".old-1", nil, 0o755))
	w.want(true, [3]string{"fixed", "claude", launcher})
	if self, _ := os.Executable(); !sameContent(launcher, self) || fsutil.Exists(launcher+".old-1") {
		t.Error("an older release is left")
	}
}

func TestDoctorTellsCursorsServerWhereTheProjectIs(t *testing.T) {
	w := newPatient(t)
	const name = ".cursor/mcp.json"
	w.write(name, `{"mcpServers": {"gitmem": {"command": "gitmem", "args": ["mcp"], "env": {"MINE": "1"}}}}`)
	w.want(true, [3]string{"fixed", "cursor", name})
	w.wantText(name, "${workspaceFolder}", 1)
	w.wantText(name, "MINE", 1)
}
