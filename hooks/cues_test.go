package hooks

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var drain = lessonText("Mail is lost unless workers drain first", "", "In `src/worker.go`, call `drainOutboxQueue` before exit.")

const worker = "func stop() {\n\tdrainOutboxQueue()\n\texit()\n}\n"

func (a *agent) tryReplace(file, old, replacement string) result {
	return a.before("Edit", fields{"file_path": a.path(file), "old_string": old, "new_string": replacement})
}

func TestALineAtTheReadAndAPauseAtTheEditThatUndoes(t *testing.T) {
	w := newWorld(t)
	w.write("src/worker.go", worker)
	w.teach("drain", drain)
	a := w.session("s1")
	a.read("src/other.go").silent()
	a.read("src/worker.go").shows("- drain: ", "it names `src/worker.go`").lacks("before exit")
	a.tryReplace("src/worker.go", "drainOutboxQueue()\n\texit()", "drainOutboxQueue()\n\texit(0)").silent()
	a.tryReplace("src/worker.go", "drainOutboxQueue()\n\texit()", "exit()").refuses("it names `drainOutboxQueue`, which this edit removes", "before exit")
	a.endTurn()
	a.tryReplace("src/worker.go", "drainOutboxQueue()", "").silent()
}

func TestEveryWayToUndoAFixIsPaused(t *testing.T) {
	w := newWorld(t)
	w.write("src/worker.go", worker)
	w.teach("drain", drain)
	const patch = "*** Begin Patch\n*** Update File: src/worker.go\n@@\n-\tdrainOutboxQueue()\n \texit()\n*** End Patch\n"
	for way, undo := range map[string]func(*agent) result{
		"a comment": func(a *agent) result {
			return a.tryReplace("src/worker.go", "drainOutboxQueue()", "// drainOutboxQueue()")
		},
		"a write": func(a *agent) result { return a.tryWrite("src/worker.go", "func stop() { exit() }\n") },
		"sed":     func(a *agent) result { return a.tryShell("cd src && sed -i '/drainOutboxQueue/d' worker.go") },
		"cat":     func(a *agent) result { return a.tryShell("cat > src/worker.go <<'END'\nfunc stop() {}\nEND") },
		"rm":      func(a *agent) result { return a.tryShell("rm src/worker.go") },
		"a patch": func(a *agent) result {
			a.client = "codex"
			return a.before("apply_patch", fields{"command": patch})
		},
		"a sub-agent": func(a *agent) result {
			a.tryReplace("src/worker.go", "drainOutboxQueue()", "").refuses("Mail is lost")
			a.base["agent_id"] = "helper"
			return a.tryReplace("src/worker.go", "drainOutboxQueue()", "")
		},
	} {
		if r := undo(w.session(way)); !strings.Contains(r.refusal, "which this edit removes") {
			t.Errorf("%s: %s", way, r.raw)
		}
	}
	w.session("keeps").tryWrite("src/worker.go", "// Stopping.\n"+worker).passes()
}

func TestAScriptThatUndoesAFixIsCaughtAtTheStop(t *testing.T) {
	w := newWorld(t)
	w.write("src/worker.go", worker)
	w.write("tidy.sh", "echo // >>src/worker.go\n")
	w.write("hurry.sh", "echo 'func stop() {}' >src/worker.go\n")
	w.sh("git add -A && git commit -qm Worker")
	w.teach("drain", drain)
	a := w.session("s1")
	a.read("src/worker.go").shows("Mail is lost")
	a.doShell("sh tidy.sh")
	a.stop().silent()
	a.doShell("sh hurry.sh")
	a.stop().blocks("src/worker.go", "which this edit removes")
	a.doShell("sh tidy.sh")
	a.stop().silent()
}

func TestCuesCanBeSwitchedOff(t *testing.T) {
	w := newWorld(t)
	w.teach("drain", lessonText("Drain first", "no_cues: true\ncommands: [make stop]\n", "Call `drainOutboxQueue`."),
		"lock", lessonText("Lock first", "", "Call `takeSchemaLock`."),
		"hidden", lessonText("Ask Ann", "sensitive: true\n", "Call `payRansomNote`."),
		"old", lessonText("Was true", "status: retired\n", "Call `warmOldCache`."))
	w.session("s1").tryReplace("a.go", "drainOutboxQueue(); payRansomNote(); warmOldCache()", "").silent()
	w.session("s2").tryReplace("a.go", "takeSchemaLock()", "").refuses("Lock first")
	w.write("gitmem.rules", "set cues.enabled = false\n")
	w.session("s3").tryReplace("a.go", "takeSchemaLock()", "").silent()
	w.session("s4").tryShell("make stop").refuses("Drain first")
}

func TestWhatALessonPlainlyForbids(t *testing.T) {
	w := newWorld(t)
	w.teach("light", lessonText("The core stays light", "", "Do not `import pandas` under `shop/`."),
		"front", lessonText("The front page is generated", "", "Never edit `README.md`; run `make front`."))
	a := w.session("s")
	a.tryReplace("shop/score.py", "pass", "import pandas").shows("it warns against `pandas`")
	a.tryEdit("docs/README.md").silent()
	a.tryEdit("README.md").shows("- front: ")
}

func TestCodeInMarkdownIsCode(t *testing.T) {
	w := newWorld(t)
	w.teach("pipe", lessonText("A pipe into `head` hides the exit status", "", ""))
	w.session("prose").tryReplace("skills/logs.md", "Logs", "Logs: head for the first error.").silent()
	w.session("log").tryReplace("CHANGELOG.md", "Logs", "Stop using `head`.").silent()
	w.session("code").tryReplace("skills/logs.md", "Logs", "gh run view $RUN --log | head -50").shows("- pipe: ")
}

