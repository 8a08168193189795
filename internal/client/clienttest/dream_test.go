//go:build clients && linux

package clienttest

import (
	"os"
	"strings"
	"testing"

	"gitmem/internal/fsutil"
)

// dream runs a session at whose end Claude Code consolidates its memory by this script.
func (w *world) dream(script ...Turn) conversation {
	w.Helper()
	w.ask(claude{}, otherPrompt) // it needs an earlier session
	// The first key is a user's yes to the API key. The second stands for the server, which turns the feature on.
	w.write("../.claude.json", `{"customApiKeyResponses": {"approved": ["`+DummyKey[len(DummyKey)-20:]+`"]},
		"cachedGrowthBookFeatures": {"tengu_onyx_plover": {"enabled": true, "minSessions": 1}}}`)
	// A headless client would exit before the work in the background is done.
	w.write("../.claude/settings.json", `{"hooks": {
		"SubagentStop": [{"hooks": [{"type": "command", "command": "touch ~/dreamt"}]}],
		"Stop": [{"hooks": [{"type": "command", "command": "until [ -e ~/dreamt ]; do sleep 0.1; done", "timeout": 60}]}]}}`)
	const task = "# Dream"
	return w.converse(Session{
		Client: claude{}, Prompt: otherPrompt, Agents: map[string][]Turn{task: script},
		// It never dreams for a script, but does in an editor.
		Env: []string{"CLAUDE_CODE_ENTRYPOINT=claude-vscode", "CLAUDE_CODE_GB_DISK_CACHE_WHEN_TELEMETRY_OFF=1"},
	}).of(task)
}

func TestClaudesDreamIsOneChangeAndSparesTeammates(t *testing.T) {
	t.Parallel()
	for name, refusals := range map[string]int{"with hooks": 1, "without hooks": 0} {
		t.Run(name, func(t *testing.T) {
			w, c := newWorld(t), claude{}
			w.run("env", "GIT_AUTHOR_EMAIL=teammate@example.com", os.Getenv(binaryVar), "add", "--id", "theirs", "-d", "Workers drain before exit")
			w.gitmem("add", "--id", "mine", "-d", "Queue names are lower case")
			dir := w.run("realpath", ".gitmem/lessons")
			if refusals == 0 {
				w.write(".claude/settings.local.json", `{"autoMemoryDirectory": "`+dir+`"}`)
			}
			talk := w.dream(
				Do(c.Write(dir+"/merged.md", "Workers drain, and queues have lower-case names.\n")),
				Do(c.Shell("rm "+dir+"/theirs.md")), Do(c.Shell("rm "+dir+"/mine.md")))
			talk.wantSeen("teammates wrote these lessons", 0, 0, refusals, refusals)
			if kept := fsutil.Exists(dir + "/theirs.md"); kept != (refusals > 0) {
				t.Errorf("the teammate's file is there: %v", kept)
			}

			wantLessons := func(ids ...string) {
				t.Helper()
				list := w.gitmem("list", "--json")
				for _, id := range ids {
					w.wantIn("the list", list, `"id": "`+id+`"`)
				}
				if strings.Count(list, `"id":`) != len(ids) {
					t.Errorf("want only %q in %s", ids, list)
				}
			}
			wantLessons("theirs", "merged")
			w.gitmem("undo")
			wantLessons("theirs", "mine")
		})
	}
}
