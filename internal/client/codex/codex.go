// Package codex holds what gitmem knows about Codex CLI.
package codex

import "gitmem/internal/client"

// Client describes Codex CLI.
func Client() *client.Client {
	return &client.Client{
		Name:            "codex",
		Title:           "Codex",
		Home:            home,
		ShellVariable:   "CODEX_SESSION_ID",
		SessionVariable: "CODEX_SESSION_ID",
		MCPName:         "codex-mcp-client",
		MCPSession:      mcpSession,
		Instructions:    client.Instructions{Files: []string{"AGENTS.md", "AGENTS.override.md"}},
		Decode:          client.StandardDecoder(client.StandardKind, decode),
		Encode:          client.StandardOutput,
		CountsBytes:     true,
		TurnMark:        `"type":"token_count"`,
		Setup:           setup(),
		Transcripts:     client.Transcripts{Folders: []string{"sessions", "archived_sessions"}, Recognise: recognise, Parse: parseLine},
	}
}

func home() string { return client.HomeFolder("CODEX_HOME", ".codex") }

func mcpSession(meta map[string]any) string {
	turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
	session, _ := turn["session_id"].(string)
	return session
}
