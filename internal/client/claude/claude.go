// Package claude holds what gitmem knows about Claude Code.
package claude

import "gitmem/internal/client"

// Client describes Claude Code.
func Client() *client.Client {
	return &client.Client{
		Name:            "claude",
		ProjectVariable: "CLAUDE_PROJECT_DIR",
		Decode:          client.StandardDecoder(client.StandardKind, decodeTool),
		Encode:          client.StandardOutput,
		OwnsMemory:      true,
		PicksModels:     true,
	}
}
