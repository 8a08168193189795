//go:build clients && linux

package clienttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	webhookSummary = "Payment webhooks arrive twice, so deduplicate them by event id"
	webhookBody    = "The provider retries after nine seconds."
	webhookPrompt  = "Why does the payment webhook handler charge twice?"
	otherPrompt    = "Make the footer links blue."
)

func (w *world) addWebhookLesson() {
	w.Helper()
	w.gitmem("add", "--id", "webhooks", "--description", webhookSummary, webhookBody)
}

func TestClaudeWritesALessonAndALaterSessionRecallsIt(t *testing.T) {
	t.Parallel()
	for name, place := range map[string]func(*world) Session{
		"top":       func(*world) Session { return Session{} },
		"subfolder": func(w *world) Session { return Session{Dir: w.path("web")} },
		"worktree":  func(*world) Session { return Session{Flags: []string{"--worktree"}} },
		"moved": func(w *world) Session {
			before := w.project
			w.project = filepath.Join(w.home, "moved")
			w.must(os.Rename(before, w.project))
			return Session{}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			store, s := w.gitmem("path"), place(w)
			ask := func(prompt string, script ...Turn) conversation {
				s.Client, s.Prompt, s.Script = claude{}, prompt, script
				return w.converse(s)
			}
			first := ask("Remember that.", Do(claude{}.Write(filepath.Join(store, "lessons", "webhooks.md"),
				"---\nname: webhooks\ndescription: "+webhookSummary+"\nmetadata:\n  type: project\n---\n"+webhookBody+"\n")))
			w.wantIn("the first request", first.Requests[0].Text, filepath.Join(store, "lessons"))
			// Plain git, since any gitmem command would commit the file itself.
			w.wantIn("the committed lesson", w.run("git", "-C", store, "show", "gitmem:lessons/webhooks.md"), webhookBody)
			w.wantIn("its commit", w.run("git", "-C", store, "log", "-1", "--format=%(trailers)"), "claude")

			ask(webhookPrompt).wantSeen(webhookBody, 1)
			ask(otherPrompt).wantSeen(webhookBody, 0)
		})
	}
}

func TestRecallReachesTheModelOnlyWhenItFits(t *testing.T) {
	forQuickClients(t, func(w *world, c Client) {
		w.addWebhookLesson()
		w.ask(c, webhookPrompt).wantSeen(webhookBody, 1)
		w.ask(c, otherPrompt).wantSeen(webhookBody, 0)
	})
}

func TestCoreSkillsAndPromptLessonArriveOnceAndTheTalkIsSearchable(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		const core = "The staging database is called heron."
		w.write(".gitmem/lessons/MEMORY.md", "- "+core+"\n")
		w.addWebhookLesson()
		talk := w.ask(c, webhookPrompt)
		talk.wantSeen(core, 1)
		talk.wantSeen(webhookBody, 1)
		w.gitmem("chats", "index")
		w.wantIn("the conversations", w.gitmem("chats", "search", "webhook"), "charge twice")
		talk.wantSeen("Tidy long-term memory and go through", 1)
	})
}

func TestLessonSavedOverMCPReachesClaude(t *testing.T) {
	forEachClient(t, func(w *world, c Client) {
		w.gitmem("init", "--client", "claude")
		w.ask(c, "Remember that.",
			Do(c.MCP("remember", Args{"description": webhookSummary, "body": webhookBody})))
		store := w.gitmem("path")
		w.wantIn("the last commit", w.run("git", "-C", store, "show", "gitmem"), webhookBody)
		w.ask(claude{}, webhookPrompt).wantSeen(webhookBody, 1)
	})
}

func TestLessonIsShownAgainOnlyAfterCompaction(t *testing.T) {
	t.Parallel()
	for c, resumeFlags := range map[Client][]string{claude{}: {"--continue"}, codex{}: {"resume", "--last"}} {
		t.Run(c.Name(), func(t *testing.T) {
			w := newWorld(t, "--client", c.Name())
			w.addWebhookLesson()
			resume := func(script ...Turn) conversation {
				return w.converse(Session{Client: c, Prompt: webhookPrompt, Flags: resumeFlags, Script: script})
			}
			w.ask(c, webhookPrompt).wantSeen(webhookBody, 1)
			full := Turn{Calls: []Call{c.Shell("true")}, Tokens: 990_000}
			talk := resume(full, Say("A summary."))
			// The requests in between ask for the summary, one time or more.
			talk.Requests = []Request{talk.Requests[0], talk.Requests[len(talk.Requests)-1]}
			talk.wantSeen(webhookBody, 1, 0)
			resume().wantSeen(webhookBody, 1)
		})
	}
}

func TestSubAgentGetsTheLessonsForItsTask(t *testing.T) {
	t.Parallel()
	for c, script := range map[Client][]Turn{
		claude{}: {Do(Call{Tool: "Agent", Args: Args{
			"description": "Investigate", "prompt": webhookPrompt, "model": "haiku", "run_in_background": false,
		}})},
		copilot{}:  {Do(Call{Tool: "task", Args: Args{"agent_type": "explore", "name": "look", "description": "Investigate", "prompt": webhookPrompt}})},
		opencode{}: {Do(Call{Tool: "task", Args: Args{"subagent_type": "explore", "description": "Investigate", "prompt": webhookPrompt}})},
		codex{}: {
			Do(Call{Namespace: "collaboration", Tool: "spawn_agent", Args: Args{"task_name": "investigate", "message": webhookPrompt, "fork_turns": "none"}}),
			Do(Call{Namespace: "collaboration", Tool: "wait_agent", Args: Args{}}),
		},
	} {
		t.Run(c.Name(), func(t *testing.T) {
			w := newWorld(t, "--client", c.Name())
			w.addWebhookLesson()
			talk := w.converse(Session{Client: c, Prompt: otherPrompt, Script: script, Agents: map[string][]Turn{webhookPrompt: {Say("Found it.")}}})
			talk.of("").wantSeen(webhookBody, make([]int, len(script)+1)...)
			talk.of(webhookPrompt).wantSeen(webhookBody, 1)
		})
	}
}

func TestCodexRecallsInASubfolderAndAWorktree(t *testing.T) {
	w := newWorld(t, "--client", "codex")
	w.addWebhookLesson()
	w.run("git", "worktree", "add", "-q", "../feature")
	w.gitmem("-C", "../feature", "status")
	for _, dir := range []string{"web", "../feature"} {
		w.converse(Session{Client: codex{}, Dir: w.path(dir), Prompt: webhookPrompt}).wantSeen(webhookBody, 1)
	}
}

func TestNextSessionFindsTheConversationAndGetsItsRecap(t *testing.T) {
	const answer = "Next, backfill the marmalade column."
	w, c := newWorld(t), claude{}
	users := w.path(usersSQL)
	w.ask(c, "Rename the quince table.", Do(c.Read(users)), Do(c.Edit(users, "old", "new")), Say(answer))

	// The session's end indexes it in the background.
	w.eventually("chats search finds the conversation", func() bool {
		return strings.Contains(w.gitmem("chats", "search", "quince", "--json"), "quince table")
	})
	second := w.ask(c, otherPrompt)
	second.wantSeen("Edited: "+usersSQL, 1)
	second.wantSeen(answer, 1)
}
