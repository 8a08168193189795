package hooks

import (
	"strings"
	"testing"
)

const changeRules = `
rule "append-only" { on modify "db" on delete "db" deny "Add a migration." }
rule "named" { on create "db" show "Number it." }
rule "logs" { on edit "src" adding /console\.log/ deny "Use the logger." }
rule "checks" { on edit "src" removing "checkAccess" deny "Keep the check." }
rule "merges" { on tool "merge_pull_request" deny "People merge." }
rule "secrets" { on read ".env" deny "Secret." }
`

func newChangeWorld(t *testing.T) *world {
	w := newWorld(t)
	w.write("gitmem.rules", changeRules)
	w.write("db/1.sql", "a\n")
	w.write(".env", "A=1\n")
	w.write("src/a.js", "checkAccess()\nconsole.log(1)\nconsole.warn(2)\n")
	w.sh("git add -A && git commit -qm Files")
	return w
}

func TestKindAndTextOfShellEdits(t *testing.T) {
	a := newChangeWorld(t).session("s")
	for command, want := range map[string]string{
		"echo a >> db/1.sql":                           "Add a migration.",
		"mv db/1.sql db/2.sql":                         "Add a migration.",
		"rm -r db":                                     "Add a migration.",
		"for f in db/*.sql; do echo >> $f; done":       "Add a migration.",
		"rm db/" + strings.Repeat("{1,}", 14) + ".sql": "Add a migration.",
		"echo 'console.log(2)' >> src/a.js":            "Use the logger.",
		"sed -i s/console.warn/console.log/ src/a.js":  "Use the logger.",
		"cat > src/b.js <<EOF\nconsole.log(3)\nEOF":    "Use the logger.",
		"cat > src/a.js <<EOF\nconsole.log(1)\nEOF":    "Keep the check.",
		"rm src/a.js":                                  "Keep the check.",
		"cat .e*":                                      "Secret.",

		"echo a > db/2.sql && sed -i s/a/b/ db/2.sql":              "",
		`echo a > "db/$NEXT.sql"; cp /tmp/*.sql db/`:               "",
		"cat > src/a.js <<EOF\nconsole.log(1)\ncheckAccess()\nEOF": "",
		"grep -n A *": "",
		"touch '" + strings.Repeat("{a,b,c,d}", 14) + "*'": "",
	} {
		got := a.tryShell(command).refusal
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\nrefusal %q, want %q", command, got, want)
		}
	}
}

func TestTextOfToolEdits(t *testing.T) {
	a := newChangeWorld(t).session("s")
	edit := func(old, replacement string) result {
		return a.before("Edit", fields{"file_path": a.path("src/a.js"), "old_string": old, "new_string": replacement})
	}
	for name, c := range map[string]struct {
		got  result
		want string
	}{
		"part of a line":   {edit("warn", "log"), "Use the logger."},
		"another argument": {edit("console.log(1)", "console.log(3)"), ""},
		"whole file, kept": {a.tryWrite("src/a.js", "console.log(1)\ncheckAccess()\n"), ""},
		"whole file, lost": {a.tryWrite("src/a.js", "console.log(1)\n"), "Keep the check."},
		"a tool by name":   {a.before("mcp__github__merge_pull_request", fields{"number": 1}), "People merge."},
	} {
		if !strings.Contains(c.got.refusal, c.want) || c.want == "" && c.got.refusal != "" {
			t.Errorf("%s: refusal %q, want %q", name, c.got.refusal, c.want)
		}
	}
}

func TestANewFileIsStillNewAfterTheCall(t *testing.T) {
	w := newChangeWorld(t)
	w.write("gitmem.rules", strings.ReplaceAll(changeRules, "deny", "pause"))
	a := w.session("s")
	if r := a.tryWrite("db/2.sql", "b"); !strings.Contains(r.context, "Number it.") || r.refusal != "" {
		t.Errorf("before the write: %s", r.raw)
	}
	a.doWrite("db/2.sql", "b").silent()
	if r := a.tryEdit("db/2.sql"); !strings.Contains(r.refusal, "Add a migration.") {
		t.Errorf("at the next edit: %s", r.raw)
	}
}

func TestKindsOfHiddenEdits(t *testing.T) {
	for script, want := range map[string]bool{
		"echo b > db/2.sql": false, "echo b > db/2.sql; git add db; git commit -qm More": false, "echo b > db/1.sql": true, "rm db/1.sql": true,
	} {
		w := newChangeWorld(t)
		a := w.session("s")
		a.prompt("Go on")
		a.tryShell("make migration && git commit").passes()
		w.sh(script)
		a.after("Bash", fields{"command": "make migration && git commit"})
		if r := a.stop(); strings.Contains(r.raw, "Add a migration.") != want {
			t.Errorf("after %s: %s", script, r.raw)
		}
	}
}
