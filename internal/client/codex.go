package client

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
)

var codex = Client{
	Name:            "codex",
	Title:           "Codex",
	home:            folder{variable: "CODEX_HOME", otherwise: ".codex"},
	ShellVariable:   "CODEX_SESSION_ID",
	SessionVariable: "CODEX_SESSION_ID",
	MCPName:         "codex-mcp-client",
	MCPSession:      codexMCPSession,
	CountsBytes:     true,
	TurnMark:        `"type":"token_count"`,

	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "UserPromptSubmit", kind: UserPrompt},
		{name: "PreToolUse", kind: BeforeTool}, // a rule may name any tool
		{name: "SubagentStart", kind: SubagentStart},
		{name: "Stop", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
		{name: "PostToolUse", kind: AfterTool, only: anyAction},
	},
	tools: []tool{
		{names: "Bash", does: runs, command: "command"},
		{names: "apply_patch", does: patches, text: "command"},
		{names: "*spawn_agent", does: delegates, text: "message", agent: "agent_type", model: "model",
			defaultAgent: "default"},
		{names: "mcp__*__*", does: callsMCP},
	},
	replies:    replyShapes{standardContext, standardRefusal, standardBlock, standardUserKey},
	sent:       sentByCodex,
	finish:     readCodexResult,
	unattended: startedByCodexExec,

	Setup: Setup{
		HooksFile: ".codex/hooks.json",
		UserFile:  "hooks.json",
		SkillsDir: ".agents/skills",
		Server:    Server{File: ".codex/config.toml"},
		Shell:     "$SHELL",
		TrustStep: "trust this project when asked, then approve gitmem's hooks when it asks for a review; " +
			"until then they are skipped silently",
		check: checkCodex,
	},
	Instructions: Instructions{Files: []string{"AGENTS.md", "AGENTS.override.md"}},
	Transcripts: Transcripts{
		Folders: []string{"sessions", "archived_sessions"}, Recognise: isCodexRecord, Parse: parseCodex,
	},
}

// sentByCodex is for the plugin's entries, which Codex runs too. It knows the names of
// Codex's transcripts and, for a session that keeps none, a variable that Claude Code does not set.
func sentByCodex(p *payload) bool {
	if p.Transcript == "" {
		return os.Getenv("PLUGIN_ROOT") != ""
	}
	return strings.HasPrefix(filepath.Base(p.Transcript), "rollout-")
}

// readCodexResult takes how a call ended. Codex gives an exit code for a patch, but none for a command.
func readCodexResult(p *payload, e *Event) {
	switch p.Tool {
	case "apply_patch":
		code, given := strings.CutPrefix(Part[string](p.Result), "Exit code: ")
		e.Failed = given && !strings.HasPrefix(code, "0")
	case "Bash":
		e.guessFailure(Part[string](p.Result))
	}
}

func startedByCodexExec(p *payload) bool {
	start, _ := fsutil.ReadPart(p.Transcript, 0, peekBytes)
	return bytes.Contains(start, []byte(`"source":"exec"`))
}

func codexMCPSession(meta map[string]any) string {
	turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
	session, _ := turn["session_id"].(string)
	return session
}
