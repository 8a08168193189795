// Package claude holds what gitmem knows about Claude Code.
package claude

import "gitmem/internal/client"

// Client describes Claude Code.
func Client() *client.Client {
	return &client.Client{
		Name:            "claude",
		Title:           "Claude Code",
		Home:            home,
		ShellVariable:   "CLAUDE_CODE_SESSION_ID",
		SessionVariable: "CLAUDE_CODE_SESSION_ID",
		MCPName:         "claude-code",
		ProjectVariable: "CLAUDE_PROJECT_DIR",
		Decode:          client.StandardDecoder(client.StandardKind, decode),
		Encode:          client.StandardOutput,
		OwnsMemory:      true,
		PicksModels:     true,
		Instructions:    client.Instructions{Files: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/rules"}, Fallback: "AGENTS.md", Imports: true},
		Setup:           setup(),
		Transcripts:     client.Transcripts{Folders: []string{"projects"}, Recognise: recognise, Parse: parseLine},
	}
}

func home() string { return client.HomeFolder("CLAUDE_CONFIG_DIR", ".claude") }
