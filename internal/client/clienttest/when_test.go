//go:build clients && linux

package clienttest

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestClaudeIsPausedAtAStepAndNotedAtAnEdit(t *testing.T) {
	w, c := newWorld(t), claude{}
	// As YAML, most of these are a comment, a map or an error, and Claude Code rewrites the header as YAML.
	plain := []string{`edit "*.css" adding /color: #[0-9a-f]+/`, `prompt "issue #42"`}
	odd := []string{`edit "db/**" except "db/clock.js" adding /\bnow\(\)/, "it's: late"`, `error /a: b: \d+ # c/`}
	written := map[string][]string{"colours": plain, "clock": odd}
	var script []Turn
	for id, lines := range written {
		text := "---\ndescription: Mind the " + id + "\nwhen:\n  - " + strings.Join(lines, "\n  - ") + "\n---\nAll of " + id + ".\n"
		script = append(script, Do(c.Write(filepath.Join(w.gitmem("path"), "lessons", id+".md"), text)))
	}
	const added = `answer /fixed in #\d+/`
	w.gitmem("add", "--id", "habit", "--description", "Mind the habit", "--when", "step commit", "All of habit.")
	habit := filepath.Join(w.gitmem("path"), "lessons", "habit.md")
	script = append(script, Do(c.Read(habit)), Do(c.Edit(habit, "- step commit", "- step commit\n  - "+added)))
	written["habit"] = []string{"step commit", added}
	w.ask(c, "Remember these.", script...)
	for id, lines := range written {
		var shown struct{ When []string }
		w.must(json.Unmarshal([]byte(w.gitmem("show", "--json", id)), &shown))
		if !slices.Equal(shown.When, lines) {
			t.Errorf("%s has %q, want %q:\n%s", id, shown.When, lines, w.gitmem("show", "--raw", id))
		}
	}

	due, commit := w.path("db/due.js"), Do(c.Shell("git add -A && git commit -qm Due"))
	talk := w.ask(c, otherPrompt, Do(c.Write(due, "t = now()\n")), commit, commit)
	talk.wantSeen("this edit adds `now()` to db/due.js", 0, 1, 1, 1)
	talk.wantSeen("Paused once", 0, 0, 1, 1)
	talk.wantSeen("All of habit.", 0, 0, 1, 1)
	w.wantFile("db/due.js", "t = now()\n")
	w.wantIn("the last commit", w.run("git", "log", "-1", "--format=%s"), "Due")
}
