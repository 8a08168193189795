package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/project"
)

func TestAFileAnswersToEachProjectThatItLiesIn(t *testing.T) {
	w := newWorld(t).denying(`edit "libs/engine/api/**"`, `edit "docs/**"`)
	engine := w.beside("libs/engine").withMemory().denying(`delete "db/**"`, `read ".env"`)
	engine.write("db/1.sql", "x\n")
	long := strings.Repeat("The save file keeps them. ", 40)
	engine.teach("ids", lessonText("Entity ids are never reused", "paths: [core]\n", long))
	w.teach("ids", lessonText("Order ids are sequential", "paths: [orders]\n", "Auditors count them."))
	a := w.session("s")
	a.tryEdit("libs/engine/api/a.h").refuses("libs/engine/api")
	a.tryEdit("libs/engine/docs/a.md").silent()
	a.tryShell("rm db/1.sql").silent()
	a.read("libs/engine/.env").refuses("No read", engine.root)
	w.fill("libs/f%d")
	for _, command := range []string{"rm libs/engine/db/1.sql", "cd libs/engine && rm -r db", "rm -rf libs"} {
		a.tryShell(command).refuses("No delete")
	}

	// Two lessons of one name are each shown, once, and only the project's own is owed a review.
	a.tryEdit("libs/engine/core/ids.c").refuses("never reused", strings.TrimSpace(long))
	a.endTurn()
	a.tryEdit("libs/engine/core/ids.c").silent()
	a.prompt("close session").lacks("Order ids")
	a.tryEdit("orders/a.go").refuses("Auditors")

	// The outer project's rules do not reach into a session of the inner one, but hold for its own files.
	inner := engine.session("inner")
	inner.tryEdit("api/a.h").silent()
	inner.tryEdit("../../docs/a.md").refuses("docs/**")
}

func TestASubmoduleHasItsOwnRules(t *testing.T) {
	w := newWorld(t).denying(`edit "sub/api/**"`)
	w.beside("../library").denying(`edit "gen/**"`).sh("git add -A && git commit -qm Rules")
	w.sh("git -c protocol.file.allow=always submodule -q add ../library sub")
	w.write("../make.sh", "mkdir gen; echo x > gen/a.ts\n")
	for _, cwd := range []string{".", "sub"} {
		a := w.session(cwd)
		a.base["cwd"] = w.path(cwd)
		a.tryEdit("sub/gen/a.ts").refuses("gen/**")
		a.tryEdit("sub/api/a.ts").refuses("sub/api/**")
		a.tryEdit("gen/a.ts").silent()
	}
	a := w.session("s")
	a.prompt("Build it")
	a.doShell("cd sub && sh ../../make.sh")
	a.stop().blocks("sub/gen/a.ts", "gen/**")
}

func TestAWorktreeHasItsOwnRulesAndTheSessions(t *testing.T) {
	w := newWorld(t).denying(`edit "db/**"`, `command "make release"`)
	w.teach("queues", lessonText("Queue names are lower case", "paths: [queues]\n", "The broker folds them."))
	w.sh("git worktree add -q ../feature")
	feature := (&world{t: t, root: w.path("../feature")}).denying(`edit "gen/**"`)
	t.Setenv("CLAUDE_PROJECT_DIR", w.root)
	for _, cwd := range []string{w.root, feature.root} {
		a := w.session(cwd)
		a.base["cwd"] = cwd
		a.tryEdit(feature.path("gen/a.ts")).refuses("gen/**")
		a.tryEdit(feature.path("db/1.sql")).refuses("db/**")
		a.tryShell("make release").refuses("No command")
		if r := a.tryEdit(feature.path("queues/a.go")); strings.Count(r.refusal, "Queue names") != 1 {
			t.Errorf("from %s: %s", cwd, r.raw)
		}
	}
}

