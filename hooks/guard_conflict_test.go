package hooks

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func TestStaleWriteIsRefusedWithTheDifference(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a, b, file := w.session("a"), w.session("b"), w.lessonFile("migrations")
	a.read(file)
	b.read(file)
	a.doWrite(file, migrations+"From A.\n")
	a.doWrite(file, migrations+"From A, twice.\n")
	for range 2 {
		b.tryWrite(file, migrations+"From B.\n").refuses("Re-read and retry", "+From A, twice.")
	}
	b.tryEdit(file).refuses("Re-read and retry")
	b.read(file)
	b.doWrite(file, migrations+"From both.\n")

	w.session("never read").tryWrite(file, "Other.").refuses("have not read", "From both.")
	w.check(os.Remove(file))
	b.tryWrite(file, migrations).refuses("deleted")
	b.tryWrite(file, migrations).passes()
}

func TestOwnChangesNeverCount(t *testing.T) {
	w := newWorld(t)
	a, file := w.session("a"), w.lessonFile("mine")
	_, err := w.memory("a").Add(t.Context(), lesson.Lesson{ID: "mine", Description: "Added by a command"}, memory.AddOptions{})
	w.check(err)
	a.doWrite(file, migrations)
	_, err = w.memory("a").Retire(t.Context(), "mine", time.Time{}, "")
	w.check(err)
	a.doWrite(file, migrations+"Again.\n")
	a.doShell("echo More. >> " + file)
	a.doWrite(file, migrations)

	// A change of its own does not excuse one that it has not seen.
	w.teach("mine", migrations+"By a person.\n")
	_, err = w.memory("a").Retire(t.Context(), "mine", time.Time{}, "")
	w.check(err)
	a.tryWrite(file, migrations).refuses("By a person.")
}

func TestOnlyOneOfSimultaneousWritersGoesAhead(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	file := w.lessonFile("migrations")
	results := make([]result, 8)
	var wg sync.WaitGroup
	for n := range results {
		a := w.session(string(rune('a' + n)))
		a.read(file)
		wg.Go(func() { results[n] = a.tryWrite(file, "x") })
	}
	wg.Wait()
	passed := ""
	for n, r := range results {
		if r.refusal == "" {
			passed += string(rune('a' + n))
		} else if !strings.Contains(r.refusal, "Re-read and retry") {
			t.Error(r.refusal)
		}
	}
	if len(passed) != 1 {
		t.Fatalf("sessions %q went ahead", passed)
	}
	// The winner's call came to nothing, which frees the lesson.
	w.session(passed).endTurn()
	late := w.session("late")
	late.read(file)
	late.tryWrite(file, "y").passes()
}

func TestConflictGuardCanBeTurnedOff(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.write("gitmem.rules", "set guard.conflict = false\n")
	w.session("s").tryWrite(w.lessonFile("migrations"), "x").silent()
}

func TestAnotherSessionsChangeIsNotTakenForOwn(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a, b, file := w.session("a"), w.session("b"), w.lessonFile("migrations")
	a.start("startup")
	a.read(file)
	b.read(file)
	b.doWrite(file, migrations+"From B.\n")
	b.doWrite(w.lessonFile("bare"), "No description.\n")
	_, err := w.memory("a").Add(t.Context(), lesson.Lesson{ID: "mine", Description: "Through the server"}, memory.AddOptions{})
	w.check(err)
	a.after("mcp__gitmem__remember", fields{}).shows("migrations has been corrected").lacks("bare")
	a.tryWrite(file, migrations).refuses("+From B.")
	a.prompt("close session").shows("so far: mine.")
}

func TestNoDifferenceOfASensitiveLessonIsShown(t *testing.T) {
	w := newWorld(t)
	for name, keys := range map[string]string{"sound": "sensitive: true\n", "broken": "sensitive: true\ntopic: \"unclosed\n"} {
		w.write(w.lessonFile(name), lessonText("Salaries", keys, "Figures."))
		w.session("s").tryWrite(w.lessonFile(name), "Other.").refuses("have not read").lacks("Figures", "difference")
	}
}
