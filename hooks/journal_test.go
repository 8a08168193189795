package hooks

import (
	"testing"

	"gitmem/internal/session"
)

func TestPathsStartWhereTheCommandBegan(t *testing.T) {
	w := newWorld(t)
	w.write("db/x.sql", "")
	a, input := w.session("s"), fields{"command": "cd db && rm x.sql"}
	a.before("Bash", input)
	a.base["cwd"] = w.path("db")
	a.after("Bash", input)
	w.session("next").start("startup").shows("Edited: db/x.sql")
}

func TestRecapHoldsNoLessonText(t *testing.T) {
	w := newWorld(t)
	a := w.session("s")
	a.doShell("true")
	a.doShell("printf '%s\\n' --- 'description: Salaries' 'sensitive: true' --- > " + w.lessonFile("pay"))
	if commands := session.Read(w.local(), "s").Commands; len(commands) != 1 || commands[0] != "true" {
		t.Errorf("the journal has %q", commands)
	}
}

func TestOnlyHiddenEditsWithNotesAreNamed(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.write("../generate.sh", "mkdir -p db && echo 1 > db/x.sql && echo 1 > other.txt")
	a := w.session("s")
	a.doShell("sh ../generate.sh")
	a.stop().blocks("db/x.sql").lacks("other.txt")
}

func TestAParallelSessionsEditIsNotHidden(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a, b := w.session("a"), w.session("b")
	a.doShell("git status")
	b.read("db/x.sql")
	b.doWrite("db/x.sql", "x")
	a.stop().silent()
}

func TestADeniedEditLeavesNoDebt(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.write("gitmem.rules", "rule \"frozen\" { on edit \"db/**\" deny \"Frozen.\" }\n")
	a := w.session("s")
	a.tryEdit("db/x.sql").refuses("Frozen.")
	a.send("SessionEnd", nil)
	w.session("next").start("startup").lacks("ended without checking")
}
