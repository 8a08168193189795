// Package gemini holds what gitmem knows about Gemini CLI.
package gemini

import "gitmem/internal/client"

// Client describes Gemini CLI.
func Client() *client.Client {
	return &client.Client{
		Name:              "gemini",
		ProjectVariable:   "GEMINI_PROJECT_DIR",
		Decode:            client.StandardDecoder(kindOf, decodeTool),
		Encode:            encode,
		DropsEarlyContext: true,
	}
}
