//go:build clients && linux

package clienttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// marketplace returns the top of this repository.
func (w *world) marketplace() string {
	top, err := filepath.Abs("../../..")
	w.must(err)
	return top
}

// plugin runs one of a client's commands for plugins.
func (w *world) plugin(c Client, args ...string) string {
	w.Helper()
	w.must(checkOffline())
	argv, env, err := c.Command(Session{Home: w.home}, "http://127.0.0.1:1") // no model is asked
	w.must(err)
	program := filepath.Join(os.Getenv(PrefixVar), "node_modules", argv[0])
	path := "PATH=" + filepath.Join(os.Getenv(PrefixVar), "bin") + ":/usr/bin:/bin"
	return w.run("env", append(append(env, path, program, "plugin"), args...)...)
}

func (w *world) installPlugin(c Client) {
	w.Helper()
	w.plugin(c, "marketplace", "add", w.marketplace())
	verb := "install"
	if c == (codex{}) {
		verb = "add"
	}
	w.plugin(c, verb, "gitmem@gitmem")
}

// askWithBinary has gitmem on the client's PATH, where the plugin's server looks for it.
func (w *world) askWithBinary(dir string, script ...Turn) conversation {
	w.Helper()
	return w.converse(Session{
		Client: claude{}, Dir: dir, Prompt: webhookPrompt, Script: script, Path: []string{filepath.Dir(os.Getenv(binaryVar))},
		Flags: []string{"--allowedTools", "mcp__plugin_gitmem_memory"},
	})
}

const (
	ownSearch, pluginSearch = "mcp__gitmem__search", "mcp__plugin_gitmem_memory__search"
	startNotice             = "This project has a long-term memory"
)

func TestThePluginWorksBesideInitAndWhereInitHasNotBeen(t *testing.T) {
	w, c := newWorld(t), claude{}
	for _, part := range []string{"", "plugin"} {
		w.wantIn("the validation", w.plugin(c, "validate", filepath.Join(w.marketplace(), part)), "Validation passed")
	}
	w.installPlugin(claude{})
	w.addWebhookLesson()
	w.denyRelease()
	w.run("git", "add", ".")
	w.run("git", "commit", "-qm", "Add rules")

	beside := w.askWithBinary(w.path("web"), Do(c.Shell("touch released")))
	beside.wantSeen(startNotice, 1, 1)
	beside.wantSeen(webhookBody, 1, 1)
	beside.wantSeen(releaseReason, 0, 1)
	beside.wantSeen(ownSearch, 1, 1)
	beside.wantSeen(pluginSearch, 0, 0)
	beside.wantSeen("gitmem-recall: ", 1, 1)

	// With none of init's files left anywhere, only the plugin can speak.
	w.run("git", "worktree", "add", "-q", "../topic")
	w.run("git", "clean", "-qfdx")
	remember := Call{Tool: "mcp__plugin_gitmem_memory__remember", Args: Args{"id": "queues", "description": "Queue names are lower case"}}
	alone := w.askWithBinary(w.path("../topic/web"), Do(c.Shell("touch released")), Do(remember))
	alone.wantSeen(startNotice, 1, 1, 1)
	alone.wantSeen(webhookBody, 1, 1, 1)
	alone.wantSeen(releaseReason, 0, 1, 1)
	alone.wantSeen(pluginSearch, 1, 1, 1)
	alone.wantSeen(ownSearch, 0, 0, 0)
	w.wantIn("the log", w.gitmem("log", "queues"), "claude, session ")

	w.plugin(c, "disable", "gitmem@gitmem")
	w.gitmem("list")
	w.wantIn("the skills", w.run("ls", ".claude/skills"), "gitmem-recall")
}

func TestThePluginIsSilentWithoutGitmem(t *testing.T) {
	w := newWorld(t)
	w.addWebhookLesson()
	w.installPlugin(claude{})
	w.gitmem("uninstall")
	w.run("git", "init", "-q", "../other")
	for _, dir := range []string{w.project, w.path("../other")} {
		talk := w.askWithBinary(dir)
		for _, text := range []string{"<gitmem", webhookBody, pluginSearch, "gitmem init"} {
			talk.wantSeen(text, 0)
		}
	}

	w.must(os.Remove(w.launcher()))
	for _, want := range []bool{true, false} {
		talk := w.converse(Session{Client: claude{}, Prompt: otherPrompt, Flags: []string{"--output-format", "stream-json", "--verbose"}})
		if strings.Contains(talk.Output, "go install ./cmd/gitmem") != want {
			t.Errorf("want the advice: %v, got\n%s", want, talk.Output)
		}
	}
}

func TestOtherClientsThatLoadThePluginAreAnsweredOnceAndAsThemselves(t *testing.T) {
	clients := []Client{codex{}}
	if *everyClient {
		clients = append(clients, copilot{})
	}
	forClients(t, clients, func(w *world, c Client) {
		const reason = "These are applied already."
		w.installPlugin(c)
		w.addWebhookLesson()
		w.write("gitmem.rules", `rule "applied" { on edit "db/**" deny "`+reason+`" }`)
		s := Session{Client: c, Prompt: webhookPrompt, Path: []string{filepath.Dir(os.Getenv(binaryVar))}, Script: []Turn{
			Do(c.Edit(w.path(usersSQL), "old", "new")), Do(c.MCP("remember", Args{"id": "queues", "description": "Queue names are lower case"})),
		}}
		if c == (codex{}) {
			s.Flags = []string{"-c", "features.plugins=true"}
		}
		talk := w.converse(s)
		talk.wantSeen(startNotice, 1, 1, 1)
		talk.wantSeen(webhookBody, 1, 1, 1)
		talk.wantSeen(reason, 0, 1, 1)
		w.wantFile(usersSQL, "old\n")
		w.wantIn("the log", w.gitmem("log", "queues"), c.Name())
	})
}
