// Package opencode holds what gitmem knows about OpenCode. It has no command
// hooks, so a small plugin calls gitmem for it and registers the MCP server.
package opencode

import (
	_ "embed"
	"os"
	"path/filepath"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

//go:embed plugin.js
var plugin string

const pluginFile = ".opencode/plugins/gitmem.js"

// Client describes OpenCode.
func Client() *client.Client {
	hooks := settings.Hooks{Args: "hook --client opencode", Plugin: plugin}
	return &client.Client{
		Name:              "opencode",
		Title:             "OpenCode",
		Home:              home,
		ShellVariable:     "OPENCODE_SESSION_ID", // set by the plugin
		SessionVariable:   "OPENCODE_SESSION_ID",
		MCPName:           "opencode",
		Decode:            decode,
		Encode:            encode,
		DropsEarlyContext: true,
		Transcripts:       client.Transcripts{Database: database, Query: query, Recognise: recognise, Parse: parseLine},
		Instructions:      client.Instructions{Files: []string{"AGENTS.md"}, Fallback: "CLAUDE.md"},
		Setup: client.Setup{
			Hooks: hooks, HooksFile: pluginFile, UserFile: "plugins/gitmem.js", SkillsDir: ".agents/skills",
			TrustStep: "start it again; it loads the plugin without asking",
			Register:  func(p *settings.Plan, _ client.Registration) error { return hooks.AddTo(p, pluginFile) },
			Check:     check,
		},
	}
}

func home() string {
	if dir := client.HomeFolder("XDG_CONFIG_HOME", ".config"); dir != "" {
		return filepath.Join(dir, "opencode")
	}
	return ""
}

func check(*project.Project) client.Checkup {
	for _, variable := range []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"} {
		if value := os.Getenv(variable); value == "1" || value == "true" {
			return client.Checkup{DisabledBy: variable}
		}
	}
	return client.Checkup{}
}
