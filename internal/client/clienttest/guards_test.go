//go:build clients && linux

package clienttest

import (
	"testing"
	"time"

	"gitmem/internal/fsutil"
)

const migrationBody = "Production has run it already, so add a new file."

// guardMigrations ties a lesson to the migrations by a rule, so that reading
// them, which Claude Code must do before an edit, does not show it.
func (w *world) guardMigrations() {
	w.Helper()
	w.gitmem("add", "--id", "append-only", "--description", "Never change an applied migration", migrationBody)
	w.write("gitmem.rules", `rule "append-only" { on edit "db/migrations/**" pause lesson "append-only" }`+"\n")
}

func TestPausedEditChangesNothingAndItsRetryPasses(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.guardMigrations()
		users := w.path(usersSQL)
		edit := Do(c.Edit(users, "old", "new"))
		w.ask(c, otherPrompt, Do(c.Read(users)), edit, Do(c.Shell("cat "+usersSQL+" > after-pause")), edit).
			wantSeen(migrationBody, 0, 0, 1, 1, 1)
		w.wantFile("after-pause", "old\n")
		w.wantFile(usersSQL, "new\n")
	})
}

func TestParallelEditsAreBothPaused(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		w.guardMigrations()
		users, orders := w.path(usersSQL), w.path(ordersSQL)
		talk := w.ask(c, otherPrompt,
			Do(c.Read(users), c.Read(orders)),
			Turn{Think: 2 * time.Second, Calls: []Call{c.Edit(users, "old", "first"), c.Edit(orders, "old", "first")}},
			Turn{Think: 2 * time.Second, Calls: []Call{c.Edit(users, "old", "retried")}})
		w.wantIn("the request after the pause", talk.Requests[2].Text, migrationBody)
		w.wantFile(ordersSQL, "old\n")
		w.wantFile(usersSQL, "retried\n")
	})
}

func TestLessonShownOnReadDoesNotPauseTheEdit(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.gitmem("add", "--description", "Never change an applied migration", "--path", "db/migrations/**", migrationBody)
		users := w.path(usersSQL)
		w.ask(c, otherPrompt, Do(c.Read(users)), Do(c.Edit(users, "old", "new"))).wantSeen(migrationBody, 0, 1, 1)
		w.wantFile(usersSQL, "new\n")
	})
}

func TestDeniedCommandNeverRuns(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		const reason = "Releases are cut by the pipeline."
		w.write("gitmem.rules", `rule "no release" { on command "touch released" deny "`+reason+`" }`+"\n")
		release := Do(c.Shell("touch released"))
		w.ask(c, otherPrompt, release, release, Do(c.Shell("touch allowed"))).wantSeen(reason, 0, 1, 2, 2)
		w.wantFile("allowed", "")
		if fsutil.Exists(w.path("released")) {
			w.Error("the denied command ran")
		}
	})
}

func TestFailedCommandRecallsTheLessonAboutItsError(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		const advice = "Start the tunnel with make tunnel."
		w.write("gitmem.rules", `rule "tunnel" { on error "ECONNREFUSED" show "`+advice+`" }`+"\n")
		w.write("check.sh", "echo 'error: connect ECONNREFUSED' >&2; exit 1\n")
		w.ask(c, otherPrompt, Do(c.Shell("sh check.sh"))).wantSeen(advice, 0, 1)
	})
}

func TestClosePhraseBringsTheChecklist(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.ask(c, "Thanks, close session").wantSeen("Close-session checklist. Work", 1)
	})
}

func TestAHeadlessRunGetsNoReminder(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		s := Session{Client: c, Prompt: otherPrompt, Script: []Turn{
			Do(c.Shell("git commit -q --allow-empty -m 'Fix the footer' -m 'It overlapped because it was fixed.'")), Say("Committed."),
		}}
		if c == (codex{}) {
			s.Flags = []string{"-s", "danger-full-access"} // its sandbox keeps .git read-only
		}
		// A reminder would make a third request, whose answer would replace the script's.
		w.converse(s).wantSeen("have recorded no lesson since", 0, 0)
	})
}
