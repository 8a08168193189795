// Package codex holds what gitmem knows about Codex CLI.
package codex

import "gitmem/internal/client"

// Client describes Codex CLI.
func Client() *client.Client {
	return &client.Client{
		Name:        "codex",
		Decode:      client.StandardDecoder(client.StandardKind, decodeTool),
		Encode:      client.StandardOutput,
		CountsBytes: true,
		TurnMark:    `"type":"token_count"`,
	}
}
