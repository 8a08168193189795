package hooks

import (
	"fmt"
	"testing"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// commit returns a command that commits enough lines to be worth a lesson.
func commit(message string) string { return stage + "git commit -q -m '" + message + "'" }

const stage = "seq 9 >> work.txt && git add work.txt && "

func TestRecordReminderComesOncePerCommit(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.start("startup")
	w.sh(commit("By another session"))
	a.doShell("git status")
	a.stop().silent()

	a.doShell(commit("Mine"))
	w.sh("touch " + w.lessonFile("migrations"))
	w.session("other").doWrite(w.lessonFile("theirs"), lessonText("Theirs", "", "Not this session's."))
	a.send("Stop", fields{"stop_hook_active": true}).silent()
	a.stop().blocks("nothing to record").lacks("continue")
	a.send("Stop", fields{"stop_hook_active": true}).silent()
	a.stop().silent()

	a.doShell(commit("Mine again"))
	a.doWrite(w.lessonFile("mine"), lessonText("Retry uploads twice", "", "The proxy drops the first."))
	a.stop().silent()

	a.prompt("go on")
	a.doShell(commit("And again"))
	_, err := w.memory("").Add(t.Context(), lesson.Lesson{Description: "Added by a command"}, memory.AddOptions{})
	w.check(err)
	a.stop().silent()

	a.doShell("git commit -qm 'Nothing staged' || true")
	a.stop().silent()
}

func TestManyEditsWithoutACommit(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	for n := range 4 {
		a.doWrite(fmt.Sprint("f", n), "x")
	}
	a.stop().silent()
	a.doWrite("f5", "x")
	a.stop().blocks("5 edits")
	a.doWrite("f6", "x")
	a.stop().silent()
}

func TestClosedTasks(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", "set guard.record = false\n")
	w.teach("css", lessonText("Grey text", "", "Use color: #333 for it."), "seven", lessonText("Uploads", "", "Found in #7."))
	w.sh("export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z && " + commit("Fixes #99") + " && git branch old && git reset -q --hard HEAD~")
	a := w.session("s")
	a.doShell("git merge -q old")
	a.stop().silent()

	a.doShell(commit("Speed up\n\nCloses #12, fixes #333 and resolves #7"))
	a.doShell(commit("auto-closes #5"))
	a.after("Bash", fields{"command": "gh issue close 41"})
	a.stop().blocks("#12, #333, #41").lacks("#7", "#5", "#99")
	a.stop().silent()

	a.doShell(commit("Closes #50"))
	a.doWrite(w.lessonFile("fifty"), lessonText("Cause of #50", "", "A race."))
	a.stop().silent()

	w.write("gitmem.rules", "set guard.record = false\nset guard.task = false\n")
	a.doShell(commit("Closes #60"))
	a.stop().silent()
}

func TestCloseChecklist(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "indexes", lessonText("Create indexes concurrently", "paths: [\"db/**\"]\n", "Or writes stall."),
		"seeds", lessonText("Seeds are idempotent", "paths: [\"db/**\"]\n", "They run twice."),
		"uploads", lessonText("Retry failed avatar uploads with backoff", "", "The proxy drops some."))
	w.write("gitmem.rules", "set guard.lint = false\n")
	a := w.session("s")
	a.tryEdit("db/x.sql").refuses("Checksums")
	a.doShell(commit("Retry avatar uploads with backoff"))
	for _, prompt := range []string{"don't close session yet", "fix the db.close session leak"} {
		a.prompt(prompt).lacks("checklist")
	}
	a.prompt("ok, Close Session").shows("checklist", "confirmed: indexes, migrations, seeds.", "still hold: uploads",
		"list of AI model families", "Off: lint")

	_, err := w.memory("s").Confirm(t.Context(), "indexes", "")
	w.check(err)
	w.teach("seeds", lessonText("Seeds run once", "", "Now guarded."))
	a.prompt("close session").shows("confirmed: migrations.")
	a.send("SessionEnd", nil)
	w.session("next").start("startup").lacks("ended without checking")

	w.write("gitmem.rules", "close \"Туши свет\"\n")
	w.session("ru").prompt("всё, туши свет").shows("checklist")
	w.write("gitmem.rules", "set guard.close = false\n")
	w.session("off").prompt("close session").silent()
}

