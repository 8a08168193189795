package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// newProject makes an empty repository in a home of its own.
func newProject(t testing.TB) *project.Project {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, home)
	}
	root := filepath.Join(home, "shop")
	if out, err := exec.Command("git", "init", "-q", root).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	p, err := project.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustInit(t testing.TB, p *project.Project, confirm func(string) bool) *memory.Memory {
	t.Helper()
	m, _, err := Init(t.Context(), p, Options{Clients: client.Names(), Confirm: confirm})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func TestInitAsksOnceAndActsOnAYes(t *testing.T) {
	p := newProject(t)
	b := bench{T: t, checkout: checkoutAt(p)}
	b.write(memory.RulesFile, `set store.url = "../notes.git"`)
	b.write(claudeSharedFile, engineSettings)
	var asked []string
	yes := func(question string) bool {
		asked = append(asked, question)
		return true
	}
	mustInit(t, p, yes)
	m := mustInit(t, p, yes)

	if len(asked) != 2 || !strings.Contains(asked[0], "../notes.git") || !strings.Contains(asked[1], "claude-memory-engine") {
		t.Errorf("init asked %q", asked)
	}
	if remote, err := m.Store.Remote(false); err != nil || remote.URL != filepath.Join(p.Root, "..", "notes.git") {
		t.Errorf("the remote is %v (%v)", remote, err)
	}
	b.wantText(claudeSharedFile, "cme_hook", 0)
}

func TestRestoresAtOnceLeaveWhatUninstallCanUndo(t *testing.T) {
	p := newProject(t)
	mustInit(t, p, nil)
	if out, err := exec.Command("git", "-C", p.Root, "clean", "-qffdx").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	var commands sync.WaitGroup
	for range 4 {
		commands.Go(func() {
			m, err := memory.Open(p.Root, memory.Options{})
			if err == nil {
				defer m.Close()
				_, err = Restore(t.Context(), m)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	commands.Wait()
	b := bench{T: t, checkout: checkoutAt(p)}
	b.wantText(claudeLocalFile, "gitmem hook", claudeHooks)
	_, err := Uninstall(t.Context(), p, false)
	b.must(err)
	if left, _ := os.ReadDir(p.Root); len(left) != 1 {
		t.Errorf("uninstall left %v", left)
	}
}

func BenchmarkRestoreWithNothingMissing(b *testing.B) {
	m := mustInit(b, newProject(b), nil)
	for b.Loop() {
		if written, err := Restore(b.Context(), m); err != nil || written != nil {
			b.Fatal(written, err)
		}
	}
}
