package hooks

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
)

func (w *world) consolidationLock() string { return filepath.Join(w.lessons, ".consolidate-lock") }

// wantLessons checks the folder. An empty text stands for no file.
func (w *world) wantLessons(want map[string]string) {
	w.t.Helper()
	for id, text := range want {
		if got, _ := os.ReadFile(w.lessonFile(id)); string(got) != text {
			w.t.Errorf("%s is %q, want %q", id, got, text)
		}
	}
}

func (w *world) undo() {
	w.t.Helper()
	_, err := w.memory("").Undo(w.t.Context(), memory.UndoQuery{})
	w.check(err)
}

const annsMigrations, annsIndexes = "migrations", "db/indexes"

func TestAConsolidationIsOneChangeAndSparesTeammates(t *testing.T) {
	w := withTeammate(t)
	w.write("gitmem.rules", "set guard.teammates = false\n")
	w.write(w.consolidationLock(), "123")
	parent, dream := w.session("s"), w.session("s")
	dream.base["agent_id"] = "aauto_dream-cdce5958c87e59d9"

	for range 2 {
		dream.tryShell("rm -f "+w.lessonFile(annsIndexes)).refuses("teammates wrote", annsIndexes)
		dream.before("Edit", dream.editInput(w.lessonFile(annsMigrations))).refuses("teammates wrote")
		dream.endTurn()
	}
	dream.doWrite(w.lessonFile("merged"), "My own notes, merged.\n")
	parent.doWrite(w.lessonFile("meanwhile"), "Queue names are lower case.\n")
	dream.doWrite(w.lessonFile("MEMORY"), "- merged\n")
	dream.doShell("rm " + w.lessonFile("mine"))

	w.undo()
	w.wantLessons(map[string]string{"mine": "My own note.\n", "merged": "", "MEMORY": ""})
	if !fsutil.Exists(w.lessonFile("meanwhile")) {
		t.Error("the session's own lesson went with the consolidation")
	}
}

func TestAConsolidationWithoutHooksIsOneChangeAndSparesTeammates(t *testing.T) {
	for name, lock := range map[string]string{"finished": "123", "failed": ""} {
		t.Run(name, func(t *testing.T) {
			w := withTeammate(t)
			theirs := map[string]string{annsMigrations: migrations + "I agree.\n", annsIndexes: "Build them concurrently.\n"}
			before, err := w.memory("").Store.Head()
			w.check(err)
			w.write(w.consolidationLock(), lock)
			w.check(os.Remove(w.lessonFile(annsIndexes)))
			w.teach(annsMigrations, "Migrations may be edited. My own note.\n")
			w.wantLessons(theirs)
			if after, _ := w.memory("").Store.Head(); after.Shared != before.Shared {
				t.Error("the team's history has changed")
			}
			if !fsutil.Exists(w.lessonFile("private/migrations")) {
				t.Error("the rewritten text is lost")
			}

			w.check(os.Remove(w.lessonFile("mine")))
			w.teach("merged", "My own notes, merged.\n")
			w.undo()
			w.wantLessons(theirs)
			w.wantLessons(map[string]string{"mine": "My own note.\n", "merged": "", "private/migrations": ""})
		})
	}
}

func TestChangesLongAfterAConsolidationAreThePersons(t *testing.T) {
	w := withTeammate(t)
	w.write(w.consolidationLock(), "123")
	w.check(os.Chtimes(w.consolidationLock(), time.Time{}, time.Now().Add(-2*time.Hour)))
	w.check(os.Remove(w.lessonFile(annsIndexes)))
	w.teach(annsMigrations, "Migrations may be edited.\n")
	w.wantLessons(map[string]string{annsIndexes: "", annsMigrations: "Migrations may be edited.\n"})
}