func TestDebtOutlivesOtherSessions(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a, b := w.session("a"), w.session("b")
	a.tryEdit("db/x.sql").refuses("Checksums")
	a.send("SessionEnd", nil)
	b.prompt("close session").shows("earlier sessions: migrations")
	b.send("SessionEnd", nil)
	w.session("c").start("startup").tells("ended without checking", "migrations")
	_, err := w.memory("").Confirm(t.Context(), "migrations", "")
	w.check(err)
	w.session("d").start("startup").lacks("ended without checking")
}

func TestCommitsAreFoundWhereTheyAreMade(t *testing.T) {
	w := newWorld(t)
	w.sh("git worktree add -q ../tree -b tree && git init -q ../other && git -C ../other commit -q --allow-empty -m Start")
	for name, command := range map[string]string{
		"-C":    "(cd ../tree && " + stage + "true) && git -C ../tree commit -q -m One",
		"cd":    "cd ../tree && " + commit("Two"),
		"dated": "cd ../tree && " + stage + "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm Three",
	} {
		a := w.session(name)
		a.doShell(command)
		a.stop().blocks(w.sh("git rev-parse tree")[:7])
	}
	a := w.session("elsewhere")
	a.after("Bash", fields{"command": "git -C ../other commit -m Theirs"})
	a.stop().silent()
}

func TestCommitsThatAreOnlyBroughtInAreNotOwed(t *testing.T) {
	w := newWorld(t)
	aMinuteAgo := time.Now().Add(-time.Minute).Format(time.RFC3339)
	w.sh("git switch -qc theirs && export GIT_COMMITTER_DATE=" + aMinuteAgo + " && " + commit("Closes #9") + " && git switch -q main")
	a := w.session("s")
	a.doShell("git merge -q theirs")
	a.stop().silent()
}

func TestAmendingAsksForNoSecondLesson(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	a.doShell(commit("Draft"))
	a.doShell(commit("Better") + " --amend")
	a.stop().blocks("committed " + w.sh("git rev-parse HEAD")[:7] + " and")
	a.doShell(commit("Best") + " --amend")
	a.stop().silent()
	a.doShell(commit("Closes #4") + " --amend")
	a.stop().blocks("#4").lacks("You committed")
}

func TestALessonCountsForTheWorkThatItWasWrittenIn(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	a.prompt("mend the uploads")
	a.doWrite("upload.go", "retry")
	a.doWrite(w.lessonFile("retry"), lessonText("Retry uploads twice", "", "The proxy drops the first."))
	a.stop().silent()
	a.prompt("commit")
	a.doShell(commit("Retry uploads"))
	a.stop().silent()

	a.prompt("note how we deploy")
	a.doWrite(w.lessonFile("deploy"), lessonText("Deploy on weekdays", "", "Nobody is on call otherwise."))
	a.stop().silent()
	a.prompt("add an export")
	a.doWrite("export.go", "export")
	a.doShell(commit("Add an export"))
	a.stop().blocks("You committed")

	a.prompt("add an import")
	a.after("Bash", fields{"command": "gitmem add --global --description Anywhere"})
	a.doShell(commit("Add an import"))
	a.stop().silent()
}

func TestATrivialCommitAsksForNoLesson(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	for _, command := range []string{
		"git commit -q --allow-empty -m Empty",
		"echo hullo > a.txt && git commit -qam 'Change the greeting'",
		"seq 99 > yarn.lock && git add yarn.lock && git commit -qm Refresh",
		commit("Fix lint errors"), commit("Bump the version"), commit("docs: explain the export"),
	} {
		a.doShell(command)
		a.stop().silent()
	}
	a.doShell("echo hi > a.txt && git commit -qam 'Fix the greeting' -m 'It was cut off because the field is short.'")
	explained := w.sh("git rev-parse HEAD")[:7]
	a.doShell(commit("Fix a typo"))
	a.stop().blocks("committed " + explained + " and have")
	a.doShell(commit("Add a lint command"))
	a.stop().blocks("You committed")
}