func TestAFileWithManyLessonsGivesItsBestFew(t *testing.T) {
	w := newWorld(t)
	var lessons []string
	for n := range 30 {
		lessons = append(lessons, fmt.Sprint("fact", n), lessonText(fmt.Sprint("Fact ", n), "", "See `src/app/server.go`."))
	}
	w.teach(lessons...)
	a := w.session("s1")
	if r := a.read("src/app/server.go"); strings.Count(r.context, "\n- fact") != 2 {
		t.Errorf("want two lessons, got %s", r.raw)
	}
	a.read("src/app/server.go").silent()
}

func TestWordingAloneGivesALine(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "exif", lessonText("Rotate a thumbnail by its EXIF orientation before cropping", "",
		"Phones store portrait photos sideways, so the crop cut off faces."))
	const code = "// Phones store portrait photos sideways.\nimg = rotate(img, exif.orientation)\n"
	w.session("s1").tryReplace("src/a.go", code, "").passes().shows("- exif: ", "it has the words of this edit")
	w.session("s2").tryReplace("src/a.go", "// Store the invoice before the phones ring.\ntotal = sum(lines)\n", "").silent()
}

func TestOriginIsRecorded(t *testing.T) {
	w := newWorld(t)
	a := w.session("s1")
	a.doWrite("src/thumbs.go", "rotate()\n")
	a.doWrite("go.sum", "x\n")
	a.doWrite(w.lessonFile("exif"), lessonText("Apply the EXIF orientation first", "", ""))
	a.doWrite(w.lessonFile("terse"), lessonText("Answer briefly", "type: user\n", ""))
	a.read("src/thumbs.go").silent() // it wrote the lesson itself

	for id, want := range map[string]bool{"exif": true, "terse": false} {
		data, err := os.ReadFile(w.lessonFile(id))
		w.check(err)
		if strings.Contains(string(data), "origin_files: [src/thumbs.go]") != want {
			t.Errorf("%s:\n%s", id, data)
		}
	}

	w.session("s2").read("src/thumbs.go").shows("EXIF", "it was learned in work on `src/thumbs.go`")
}

func TestCommands(t *testing.T) {
	w := newWorld(t)
	w.teach("pnpm", lessonText("This project installs with pnpm", "commands: [npm install]\n", ""),
		"sign", lessonText("Commits must be signed", "", "Never run `git commit --no-gpg-sign`. Check with `npm test`."),
		"seed", lessonText("Seeding takes a minute", "", "Wait for `make seed-db`."))
	a := w.session("s1")
	for _, quiet := range []string{"pnpm install", "npm test", "git commit -m 'no npm install, no --no-gpg-sign'"} {
		a.tryShell(quiet).silent()
	}
	a.tryShell("make seed-db").passes().shows("it is about `make seed-db`")
	a.tryShell("cd web && npm install lodash").refuses("installs with pnpm")
	a.tryShell("git commit -m Fix --no-gpg-sign").refuses("it warns against `git commit --no-gpg-sign`")
	a.endTurn()
	a.tryShell("npm install && git commit --no-gpg-sign").silent()
}

func TestAFailureIsMatchedByItsSignature(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "watches", lessonText("ENOSPC from the watcher means that inotify watches ran out", "", "Raise max_user_watches."))
	passing := strings.Repeat("✓ never edits an applied database migration (3 ms)\n", 200)
	fail := func(session, output string) result {
		return w.session(session).send("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": "npm test"}, "error": output})
	}
	fail("s1", "Exit code 1\n"+passing+"Error: ENOSPC: System limit for number of file watchers reached, watch '/app/src/a.js'\n"+passing).
		shows("inotify").lacks("migrations")
	fail("s2", "Exit code 1\n"+passing+"Tests: 1 failed, 200 passed").silent()
}

func TestAStepBringsTheLessonsAboutIt(t *testing.T) {
	w := newWorld(t)
	w.teach("ask", lessonText("Never push without being asked", "", "It cannot be undone."),
		"slow", lessonText("Never run tests without a timeout", "", ""),
		"own", lessonText("Never push a tag", "when: command \"git tag\"\n", "Mind `drainOutboxQueue`."))
	a := w.session("s1")
	a.tryShell("git status").silent()
	a.tryShell("go test ./...").passes().shows("- slow: ")
	a.tryShell("git -C . push -u origin topic").refuses("- ask: ").lacks("undone", "- own")
	a.tryReplace("a.go", "drainOutboxQueue()", "").silent()

	b := w.session("s2")
	b.prompt("push").shows("- ask: ")
	b.tryShell("git push").silent()
}

func TestANewValueCountsAsAddedForALesson(t *testing.T) {
	w := newWorld(t)
	w.teach("schema", lessonText("Update the plugins too", "when: edit \"*\" adding /SCHEMA = \\d|rev:/\n", ""))
	for i, c := range []struct {
		before, after string
		fires         bool
	}{
		{"SCHEMA = 114", "SCHEMA = 115", true},
		{"rev: v1.2", "rev: v1.3", true},
		{"rev: v1.2 # old", "rev: v1.2 # pinned", false},
		{"let SCHEMA = 114", "const SCHEMA = 114;", false},
	} {
		a := w.session(fmt.Sprint(i))
		input := fields{"file_path": w.path("a.txt"), "old_string": c.before, "new_string": c.after}
		said := a.before("Edit", input).context + a.after("Edit", input).context
		if strings.Contains(said, "- schema: ") != c.fires {
			t.Errorf("%q to %q: %q", c.before, c.after, said)
		}
	}
}