func TestTheShellWandersNextDoor(t *testing.T) {
	w := newWorld(t).denying(`edit "db/**"`, `command "make release"`)
	other := w.beside("../other").withMemory().denying(`delete "gen/**"`, `command "git push --force"`)
	other.teach("migrations", migrations)
	w.write("../clean.sh", "rm -r gen\n")
	other.write("gen/a.ts", "x\n")
	other.sh("git add -A && git commit -qm More")
	a := w.session("s")
	a.prompt("Tidy up")
	a.tryShell("cd ../other && rm gen/a.ts").refuses("No delete")
	a.tryShell("git -C ../other push --force").refuses("No command")
	a.tryShell("(cd ../other && git status); git push --force; rm gen/a.ts").silent()

	moved := func() {
		a.base["cwd"] = other.root
		a.tryShell("rm -r gen").refuses("No delete")
		a.tryShell("git push --force").refuses("No command")
		a.tryShell("make release").refuses("make release")
		a.tryShell("rm ../project/db/1.sql").refuses("db/**")
		a.tryEdit("db/1.sql").refuses("db/**")
		a.tryShell("cd ../project && git push --force").silent()
	}
	t.Chdir(w.root) // as Codex and OpenCode tell where the session is
	moved()
	t.Chdir(other.root)
	t.Setenv("CLAUDE_PROJECT_DIR", w.root)
	moved()

	a.prompt(aboutMigrations).shows("Checksums")
	a.tryShell("sh ../clean.sh").silent()
	other.sh("sh ../clean.sh")
	a.stop().blocks(other.path("gen/a.ts"), "No delete")
}

func TestASessionOutsideAnyProjectMeetsTheRulesOfThoseThatItReaches(t *testing.T) {
	w := newWorld(t).denying(`delete "db/**"`, `command "git push --force"`)
	w.write("db/1.sql", "x\n")
	a := w.session("s")
	a.base["cwd"] = filepath.Dir(w.root)
	for _, command := range []string{"rm project/db/1.sql", "cd project && rm -r db", "rm -rf project"} {
		a.tryShell(command).refuses("No delete")
	}
	a.tryShell("git -C project push --force").refuses("No command")
	a.tryShell("cat project/a.txt; git -C plain push --force").silent()
}

func TestAStrangersRepositoryRunsNothingBeforeACall(t *testing.T) {
	w := newWorld(t)
	unpacked := w.beside("../unpacked").denying(`edit "db/**"`)
	unpacked.write("db/1.sql", "x\n")
	unpacked.write("node_modules/a.js", "x\n")
	unpacked.sh("git config core.fsmonitor 'touch ../ran; false'")
	w.session("s").tryShell("cd ../unpacked && git restore . && rm -rf node_modules").refuses("No edit")
	if _, err := os.Stat(w.path("../ran")); err == nil {
		t.Error("its configuration was obeyed")
	}
}

func TestGlobsMindCaseAsTheDiskDoes(t *testing.T) {
	for name, parent := range map[string]string{"temporary": os.TempDir(), "folding": os.Getenv("GITMEM_TEST_FOLDING")} {
		t.Run(name, func(t *testing.T) {
			if parent == "" {
				t.Skip("run this under .ci/with-folding-fs")
			}
			dir, err := os.MkdirTemp(parent, "case")
			first := newBareWorld(t)
			first.check(err)
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			dir = project.RealPath(dir)
			w := first.beside(filepath.Join(dir, "App")).withMemory().denying(`edit "db/**" except "README.md"`, `delete "*.KEY"`)
			w.teach("queues", lessonText("Queue names are lower case", "paths: [Queues/*.go]\n", "The broker folds them."))
			w.fill("many/f%d")
			w.write("many/z/a.key", "x\n")
			_, err = os.Stat(filepath.Join(dir, "app"))
			folds := err == nil
			if !folds {
				first.beside(filepath.Join(dir, "app")) // another project
			}
			a, respelled := w.session("s"), w.session("respelled")
			respelled.base["cwd"] = filepath.Join(dir, "app")
			for what, r := range map[string]result{
				"a rule's glob":      a.tryEdit("DB/1.sql"),
				"a lesson's paths":   a.tryEdit("queues/a.GO"),
				"a folder's files":   a.tryShell("rm -r many"),
				"the project's path": a.tryEdit("../app/db/1.sql"),
				"the session's path": respelled.tryEdit("db/1.sql"),
			} {
				// A session in the other project still meets the rules of this one's files.
				if want := folds || what == "the session's path"; (r.refusal != "") != want {
					t.Errorf("%s: got %q on a disk where case is ignored: %v", what, r.raw, folds)
				}
			}
			if r := a.tryEdit("db/readme.md"); (r.refusal == "") != folds {
				t.Errorf("an exception: got %q", r.raw)
			}
		})
	}
}
