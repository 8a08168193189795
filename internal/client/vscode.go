package client

import (
	"cmp"
	"os"
	"strings"
	"unicode"
)

// vsCode is VS Code's agent in its Local harness; its Copilot harness is [copilot]. It follows
// the documentation and the extension's source; the client itself has not been run.
var vsCode = Client{
	Name:    "vscode",
	Title:   "VS Code",
	MCPName: "Visual Studio Code",

	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "UserPromptSubmit", kind: UserPrompt},
		{name: "PreToolUse", kind: BeforeTool},
		{name: "PostToolUse", kind: AfterTool},
		{name: "SubagentStart", kind: SubagentStart},
		{name: "PreCompact", compacts: true},
		{name: "Stop", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
	},
	tools: []tool{
		{names: "read_file", does: reads, file: "filePath"},
		{names: "grep_search", does: searches, glob: "includePattern"},
		{names: "create_file", does: writes, file: "filePath", text: "content"},
		{names: "replace_string_in_file multi_replace_string_in_file", does: replaces,
			file: "filePath", old: "oldString", text: "newString", list: "replacements"},
		{names: "insert_edit_into_file edit_notebook_file editFiles", does: replaces,
			file: "files filePath", text: "code newCode"},
		{names: "apply_patch", does: patches, text: "input"},
		{names: "run_in_terminal runTerminalCommand", does: runs, command: "command"},
		{names: "create_and_run_task", does: runs, command: "task.command task.args"},
		{names: "runSubagent", does: delegates, text: "prompt", agent: "agentName"},
		{names: "mcp_*_*", does: callsMCP},
	},
	replies: replyShapes{standardContext, standardRefusal, forEvent + standardBlock + "}", standardUserKey},
	sent:    sentByVSCode,
	normalize: func(p *payload) {
		p.Event, p.Session = cmp.Or(p.CamelEvent, p.Event), cmp.Or(p.CamelSession, p.Session)
	},
	finish: func(p *payload, e *Event) {
		if e.Tool == ShellTool && e.MCPTool == "" {
			e.guessFailure(Part[string](p.Result))
		}
	},

	Setup: Setup{
		host:      &copilot,
		TrustStep: "trust this workspace, and leave the setting chat.useHooks on",
	},
	Instructions: Instructions{Files: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"}},
}

type vsCodeFields struct {
	CamelEvent   string `json:"hookEventName"`
	CamelSession string `json:"sessionId"`
}

// sentByVSCode knows the documented spelling of the event's name, and the folder in
// which VS Code keeps transcripts. A payload that names no transcript looks like
// Copilot CLI's, except for the tool's name and what a stop says.
func sentByVSCode(p *payload) bool {
	switch {
	case p.CamelEvent != "":
		return true
	case p.Timestamp == nil:
		return false
	case p.Transcript != "" || os.Getenv("COPILOT_PROJECT_DIR") != "":
		return strings.Contains(p.Transcript, "GitHub.copilot-chat")
	case p.Event == "Stop":
		return p.StopReason == nil
	}
	// Copilot CLI gives its own tools Claude Code's names, and MCP tools a hyphen.
	return strings.HasPrefix(p.Tool, "mcp_") ||
		p.Tool != "" && unicode.IsLower(rune(p.Tool[0])) && !strings.Contains(p.Tool, "-")
}
