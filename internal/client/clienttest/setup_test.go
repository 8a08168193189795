//go:build clients && linux

package clienttest

import (
	"os"
	"path/filepath"
	"testing"

	"gitmem/internal/fsutil"
)

func (w *world) launcher() string { return filepath.Join(w.home, ".local/share/gitmem/bin/gitmem") }

func TestMissingBinaryBlocksNothing(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		w.guardMigrations()
		w.must(os.Remove(w.launcher()))
		users := w.path(usersSQL)
		w.ask(c, otherPrompt, Do(c.Read(users)), Do(c.Edit(users, "old", "new"))).wantSeen(migrationBody, 0, 0, 0)
		w.wantFile(usersSQL, "new\n")
	})
}

func TestSharedAndLocalHooksFireOnce(t *testing.T) {
	w := newWorld(t, "--shared")
	// A stand-in counts the calls, because gitmem would ignore a repeat.
	w.must(fsutil.Replace(w.launcher(), []byte("#!/bin/sh\n[ $1 = hook ] && grep -o UserPromptSubmit >> calls\n"), 0o755))
	w.ask(claude{}, otherPrompt)
	w.wantFile("calls", "UserPromptSubmit\n")
}

func TestTeammateWithoutInitGetsTheRulesAndAHint(t *testing.T) {
	const reason = "Releases are cut by the pipeline."
	w, c := newWorld(t, "--shared"), claude{}
	w.write("gitmem.rules", `rule "no release" { on command "touch released" deny "`+reason+`" }`+"\n")
	w.run("git", "add", ".")
	w.run("git", "commit", "-qm", "Add gitmem")
	w.run("git", "clone", "-q", ".", "../teammate")
	w.project = filepath.Join(w.home, "teammate")

	talk := w.ask(c, otherPrompt, Do(c.Shell("touch released")))
	talk.wantSeen(reason, 0, 1)
	talk.wantSeen("gitmem init", 1, 1)
}

func TestNothingOfGitmemIsLeftAfterUninstall(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.addWebhookLesson()
		w.gitmem("uninstall")
		talk := w.ask(c, webhookPrompt)
		talk.wantSeen(webhookBody, 0)
		talk.wantSeen("gitmem-recall", 0)
		talk.wantSeen("mcp__gitmem", 0)
	})
}
