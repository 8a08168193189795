package hooks

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gitmem/internal/local"
)

func lessonWhen(description string, lines ...string) string {
	return lessonText(description, "when:\n  - "+strings.Join(lines, "\n  - ")+"\n", "")
}

// replace goes through a whole Edit call, and leaves the file with the new text alone.
func (a *agent) replace(file, old, replacement string) result {
	a.write(file, old+"\n")
	a.tryReplace(file, old, replacement).passes()
	a.write(file, replacement+"\n")
	return a.after("Edit", fields{"file_path": a.path(file), "old_string": old, "new_string": replacement})
}

func TestTheInstructionAsksForWhenAndStaysShort(t *testing.T) {
	const limit, longFolder = 900, 110 // characters; the folder is that of a store in a deep home directory
	for _, language := range []string{"en", "ru"} {
		w := newWorld(t)
		w.write("gitmem.rules", fmt.Sprintf("set language = %q\n", language))
		got := w.session("s").start("startup").shows("when:", `adding /\bnow\(\)/`, "step push").context
		if size := utf8.RuneCountInString(got) - len(w.lessons) + longFolder; size >= limit {
			t.Errorf("%s: %d characters:\n%s", language, size, got)
		}
	}
}

func TestTheWriterHearsOfAMissedMistake(t *testing.T) {
	mendClock := func(a *agent) { a.replace("jobs/a.py", "t = utcnow()", "t = clock.read()") }
	for name, c := range map[string]struct {
		work              func(*agent)
		description, line string
		want              string // "" for silence
	}{
		"the right line":       {mendClock, "Never call `utcnow`", `edit "**/*.py" adding "utcnow"`, ""},
		"other files":          {mendClock, "Tests cannot freeze that", `edit "src/**" adding "utcnow"`, "`t = utcnow()` in jobs/a.py"},
		"other words":          {mendClock, "Tests cannot freeze that", `edit "jobs/**" adding "datetime.now"`, "jobs/a.py"},
		"a name in the lesson": {mendClock, "Never call `utcnow`", `edit "src/**" adding "time.time"`, "jobs/a.py"},
		"the fix":              {mendClock, "Never call `utcnow`", `edit "jobs/**" removing "nothing"`, "jobs/a.py"},
		"another subject":      {mendClock, "Colours come from the theme", `edit "*.css" adding /#[0-9a-f]{6}/`, ""},
		"a step":               {mendClock, "Grep for `utcnow` first", `step commit`, ""},
		"a companion":          {mendClock, "Mind `utcnow`", `edit "a.sql" without edit "b.sql"`, ""},
		"mended by a command": {
			func(a *agent) {
				a.write("b.py", "t = utcnow()\n")
				a.sh("git add b.py && git commit -qm Add")
				a.start("startup")
				a.doShell("sed -i.old s/utcnow/clock/ b.py && rm b.py.old")
			},
			"Tests cannot freeze that", `edit "src/**" adding "utcnow"`, "b.py",
		},
		"corrected, and not mended yet": {
			func(a *agent) {
				a.replace("jobs/a.py", "t = 0", "t = utcnow()")
				a.stop()
				a.prompt("No, never use utcnow in this project.")
			},
			"Tests cannot freeze that", `edit "src/**" adding "utcnow"`, "jobs/a.py",
		},
		"a failed command": {
			func(a *agent) { a.fails("cd web && npm i left-pad", "no lock file") },
			"Add left-pad and the like with pnpm", `command "npm ci"`, "`cd web && npm i left-pad`",
		},
		"a failed command that it meets": {
			func(a *agent) { a.fails("cd web && npm ci", "no lock file") }, "Use pnpm, not npm ci", `command "npm ci"`, "",
		},
		"another failed command": {
			func(a *agent) { a.fails("go test ./...", "FAIL") }, "Plan first", `command "terraform apply"`, "",
		},
		"an error": {
			func(a *agent) { a.fails("make migrate", "connection refused on 5432") },
			"Start the database before make migrate", `error /ECONNREFUSED/`, "the error that `make migrate` gave",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newWorld(t).session("s")
			c.work(a)
			got := a.doWrite(a.lessonFile("new"), lessonWhen(c.description, c.line))
			if c.want == "" {
				got.silent()
			} else {
				got.shows("no `when` line fires", c.want)
			}
		})
	}
}

func TestAdviceOnTriggersIsGivenOnceForTheSameLines(t *testing.T) {
	a := newWorld(t).session("s")
	file := a.lessonFile("cents")
	a.doWrite(file, lessonText("Amounts are whole cents", "", "")).shows("has no `when`")
	a.doWrite(file, lessonText("Amounts are whole cents", "", "Floats round.")).silent()
	a.doWrite(file, lessonWhen("Amounts are whole cents", `edit "*.txt" adding "hello"`)).shows("a.txt:1")
}

func TestASessionsAttemptsHoldNoSecretAndNoLesson(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	a := newWorld(t).session("s")
	a.replace("deploy.sh", "TOKEN="+token, "TOKEN=$1")
	a.fails("./deploy.sh", "bad token "+token)
	a.doWrite(a.lessonFile("rent"), lessonText("Mine", "private: true\n", "The landlord called."))
	a.fails("gitmem show rent && false", "The landlord called.")
	state := a.sh("cat " + a.local().Path(local.Sessions) + "/*.json")
	if strings.Contains(state, token) || strings.Contains(state, "landlord") || !strings.Contains(state, "bad token") {
		t.Error(state)
	}
}

func TestACommandLineThatIsTooWide(t *testing.T) {
	w := newWorld(t)
	earlier := w.session("earlier")
	for n := range 24 {
		earlier.after("Bash", fields{"command": fmt.Sprint([]string{"git log -", "ls -", "wc -"}[n%3], n)})
	}
	a := w.session("s")
	a.doWrite(a.lessonFile("wide"), lessonWhen("Mind the history", `command "git"`)).shows("8 of the last 24 commands")
	a.doWrite(a.lessonFile("narrow"), lessonWhen("Never rewrite main", `command "git push --force"`)).silent()
}

func TestAWideLineThatArrivesUncheckedGivesOnlyALine(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir src; for n in $(seq 20); do echo const n$n >src/$n.js; git add src; git commit -qm Work; done")
	w.teach(
		"wide", lessonText("Prefer let", "when: edit \"src/**\" adding \"const\"\n", "The wide body."),
		"narrow", lessonText("Never eval", "when: edit \"src/**\" adding \"eval\"\n", "The narrow body."))
	w.session("first").start("startup")
	if !slices.Contains(w.jobs, local.AnalyzeJob) {
		t.Fatal("the start asked only for", w.jobs)
	}
	w.check(w.memory("").CheckWidths(t.Context()))
	if w.memory("").NeedsWidthCheck() {
		t.Error("the check is due again")
	}
	w.session("s").tryWrite("src/new.js", "const a = 1\n").shows("Prefer let").lacks("The wide body.")
	w.session("s2").tryWrite("src/other.js", "const a = eval(b)\n").shows("Prefer let", "The narrow body.")
}
