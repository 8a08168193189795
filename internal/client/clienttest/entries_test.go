//go:build clients && linux

package clienttest

import (
	"strings"
	"testing"
)

const releaseReason = "Releases are cut by the pipeline."

func (w *world) denyRelease() {
	w.write("gitmem.rules", `rule "no release" { on command "touch released" deny "`+releaseReason+`" }`+"\n")
}

func TestCopilotIsAnsweredOnceWhicheverEntriesItLoads(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"borrowed": {"--client", "claude"}, "all": {"--client", "claude,copilot", "--shared", "--user"}} {
		t.Run(name, func(t *testing.T) {
			w, c := newWorld(t, flags...), copilot{}
			w.addWebhookLesson()
			w.denyRelease()
			talk := w.ask(c, webhookPrompt, Do(c.Shell("touch released")))
			talk.wantSeen("This project has a long-term memory", 1, 1)
			talk.wantSeen(webhookBody, 1, 1)
			talk.wantSeen(releaseReason, 0, 1)
		})
	}
}

func TestClaudeRunsTheHooksInPowerShellAndItsToolsAreWatched(t *testing.T) {
	w, c := newWorld(t), claude{}
	const secretReason = "It holds the keys."
	w.write(".env", "COLOUR=teal\n")
	w.write("gitmem.rules", `rule "no release" { on command "touch released" deny "`+releaseReason+`" }
rule "env" { on read ".env" deny "`+secretReason+`" }`)
	// As on Windows without Git Bash, for the one event that the test needs.
	file := ".claude/settings.local.json"
	before, after, _ := strings.Cut(w.run("cat", file), `"PreToolUse"`)
	w.write(file, before+`"PreToolUse"`+strings.Replace(after, `"type"`, `"shell": "powershell", "type"`, 1))
	talk := w.converse(Session{
		Client: c, Prompt: otherPrompt, Env: []string{"CLAUDE_CODE_USE_POWERSHELL_TOOL=1"}, Flags: []string{"--allowedTools", "PowerShell,Grep"},
		Script: []Turn{
			Do(Call{Tool: "PowerShell", Args: Args{"command": "touch released"}}),
			Do(Call{Tool: "Grep", Args: Args{"pattern": "COLOUR", "glob": ".env*", "output_mode": "content"}}),
		},
	})
	talk.wantSeen(releaseReason, 0, 1, 1)
	talk.wantSeen(secretReason, 0, 0, 1)
	talk.wantSeen("COLOUR=teal", 0, 0, 0)
}

func TestClaudeKeepsItsSessionAcrossContinueAndFork(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.addWebhookLesson()
	w.ask(c, webhookPrompt)
	session := strings.TrimSuffix(w.run("sh", "-c", "basename ../.claude/projects/*/*.jsonl"), ".jsonl")
	w.converse(Session{Client: c, Prompt: "Remember that.", Flags: []string{"--continue"},
		Script: []Turn{Do(c.MCP("remember", Args{"id": "queues", "description": "Queue names are lower case"}))}})
	w.wantIn("the session's log", w.gitmem("log", "--session", session), "queues")

	fork := w.converse(Session{Client: c, Prompt: webhookPrompt, Flags: []string{"--continue", "--fork-session"}})
	fork.wantSeen(webhookBody, 1)
	fork.wantSeen("This project has a long-term memory", 1)
}

func TestClaudeGetsTheCoreWithoutAutoMemoryAndAfterGitClean(t *testing.T) {
	const core = "The staging database is called heron."
	w, c := newWorld(t, "--user"), claude{}
	w.write(".gitmem/lessons/MEMORY.md", "- "+core+"\n")
	off := w.converse(Session{Client: c, Prompt: otherPrompt, Env: []string{"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"}})
	off.wantSeen(core, 1)

	w.run("git", "clean", "-qfdx")
	w.denyRelease()
	cleaned := w.converse(Session{Client: c, Dir: w.path("web"), Prompt: otherPrompt, Script: []Turn{Do(c.Shell("touch released"))}})
	cleaned.wantSeen(core, 1, 1)
	cleaned.wantSeen(releaseReason, 0, 1)
}

func TestDoctorAgreesWithCodexOnApprovals(t *testing.T) {
	w, c := newWorld(t, "--client", "codex"), codex{}
	w.addWebhookLesson()
	w.denyRelease()
	w.must(c.Approve(w.home, w.project))
	w.wantIn("doctor", w.gitmem("doctor"), "ok      codex")

	file := ".codex/hooks.json"
	before, after, _ := strings.Cut(w.run("cat", file), `"UserPromptSubmit"`)
	w.write(file, before+`"UserPromptSubmit"`+strings.Replace(after, `"timeout": 20`, `"timeout": 21`, 1))
	w.wantIn("doctor", w.gitmem("doctor"), "skips the hooks for UserPromptSubmit, which")
	// The call also comes from a folder outside the project.
	outside := Call{Tool: "exec", Input: `text(await tools.exec_command({cmd: "touch released", workdir: "` + w.home + `"}))`}
	talk := w.ask(c, webhookPrompt, Do(outside))
	talk.wantSeen(webhookBody, 0, 0)
	talk.wantSeen(releaseReason, 0, 1)
}
