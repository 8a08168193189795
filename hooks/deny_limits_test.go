package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gitmem/internal/shell"
)

// denying gives the project one rule for each "on" line, whose reason is that line.
func (w *world) denying(lines ...string) *world {
	var text string
	for i, line := range lines {
		text += fmt.Sprintf("rule \"r%d\" {\n  on %s\n  deny %q\n}\n", i, line, "No "+line)
	}
	w.write("gitmem.rules", text)
	return w
}

// fill writes more files than a call's list holds, and returns their names.
func (w *world) fill(format string) string {
	var names []string
	for n := range 400 {
		names = append(names, fmt.Sprintf(format, n))
		w.write(names[n], "x\n")
	}
	return strings.Join(names, " ")
}

func TestADenialHoldsAmongManyFiles(t *testing.T) {
	w := newWorld(t).denying(`delete "**/migrations/**" except "README.md"`, `read "*.pem"`, `create "gen/**/*.ts"`, `delete "lib/**" removing "Licence"`)
	many := w.fill("services/api/f%d.js")
	w.fill("docs/migrations/%d/README.md")
	w.fill("lib/f%d.c")
	w.write("services/db/deep/migrations/1.sql", "x\n")
	w.write("services/api/z.pem", "x\n")
	w.write("services/z/z.ts", "x\n")
	a := w.session("s")
	const protected = " services/db/deep/migrations/1.sql"
	for _, command := range []string{
		"rm -rf services", "rm -rf docs lib services", "rm -rf services/*", "rm -rf *", "rm -rf ..", "mv services old",
		"rm " + many + protected, "for f in " + many + protected + "; do rm $f; done", "F='" + many + protected + "'; rm $F",
		"find . -name '*.sql' -delete", "find . -name deep -exec rm -r {} +", "cd .. && find . -name '*.sql' -delete",
		strings.Repeat("eval ", 20) + "rm -r services",
	} {
		a.tryShell(command).refuses("No delete")
	}
	a.before("mcp__filesystem__move_file", fields{"source": "services", "destination": "old"}).refuses("No delete")
	a.tryShell("cat " + many + " services/api/z.pem").refuses("No read")
	a.tryShell("cat services/api/*").refuses("No read")
	a.before("Grep", fields{"path": "services/api", "glob": "*"}).refuses("No read")
	a.before("Grep", fields{"glob": "**/*.{pem,key}"}).refuses("No read")
	a.tryShell("cp -r services gen").refuses("No create")

	for _, command := range []string{"rm -rf services/api docs lib", "rm " + many, "cp -r lib gen", "cp -r lib/. .", "find . -name '*.js' -delete"} {
		a.tryShell(command).silent()
	}
	a.before("Grep", fields{"path": "services/api", "glob": "*.js"}).silent()
	// The text of the last file counts, and so does the end of a large one.
	w.write("lib/z.c", strings.Repeat("int x;\n", 1<<20)+"// Licence\n")
	a.tryShell("rm -r lib").refuses("Licence")
}

func TestALessonPausesAmongManyFiles(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", lessonText("Never edit an applied migration", "paths: ['*.sql', '!old.sql']\n", "Checksums break."))
	w.fill("services/api/f%d.js")
	w.write("services/db/old.sql", "x\n")
	w.session("first").tryShell("rm -rf services").silent()
	w.write("services/db/z.sql", "x\n")
	w.session("second").tryShell("rm -rf services").refuses("Checksums")
}

func TestAFolderIsNotDeniedForFilesThatTheCallLeaves(t *testing.T) {
	w := newWorld(t).denying(`edit "**/migrations/*.sql"`, `delete "*.db"`)
	for _, name := range []string{"db/migrations/1.sql", "web/node_modules/orm/migrations/1.sql", "data/live.db"} {
		w.write(name, "x\n")
	}
	a := w.session("s")
	a.tryShell("rm -rf web/node_modules").refuses("No edit")
	w.write(".gitignore", "node_modules/\ndata/\n")
	w.sh("git add -A && git commit -qm More")
	w.write("a.txt", "changed\n")
	for _, command := range []string{
		"rm -rf web", "rm -rf web/node_modules/*", "git restore .", "git clean -fd .", "git clean -fdx db web", "gofmt -w .",
		"rm -f *", "rmdir db", "find . -type d -empty -delete",
	} {
		a.tryShell(command).silent()
	}
	a.tryShell("rm -rf data").refuses("No delete")
	a.tryShell("git clean -fdx .").refuses("No delete")
	w.write("db/migrations/1.sql", "changed\n")
	a.tryShell("git restore .").refuses("No edit")
	w.denying(`delete "**/node_modules/orm/**"`)
	a.tryShell("rm -rf web").refuses("No delete")
}

func TestWhatCannotBeFollowedIsRefusedOnlyWhereARuleMightDenyIt(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", `rule "r" { on edit "db/**" pause "Take care." }`)
	tooDeep := strings.Repeat("eval ", 100) + "rm db/1.sql"
	w.session("s").tryShell(tooDeep).silent()
	w.denying(`edit "db/**"`).session("s").tryShell(tooDeep).refuses("Split it")
	w.session("s").tryShell("echo " + strings.Repeat("a", shell.MaxLength) + "; rm db/1.sql").refuses("Split it")
	w.session("s").tryShell("for i in {1..1000000}; do touch tmp/$i; done").silent()
}

func TestACallThatIsNotJudgedInTimeIsRefused(t *testing.T) {
	w := newWorld(t).denying(`command "git push --force"`)
	payload, err := json.Marshal(fields{"hook_event_name": "PreToolUse", "cwd": w.root, "tool_name": "Bash", "tool_input": fields{"command": "ls"}})
	w.check(err)
	late, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	w.check(Run(late, bytes.NewReader(payload), &out, Options{}))
	if !strings.Contains(out.String(), `"deny"`) || !strings.Contains(out.String(), "Split it") {
		t.Errorf("got %q", &out)
	}
}

func TestADenialOutlastsTheBudgetAndARepeat(t *testing.T) {
	w := newWorld(t)
	w.write("gitmem.rules", "set recall.budget = 1\n"+`rule "r" { on command "make release" deny "No." }`)
	payload := fmt.Sprintf(`{"conversation_id":"c","hook_event_name":"preToolUse","cwd":%q,"tool_name":"Shell","tool_input":{"command":"make release"}}`, w.root)
	for _, entries := range []string{"cursor", "claude", "cursor"} {
		a := &agent{world: w, client: entries}
		if r := a.sendRaw("\ufeff\ufeff" + payload); !strings.Contains(r.raw, `"permission":"deny"`) {
			t.Errorf("through the entries for %s: %q", entries, r.raw)
		}
	}
}

func TestTheStopFindsADeniedFileInALargeCommit(t *testing.T) {
	w := newWorld(t).denying(`delete "z/**"`)
	w.write("z/1.sql", "x\n")
	w.write("../work.sh", "git rm -qr z; for n in $(seq 400); do echo $n > f$n; done; git add -A\n")
	w.sh("git add -A && git commit -qm More")
	a := w.session("s")
	a.prompt("Tidy up")
	a.doShell("sh ../work.sh && git commit -qm Tidy")
	a.stop().blocks("z/1.sql", "No delete")
}
