// Package gemini holds what gitmem knows about Gemini CLI.
package gemini

import (
	"path/filepath"

	"gitmem/internal/client"
)

// Client describes Gemini CLI.
func Client() *client.Client {
	return &client.Client{
		Name:              "gemini",
		Title:             "Gemini CLI",
		Home:              home,
		ShellVariable:     "GEMINI_CLI",
		MCPName:           "gemini-cli-mcp-client",
		ProjectVariable:   "GEMINI_PROJECT_DIR",
		Instructions:      client.Instructions{Files: []string{"GEMINI.md"}, Imports: true},
		Decode:            client.StandardDecoder(kindOf, decode),
		Encode:            encode,
		DropsEarlyContext: true,
		Setup:             setup(),
		Transcripts:       client.Transcripts{Folders: []string{"tmp"}, Recognise: recognise, Parse: parseLine, Project: notedProject},
	}
}

// home is under GEMINI_CLI_HOME, which stands for the user's home folder.
func home() string {
	if dir := client.HomeFolder("GEMINI_CLI_HOME"); dir != "" {
		return filepath.Join(dir, ".gemini")
	}
	return ""
}
