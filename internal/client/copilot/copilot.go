// Package copilot holds what gitmem knows about GitHub Copilot CLI. Copilot's
// cloud agent runs the same hooks.
package copilot

import "gitmem/internal/client"

// Client describes Copilot CLI.
func Client() *client.Client {
	return &client.Client{
		Name:            "copilot",
		Title:           "Copilot CLI",
		Home:            home,
		ProjectVariable: "COPILOT_PROJECT_DIR",
		ShellVariable:   "COPILOT_AGENT_SESSION_ID",
		SessionVariable: "COPILOT_AGENT_SESSION_ID",
		MCPName:         "copilot-cli",
		Decode:          decode,
		Encode:          encode,
		Sent:            sent,
		CountsBytes:     true,
		TurnMark:        `"type":"assistant.turn_end"`,
		LogsLate:        true,
		Instructions:    client.Instructions{Files: []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md", ".github/instructions"}},
		Setup:           setup(),
		Transcripts:     client.Transcripts{Folders: []string{sessionsDir}, Recognise: recognise, Parse: parseLine},
	}
}

func home() string { return client.HomeFolder("COPILOT_HOME", ".copilot") }
