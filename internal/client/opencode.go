package client

import (
	_ "embed"
	"os"

	"gitmem/internal/project"
)

//go:embed opencode_plugin.js
var openCodePlugin string

// openCode has no command hooks, so a small plugin calls gitmem for it and
// registers the MCP server. The events and replies are those of that plugin.
var openCode = Client{
	Name:            "opencode",
	Title:           "OpenCode",
	home:            folder{variable: "XDG_CONFIG_HOME", otherwise: ".config", below: "opencode"},
	ShellVariable:   "OPENCODE_SESSION_ID", // set by the plugin
	SessionVariable: "OPENCODE_SESSION_ID",
	MCPName:         "opencode",

	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "UserPromptSubmit", kind: UserPrompt},
		{name: "PreToolUse", kind: BeforeTool},
		{name: "PostToolUse", kind: AfterTool},
		{name: "PostToolBatch", kind: ModelTurn},
		{name: "SubagentStart", kind: SubagentStart},
		{name: "PreCompact", compacts: true},
		{name: "Stop", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
	},
	tools: []tool{
		{names: "read", does: reads, file: "filePath"},
		{names: "grep", does: searches, file: "path", glob: "include"},
		{names: "write", does: writes, file: "filePath", text: "content"},
		{names: "edit", does: replaces, file: "filePath", old: "oldString", text: "newString"},
		{names: "apply_patch patch", does: patches, text: "patchText"},
		{names: "bash", does: runs, command: "command", dir: "workdir"},
		{names: "task", does: delegates, text: "prompt", agent: "subagent_type"},
		{names: "*_*", does: callsMCP},
	},
	replies:    replyShapes{`"context":TEXT`, `"refusal":TEXT`, `"block":TEXT`, "user"},
	finish:     finishOpenCode,
	unattended: func(p *payload) bool { return p.Unattended },

	Setup: Setup{
		HooksFile: ".opencode/plugins/gitmem.js",
		UserFile:  "plugins/gitmem.js",
		SkillsDir: ".agents/skills",
		Format:    Format{plugin: &openCodePlugin},
		TrustStep: "start it again; it loads the plugin without asking",
		check:     checkOpenCode,
	},
	Instructions: Instructions{Files: []string{"AGENTS.md"}, Fallback: "CLAUDE.md"},
	Transcripts: Transcripts{
		Database: openCodeDatabase, Query: openCodeQuery, Recognise: isOpenCodeRecord, Parse: parseOpenCode,
	},
}

type openCodeFields struct {
	Unattended bool `json:"unattended"`
	// KeepsContext is sent by a plugin that adds context from before a call to its result. The first one did not.
	KeepsContext bool `json:"keeps_context"`
}

// finishOpenCode takes how a command ended. The plugin sends no other tool's result.
func finishOpenCode(p *payload, e *Event) {
	e.DropsEarlyContext = !p.KeepsContext
	type result struct {
		Output string
		Exit   int
	}
	if r := Part[result](p.Result); r.Exit != 0 {
		e.Failed, e.Output = true, r.Output
	} else {
		e.guessPipedFailure(r.Output)
	}
}

func checkOpenCode(*Client, *project.Project) Checkup {
	for _, variable := range []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"} {
		if among(os.Getenv(variable), "1 true") {
			return Checkup{DisabledBy: variable}
		}
	}
	return Checkup{}
}
