//go:build clients && linux

package clienttest

import (
	"path/filepath"
	"testing"
)

const (
	drainBody   = "Call `drainOutboxQueue` before exit."
	drainReason = "which this edit removes"
	drained     = "drainOutboxQueue()\nexit()\n"
)

func TestALessonWithoutPathsStopsTheEditThatUndoesItsFix(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.write("db/worker.js", drained)
		w.gitmem("add", "--description", "Mail is lost unless workers drain first", drainBody)
		worker := w.path("db/worker.js")
		w.ask(c, otherPrompt, Do(c.Read(worker)), Do(c.Edit(worker, "drainOutboxQueue()", "hurry()"))).
			wantSeen(drainReason, 0, 0, 1)
		w.wantFile("db/worker.js", drained)
	})
}

func TestClaudeLearnsFromItsFixAndALaterSessionIsStopped(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.write("db/worker.js", "exit()\n")
	worker, lesson := w.path("db/worker.js"), filepath.Join(w.gitmem("path"), "lessons", "drain.md")
	w.ask(c, "Fix it.", Do(c.Read(worker)), Do(c.Edit(worker, "exit()\n", drained)),
		Do(c.Write(lesson, "---\ndescription: Mail is lost unless workers drain first\n---\n"+drainBody+"\n")),
		// The origin that gitmem has added must not get in the way of the agent's next change.
		Do(c.Edit(lesson, "before exit", "before any exit")))
	stored := w.gitmem("show", "--raw", "drain")
	w.wantIn("the lesson", stored, "db/worker.js")
	w.wantIn("the lesson", stored, "before any exit")

	talk := w.ask(c, otherPrompt, Do(c.Read(worker)), Do(c.Edit(worker, drained, "exit()\n")))
	talk.wantSeen("it was learned in work on", 0, 1, 1)
	talk.wantSeen(drainReason, 0, 0, 1)
	w.wantFile("db/worker.js", drained)
}
