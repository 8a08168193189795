package client

import "cmp"

// cursor follows Cursor's documentation and its SDK; the client itself has not been run.
var cursor = Client{
	Name:              "cursor",
	Title:             "Cursor",
	home:              folder{below: ".cursor"},
	ProjectVariable:   "CURSOR_PROJECT_DIR",
	ShellVariable:     "CURSOR_AGENT",
	SessionVariable:   "CURSOR_CONVERSATION_ID",
	MCPName:           "cursor-vscode",
	dropsEarlyContext: true, // its SDK carries that, but every version takes it after the call

	events: []hookEvent{
		{name: "sessionStart", kind: SessionStart},
		{name: "beforeSubmitPrompt", kind: UserPrompt},
		{name: "preToolUse", kind: BeforeTool},
		{name: "postToolUse", kind: AfterTool},
		{name: "postToolUseFailure", kind: AfterTool, failed: true},
		{name: "preCompact", compacts: true},
		{name: "stop", kind: Stop},
		{name: "sessionEnd", kind: SessionEnd},
	},
	// A path and a content have two spellings: the documentation gives the arguments of Shell alone.
	tools: []tool{
		{names: "Read", does: reads, file: "file_path path"},
		{names: "Grep", does: searches, file: "file_path path", glob: "glob"},
		{names: "Write", when: "content contents", does: writes, file: "file_path path", text: "content contents"},
		{names: "Write", does: replaces, file: "file_path path", old: "old_string", text: "new_string"},
		{names: "Delete", does: removes, file: "file_path path"},
		{names: "Shell", does: runs, command: "command", dir: "working_directory"},
		{names: "Task", does: delegates, text: "prompt", agent: "subagent_type"},
		{names: "MCP:*", does: callsMCP},
	},
	replies: replyShapes{
		context: `"additional_context":TEXT`,
		// Some versions give the model only the user's message.
		refusal: `"permission":"deny","agent_message":TEXT,"user_message":TEXT`,
		block:   `"followup_message":TEXT`,
		userKey: "user_message",
	},
	sent:       func(p *payload) bool { return p.Conversation != "" },
	normalize:  normalizeCursor,
	finish:     readCursorResult,
	unattended: func(p *payload) bool { return p.Background },

	Setup: Setup{
		HooksFile: ".cursor/hooks.json",
		UserFile:  "hooks.json",
		SkillsDir: ".agents/skills",
		Format:    Format{Flat: true, Commented: true},
		Server: Server{
			File: ".cursor/mcp.json", ProjectDir: "${workspaceFolder}",
			ByHand: "add the command `gitmem -C ${workspaceFolder} mcp` to ~/.cursor/mcp.json",
		},
		Wrap:      wrapAsCursor,
		TrustStep: "trust this workspace, and turn on the gitmem server in its MCP settings",
	},
	Instructions: Instructions{Files: []string{"AGENTS.md", ".cursor/rules", ".cursorrules"}},
}

type cursorFields struct {
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	Output       string   `json:"tool_output"` // JSON, as a string
	Failure      string   `json:"error_message"`
	Status       string   `json:"status"`
	Loops        int      `json:"loop_count"`
	Background   bool     `json:"is_background_agent"`
}

func normalizeCursor(p *payload) {
	p.Session, p.Error = cmp.Or(p.Conversation, p.Session), cmp.Or(p.Failure, p.Error)
	if p.Cwd == "" && len(p.Roots) > 0 {
		p.Cwd = p.Roots[0]
		if len(p.Cwd) > 3 && p.Cwd[0] == '/' && p.Cwd[2] == ':' { // as in /c:/work
			p.Cwd = p.Cwd[1:]
		}
	}
	// A follow-up would start the agent again after the user has stopped it.
	p.StopActive = p.Loops > 0 || p.Status == "aborted" || p.Status == "error"
}

// readCursorResult takes how a command ended.
func readCursorResult(p *payload, e *Event) {
	type result struct {
		ExitCode               int
		Output, Stdout, Stderr string
	}
	if p.Tool != "Shell" {
		return
	}
	if r := Part[result]([]byte(p.Output)); r.ExitCode != 0 {
		e.Failed, e.Output = true, r.Output+r.Stdout+r.Stderr
	}
}

// wrapAsCursor gives the lines that Cursor's CLI, and Cursor on Windows, run. The
// last one's payload really comes from a file, through Get-Content.
func wrapAsCursor(command, payload string, powerShell bool) []string {
	if !powerShell {
		return []string{command + " <<'CURSOR_HOOK_EOF'\n" + payload + "\nCURSOR_HOOK_EOF"}
	}
	text := "@'\n" + payload + "\n'@"
	return []string{text + " | & " + command, text + " | & { $input | " + command + " }"}
}
