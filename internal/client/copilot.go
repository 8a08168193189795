package client

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

var copilotHome = folder{variable: "COPILOT_HOME", otherwise: ".copilot"}

// copilot is GitHub Copilot CLI. Copilot's cloud agent runs the same hooks.
var copilot = Client{
	Name:            "copilot",
	Title:           "Copilot CLI",
	home:            copilotHome,
	ProjectVariable: "COPILOT_PROJECT_DIR",
	ShellVariable:   "COPILOT_AGENT_SESSION_ID",
	SessionVariable: "COPILOT_AGENT_SESSION_ID",
	MCPName:         "copilot-cli",
	CountsBytes:     true,
	TurnMark:        `"type":"assistant.turn_end"`,
	LogsLate:        true,

	// Under Claude Code's names for events, it sends the same payloads as it does to
	// Claude Code's entries. They have Claude Code's names for tools, with its own arguments.
	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "UserPromptSubmit", kind: UserPrompt},
		{name: "PreToolUse", kind: BeforeTool},
		{name: "PostToolUse", kind: AfterTool, only: anyAction &^ (reads | searches)},
		{name: "PostToolUseFailure", kind: AfterTool, failed: true},
		{name: "PreCompact", compacts: true},
		{name: "Stop", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
		{name: "SubagentStart", kind: SubagentStart}, // for VS Code, which reads the same file
	},
	tools: []tool{
		{names: "Read", does: reads, file: "path"},
		{names: "Grep", does: searches, file: "paths path", glob: "glob"},
		{names: "Write", does: writes, file: "path", text: "file_text"},
		// Edit is edit, apply_patch, or str_replace_editor, whose command says what it does.
		{names: "Edit", when: "command=view", does: reads, file: "path"},
		{names: "Edit", when: "command=create", does: writes, file: "path", text: "file_text"},
		{names: "Edit", when: "path", does: replaces, file: "path", old: "old_str", text: "new_str insert_text"},
		{names: "Edit", does: patches, text: "input command"},
		{names: "Bash", does: runs, command: "command"},
		{names: "Agent", does: delegates, text: "prompt", agent: "agent_type", model: "model"},
		{names: "*-*", does: callsMCP},
	},
	// It drops most keys that are nested.
	replies: replyShapes{
		context: `"additionalContext":TEXT`,
		refusal: `"permissionDecision":"deny","permissionDecisionReason":TEXT`,
		block:   standardBlock,
		userKey: standardUserKey,
	},
	sent:      sentByCopilot,
	normalize: normalizeCopilot,
	finish:    finishCopilot,
	// The variable is set in the cloud agent's sandbox.
	unattended: func(*payload) bool { return runsHeadless("copilot") || os.Getenv("COPILOT_AGENT_PROMPT") != "" },

	Setup: Setup{
		HooksFile: ".github/hooks/gitmem.json",
		UserFile:  "hooks/gitmem.json",
		SkillsDir: ".agents/skills",
		Format:    Format{Flat: true, timeoutSec: true},
		Server:    Server{File: mcpFile, ByHand: "run: copilot mcp add gitmem -- gitmem mcp"},
		Borrowed:  true,
		Shell:     "bash",
		TrustStep: "trust this folder when asked, and have it remembered",
		check:     checkCopilot,
	},
	Instructions: Instructions{
		Files: []string{
			"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md", ".github/instructions",
		},
	},
	Transcripts: Transcripts{
		Folders: []string{copilotSessions}, Recognise: isCopilotRecord, Parse: parseCopilot,
	},
}

type copilotFields struct {
	Timestamp  json.RawMessage `json:"timestamp"`
	StopReason json.RawMessage `json:"stop_reason"`
	Parent     string          `json:"parent_agent_id"`
	Outcome    struct {
		Type string `json:"result_type"`
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

// sentByCopilot tells Copilot's payloads from Claude Code's, which have no timestamp
// and always name a transcript. The variable alone is not enough: a client started
// from inside Copilot may inherit it.
func sentByCopilot(p *payload) bool {
	stamped, hosted := p.Timestamp != nil, os.Getenv("COPILOT_PROJECT_DIR") != ""
	if !stamped && !hosted || p.Session == "" {
		return false
	}
	return stamped && hosted || p.Transcript == "" || p.StopReason != nil
}

func normalizeCopilot(p *payload) {
	p.Session = cmp.Or(p.Parent, p.Session) // a sub-agent has a session id of its own
	if p.Transcript == "" && filepath.IsLocal(p.Session) {
		p.Transcript = filepath.Join(copilotHome.path(), copilotSessions, p.Session, "events.jsonl")
	}
}

func finishCopilot(p *payload, e *Event) {
	switch {
	case e.Kind == BeforeTool || e.Kind == AfterTool:
		e.Failed = e.Failed || p.Outcome.Type == "failure"
		if output, failed := cutExitCode(p.Outcome.Text); failed && p.Tool == "Bash" {
			e.Failed, e.Output = true, output
		} else {
			e.guessPipedFailure(output)
		}
	case p.Parent != "" && e.Kind == UserPrompt: // a sub-agent's task arrives as a prompt
		e.Kind = SubagentStart
	case p.Parent != "":
		e.Kind = UnknownEvent // the sub-agent's stop is not the session's
	case e.Kind == Stop || e.Kind == SessionEnd:
		e.Answer = copilotsLastAnswer(e.Transcript)
	}
}

// cutExitCode takes off a last line such as "<shellId: 0 completed with exit code 3>".
func cutExitCode(result string) (output string, failed bool) {
	result = strings.TrimSpace(result)
	last := strings.LastIndex(result, "\n") + 1
	_, code, found := strings.Cut(result[last:], " with exit code ")
	if !found || result[last] != '<' {
		return result, false
	}
	return result[:last], code != "0>"
}

func checkCopilot(c *Client, p *project.Project) (result Checkup) {
	state := jsonedit.Read(c.Home(), "config.json")
	files := []*jsonedit.Doc{
		jsonedit.Read(p.Root, c.Setup.HooksFile), jsonedit.Read(p.Root, ".github/copilot/settings.local.json"),
		jsonedit.Read(p.Root, ".github/copilot/settings.json"), jsonedit.Read(c.Home(), "settings.json"), state,
	}
	if firstSetting(files, "disableAllHooks") == "true" {
		result.DisabledBy = "disableAllHooks"
	}
	var folders []string
	state.Decode(&folders, "trustedFolders")
	trusted := slices.ContainsFunc(folders, func(dir string) bool {
		_, inside := project.Within(project.RealPath(dir), p.Root)
		return inside
	})
	if !trusted && os.Getenv("COPILOT_ALLOW_ALL") != "true" {
		result.Untrusted = "has no record that you trust this folder"
	}
	return result
}
