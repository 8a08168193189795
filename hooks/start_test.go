package hooks

import (
	"fmt"
	"strings"
	"testing"
)

// teachFacts makes the memory too large to be listed whole.
func (w *world) teachFacts(count int, keys string) {
	var lessons []string
	for n := range count {
		description := fmt.Sprintf("Fact %d is one of many, and has a description of the usual length", n)
		lessons = append(lessons, fmt.Sprint("fact", n), lessonText(description, keys, ""))
	}
	w.teach(lessons...)
}

func TestASmallMemoryIsListedWholeAndThatIsNotShowing(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "a", webhooks,
		"pay", lessonText("Salaries are secret", "sensitive: true\n", ""),
		"old", lessonText("Was true", "status: retired\n", ""))
	a := w.session("s")
	r := a.start("startup").shows("\n- migrations: Never edit", "\n- a: Stripe", w.lessons)
	r.lacks("Checksums", "Salaries", "Was true", "migrations.md")
	a.start("resume").lacks("- migrations")
	a.tryEdit("db/x.sql").refuses("Checksums").lacks(w.lessons)
	a.send("SubagentStart", fields{"agent_id": "1", "agent_type": "Explore"}).shows("- migrations: ", w.lessons)
}

func TestASmallMemoryHasRoomForLongDescriptions(t *testing.T) {
	const rule = "In tests use tempfile.mkdtemp and leave the clean-up to CI, never tmp_path or TemporaryDirectory"
	w := newWorld(t)
	w.teach("temp", lessonText(rule, "", ""))
	w.session("s").start("startup").shows("- temp: " + rule)
}

func TestALargeMemoryListsHowToWork(t *testing.T) {
	w := newWorld(t)
	w.teachFacts(40, "")
	w.teach("brief", lessonText("Answer in three sentences", "type: feedback\n", ""),
		"ask", lessonText("Never guess what the user meant", "", ""),
		"logs", lessonText("Log through `writeAuditLine`", "type: feedback\n", ""))
	text := w.session("s").start("startup").shows("- brief: ", "- ask: ", "- logs: ").lacks("Fact").context
	if strings.Index(text, "- logs: ") < strings.Index(text, "- brief: ") {
		t.Errorf("a lesson that its cues can call up comes first:\n%s", text)
	}

	w.teachFacts(40, "type: feedback\n")
	a := w.session("many")
	_, list, _ := strings.Cut(a.start("startup").context, "show ID`.\n")
	if size := len(list); size < 1200 || size > 2100 {
		t.Errorf("the list has %d characters:\n%s", size, list)
	}
	a.start("resume").lacks("Fact")
}

func TestTheListSkipsWhatTheCoreGives(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "a", webhooks)
	w.write(w.lessonFile("MEMORY"), "- [Applied ones](migrations.md)\n")
	a := w.session("s")
	a.start("startup").shows("- a: ").lacks("- migrations: ")
	a.send("SubagentStart", fields{"agent_id": "1", "agent_type": "general-purpose"}).lacks("- migrations: ")
	a.send("SubagentStart", fields{"agent_id": "2", "agent_type": "Explore"}).shows("- migrations: ")
}

func TestOnlyUnfinishedWorkIsRecapped(t *testing.T) {
	w := newWorld(t)
	w.teachFacts(40, "")
	w.teach("migrations", migrations)
	a := w.session("one")
	a.prompt("please add the orders table")
	a.doWrite("a.txt", "bye\n")
	w.session("cut off").start("startup").shows("orders table")
	a.read("db/new.sql")
	a.doWrite("db/new.sql", "")
	a.doShell("true")
	a.stop()
	w.session("uncommitted").start("startup").shows("orders table", "- migrations: ").lacks("Ran:")
	w.sh("git add -A && git commit -qm Table")
	w.session("committed").start("startup").lacks("orders table", "- migrations: ")
	a.prompt("close session")
	a.send("Stop", fields{"last_assistant_message": "The index is next."})
	w.session("handed over").start("startup").shows("The index is next.")
}

func TestAlwaysComesFirstAndNeverNotAtAll(t *testing.T) {
	w := newWorld(t)
	w.teach("log", lessonText("We renamed the queue in March", "when: never\ntype: feedback\n", ""),
		"brief", lessonText("Answer in three sentences", "when: always\n", ""))
	w.session("small").start("startup").shows("- brief: ").lacks("March")
	w.teachFacts(100, "type: feedback\n")
	w.session("large").start("startup").shows("show ID`.\n- brief: ", "Fact").lacks("March")
}
