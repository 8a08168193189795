//go:build clients && linux

package clienttest

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestEditsAreKnownAndThoseOfMarkdownAreAnsweredWithTheirResult(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		w.write("gitmem.rules", "set instructions.budget = 50\nset instructions.files = \"db/.notes/rules.md\"\n"+
			`rule "read" { on read "db/migrations/**" show "Mind the order." }`+"\n")
		w.write("db/.notes/rules.md", "old\n")
		users, notes := w.path(usersSQL), w.path("db/.notes/rules.md")
		talk := w.ask(c, otherPrompt, Do(c.Read(users), c.Read(notes)),
			Do(c.Edit(notes, "old", strings.Repeat("Be brief. ", 9)+"Always.")), Do(c.Edit(users, "old", "new")))
		talk.wantSeen("Mind the order.", 0, 1, 1, 1)
		talk.wantSeen("over its budget", 0, 0, 1, 1)
		w.wantIn("the recap", w.gitmem("recap", "--json"), `"edits": 2`)
	})
}

func TestClaudesEditOfALessonIsAnsweredWithItsResult(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.gitmem("add", "--id", "habit", "--description", "Mind the habit", "All of it.")
	habit := filepath.Join(w.gitmem("path"), "lessons", "habit.md")
	w.ask(c, otherPrompt, Do(c.Read(habit)), Do(c.Edit(habit, "All of it.", "Use ghp_"+strings.Repeat("a1B2c3D4e", 4)))).
		wantSeen("Not committed, and not recalled", 0, 0, 1)
}

// Time cannot tell these apart: the second call of the turn comes late, and the retry at once.
func TestClaudesSlowSecondCallIsPausedAndItsQuickRetryPasses(t *testing.T) {
	t.Parallel()
	for name, task := range map[string]string{"main": "", "sub-agent": "Change both"} {
		t.Run(name, func(t *testing.T) {
			w, c := newWorld(t), claude{}
			w.guardMigrations()
			users, orders := w.path(usersSQL), w.path(ordersSQL)
			s := Session{Client: c, Prompt: otherPrompt, Script: []Turn{
				Do(c.Read(users), c.Read(orders)),
				{Pace: 3 * time.Second, Calls: []Call{c.Edit(users, "old", "first"), c.Edit(orders, "old", "first")}},
				Do(c.Edit(users, "old", "retried")),
			}}
			if task != "" {
				s.Agents = map[string][]Turn{task: s.Script}
				s.Script = []Turn{Do(Call{Tool: "Agent", Args: Args{
					"description": "Change", "prompt": task, "model": "haiku", "run_in_background": false,
				}})}
			}
			w.converse(s)
			w.wantFile(ordersSQL, "old\n")
			w.wantFile(usersSQL, "retried\n")
		})
	}
}

// Time cannot tell these apart either. A sub-agent's turns are not in the session's transcript.
func TestGeminisSlowSecondCallIsPausedAndItsQuickRetryPasses(t *testing.T) {
	t.Parallel()
	for name, task := range map[string]string{"main": "", "sub-agent": "Change both"} {
		t.Run(name, func(t *testing.T) {
			w, c := newWorld(t, "--client", "gemini"), gemini{}
			w.guardMigrations()
			users, orders := w.path(usersSQL), w.path(ordersSQL)
			s := Session{Client: c, Prompt: otherPrompt, Script: []Turn{
				Do(c.Edit(users, "old", "first"), c.Shell("sleep 3"), c.Edit(orders, "old", "first")),
				Do(c.Edit(users, "old", "retried")),
			}}
			if task != "" {
				s.Agents = map[string][]Turn{task: append(s.Script, Do(Call{Tool: "complete_task", Args: Args{"result": Args{"response": "Done."}}}))}
				s.Script = []Turn{Do(Call{Tool: "invoke_agent", Args: Args{"agent_name": "generalist", "prompt": task}})}
			}
			w.converse(s)
			w.wantFile(ordersSQL, "old\n")
			w.wantFile(usersSQL, "retried\n")
		})
	}
}
