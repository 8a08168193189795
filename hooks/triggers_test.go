package hooks

import (
	"strings"
	"testing"
)

func TestPathLessonPausesOnce(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.tryEdit("src/x.go").silent()
	a.tryWrite("db/new/dir/x.sql", "x").refuses("Checksums", "retry")
	a.tryWrite("db/new/dir/x.sql", "changed after reading").silent()
	a.tryEdit("db/second.sql").silent()
	a.start("compact")
	a.before("NotebookEdit", fields{"notebook_path": w.path("db/n.ipynb")}).refuses("Checksums")

	b := w.session("read-first")
	b.read("db/x.sql").passes().shows("Checksums")
	b.tryEdit("db/x.sql").silent()
	w.session("mention").prompt("look at db/schema.sql:12 please").shows("Checksums")
}

func TestParallelCallIsNoRetry(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.endTurn()
	a.tryWrite("db/a.sql", "1").refuses("Checksums")
	a.tryWrite("db/b.sql", "2").refuses("Checksums")
	a.tryWrite("db/a.sql", "3").refuses("Checksums")
	a.endTurn()
	a.tryWrite("db/c.sql", "4").silent()
}

func TestGlobsAsPeopleWriteThem(t *testing.T) {
	w := newWorld(t)
	cases := [][2]string{
		{"paths: b/**/*.go", "b/x.go"}, {"paths: d/", "d/x.go"}, {"globs: *.{ts,tsx}", "web/a.tsx"},
		{`paths: ["app/[id]/*.css"]`, "app/[id]/page.css"}, {"paths: one.c, two.c", "two.c"}, {"paths: why.c # because", "why.c"},
		{"applies_to: c/*.rs", "c/d/x.rs"}, {`paths: ["отчёты/**"]`, "отчёты/январь.txt"},
	}
	for n, c := range cases {
		w.teach(string(rune('a'+n)), lessonText("Lesson for "+c[1], c[0]+"\n", "Body."))
	}
	for _, c := range cases {
		w.session(c[1]).tryEdit(c[1]).refuses("Lesson for " + c[1])
	}
}

func TestWorktreesSubfoldersAndWindowsPaths(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.sh("git worktree add -q .claude/worktrees/inner && git worktree add -q ../outer && mkdir -p db/deep")
	for _, dir := range []string{".claude/worktrees/inner", "../outer"} {
		a := w.session(dir)
		a.base["cwd"] = w.path(dir)
		a.tryEdit(dir + "/db/new/x.sql").refuses("Checksums")
	}
	a := w.session("subfolder")
	a.base["cwd"] = w.path("db/deep")
	a.tryShell("echo x > y.sql").refuses("Checksums")

	t.Setenv("CLAUDE_PROJECT_DIR", w.root)
	a = w.session("wandered")
	a.base["cwd"] = t.TempDir()
	a.tryEdit("db/x.sql").refuses("Checksums")

	t.Chdir(w.root)
	a = w.session("windows")
	a.base["cwd"] = `C:\My App`
	a.before("Edit", fields{"file_path": `D:\Elsewhere\db\x.sql`}).silent()
	a.before("Edit", fields{"file_path": `c:\My App\db\x.sql`}).refuses("Checksums")
}

func TestShellEdits(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", strings.Replace(migrations, "db/**", "db/*.sql", 1))
	w.write("db/schema.sql", "a")
	for _, command := range []string{
		"sed -i s/a/b/ db/schema.sql", "echo x >> db/schema.sql", "echo x | tee db/new.sql", "mv a.txt db/a.sql",
		"cd db && rm schema.sql", "rm -r db", "sed -i s/a/b/ */schema.*", "find db -name '*.sql' -delete",
	} {
		w.session(command).tryShell(command).refuses("Checksums")
	}
	for _, command := range []string{"echo 'rm db/schema.sql'", "ls db", "cp a.txt db/", "mv a.txt db"} {
		w.session(command).tryShell(command).silent()
	}
	w.session("cat").tryShell("cat db/schema.sql").passes().shows("Checksums")
}

func TestEditsHiddenInScriptsAreCaughtAtTheStop(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "old", lessonText("Old work", "paths: [\"old/**\"]\n", "Untouched."))
	w.write("gen.sh", "mkdir -p db && echo x > db/gen.sql")
	w.write("old/dirty.txt", "")
	w.sh("touch -t 202001010000 old/dirty.txt")
	a := w.session("s")
	a.prompt("go")
	a.doShell("sh gen.sh").silent()
	a.stop().blocks("db/gen.sql", "Checksums").lacks("Old work")
	a.send("Stop", fields{"stop_hook_active": true}).silent()
	a.doShell("sh gen.sh")
	a.stop().silent()
}

const someRules = `
rule "append-only" {
  on edit "db/**" except "**/README.md"
  pause lesson "old-way"
}
rule "no force push" {
  on command /git push .*--force(\s|$)/
  deny "Use --force-with-lease."
}
rule "broken" {
  on edti "x"
  deny "x"
}
rule "secrets" {
  on read ".env"
  deny "Ask first."
}
rule "deploys" {
  on prompt "выкатка"
  on error /ECONNRESET/
  show "Check the VPN."
}
`

func TestRules(t *testing.T) {
	w := newWorld(t)
	w.teach("old-way", lessonText("Edit in place", "", "Outdated."), "new-way", lessonText("Add a file", "supersedes: [old-way]\n", "Current."))
	w.write("gitmem.rules", someRules)
	a := w.session("s")
	a.tryEdit("db/README.md").passes().tells("gitmem.rules:11:6", `"edit"`)
	a.tryEdit("db/x.sql").refuses("Current.").lacks("Outdated.", "gitmem.rules:")
	a.tryEdit("db/x.sql").silent()
	for range 2 {
		a.tryShell("cd /tmp && git -C x push origin --force").refuses("Use --force-with-lease.")
	}
	a.tryShell("git push --force-with-lease").silent()
	a.tryShell("cat .env").refuses("Ask first.")
	a.prompt("Выкатка в пятницу").shows("Check the VPN.")
	b := w.session("error")
	b.start("startup").tells("gitmem.rules:11:6")
	b.send("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": "make"}, "error": "read ECONNRESET"}).shows("Check the VPN.")
}

func TestFailedCommandRecallsItsLesson(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "port", lessonText("EADDRINUSE on port 5173 means a stale vite server is listening", "", "Stop it with make down."))
	a := w.session("s")
	failure := func(text string) result {
		return a.send("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": "npm run dev"}, "error": text})
	}
	failure("Exit code 1\nnpm error Missing script: \"dev\"").silent()
	failure("Exit code 1\nError: listen EADDRINUSE: address already in use :::5173\n    at Server.setupListenHandle (node:net:1817:16)").shows("make down")
}

func TestTriggersCanBeTurnedOff(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.write("gitmem.rules", "set paths.enabled = false\nset recall.enabled = false\n")
	w.session("s").tryEdit("db/x.sql").silent()
	w.session("s").prompt(aboutMigrations).silent()
}

func TestAnEditFromOutsideTheProject(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.base["cwd"] = w.path("..")
	a.tryEdit("db/x.sql").refuses("Checksums")
}
