package client

import (
	"os"
	"runtime"
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

const (
	claudeLocalFile   = ".claude/settings.local.json"
	claudeSharedFile  = ".claude/settings.json"
	claudeApprovalKey = "enabledMcpjsonServers"
	claudeMemoryKey   = "autoMemoryDirectory"
)

var claudeHome = folder{variable: "CLAUDE_CONFIG_DIR", otherwise: ".claude"}

var claude = Client{
	Name:            "claude",
	Title:           "Claude Code",
	home:            claudeHome,
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	ShellVariable:   "CLAUDE_CODE_SESSION_ID",
	SessionVariable: "CLAUDE_CODE_SESSION_ID",
	MCPName:         "claude-code",
	OwnsMemory:      true,
	AgentsWithCore:  []string{"general-purpose"},
	PicksModels:     true,
	SameTurn:        claudeSameTurn,

	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "UserPromptSubmit", kind: UserPrompt},
		{name: "PreToolUse", kind: BeforeTool}, // a rule may name any tool
		{name: "PostToolBatch", kind: ModelTurn, unwanted: true},
		{name: "SubagentStart", kind: SubagentStart},
		{name: "Stop", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
		{name: "PostToolUse", kind: AfterTool, only: writes | runs | delegates | callsMCP},
		// Lessons and instructions are Markdown. The next event finds out what came of any other edit.
		{name: "PostToolUse", kind: AfterTool, only: replaces, condition: "Edit(//**/*.md)"},
		{name: "PostToolUseFailure", kind: AfterTool, failed: true, only: runs | writes | replaces},
	},
	tools: []tool{
		{names: "Read", does: reads, file: "file_path"},
		{names: "Grep", does: searches, file: "path", glob: "glob"},
		{names: "Edit MultiEdit", does: replaces, file: "file_path", old: "old_string", text: "new_string",
			list: "edits"},
		{names: "Write", does: writes, file: "file_path", text: "content"},
		{names: "NotebookEdit", does: alters, file: "notebook_path", text: "new_source"},
		{names: "Bash PowerShell Monitor", does: runs, command: "command"},
		{names: "Agent Task", does: delegates, text: "prompt", agent: "subagent_type", model: "model",
			defaultAgent: "general-purpose"},
		{names: "mcp__*__*", does: callsMCP},
	},
	replies:    replyShapes{standardContext, standardRefusal, standardBlock, standardUserKey},
	finish:     finishClaude,
	unattended: func(*payload) bool { return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" },

	Setup: Setup{
		HooksFile:  claudeLocalFile,
		SharedFile: claudeSharedFile,
		UserFile:   "settings.json",
		SkillsDir:  ".claude/skills",
		Server: Server{
			File: mcpFile, ByHand: "run: claude mcp add gitmem -- gitmem mcp", ApprovalKey: claudeApprovalKey,
			StartedFrom: claudeServerFiles,
		},
		Personal:    true,
		Borrowed:    true,
		TrustStep:   "start a new session, and trust this folder if asked",
		check:       checkClaude,
		pluginOn:    claudePluginOn,
		MemoryKey:   claudeMemoryKey,
		MemoryDir:   claudeMemoryDir,
		MemoryOffBy: claudeMemoryOffBy,
	},
	Instructions: Instructions{
		Files: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/rules"}, Fallback: "AGENTS.md", Imports: true,
	},
	Transcripts: Transcripts{
		Folders: []string{"projects"}, Recognise: isClaudeRecord, Parse: parseClaude,
	},
}

// finishClaude knows auto-dream's agent, and takes what came of a command or the model that a sub-agent got.
func finishClaude(p *payload, e *Event) {
	e.Consolidates = strings.HasPrefix(p.Agent, "aauto_dream-")
	type result struct {
		GitOperation  struct{ Commit struct{ SHA string } }
		ResolvedModel string
		Stdout        string
	}
	if e.Kind == AfterTool && e.MCPTool == "" && (e.Tool == ShellTool || e.Tool == AgentTool) {
		r := Part[result](p.Result)
		e.Commit, e.Launch.ActualModel = r.GitOperation.Commit.SHA, r.ResolvedModel
		e.guessPipedFailure(r.Stdout)
	}
}

// checkClaude leaves trust alone, since Claude Code asks for it by itself.
func checkClaude(_ *Client, p *project.Project) Checkup {
	result := Checkup{TrustUnknown: true, OnlyFromTop: !subfoldersLoadLocal(p.Root) && !claudePluginOn(p)}
	managed := jsonedit.Read(claudeManagedDir(), "managed-settings.json")
	switch {
	case managed.Raw("allowManagedHooksOnly") == "true":
		result.DisabledBy = "allowManagedHooksOnly"
	case firstSetting(append([]*jsonedit.Doc{managed}, claudeSettings(p)...), "disableAllHooks") == "true":
		result.DisabledBy = "disableAllHooks"
	}
	return result
}

// claudeManagedDir holds the settings that an administrator imposes.
func claudeManagedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}
