// Package vscode holds what gitmem knows about the agent of VS Code. It follows
// VS Code's documentation; the client itself has not been run.
package vscode

import (
	"gitmem/internal/client"
	"gitmem/internal/client/copilot"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

// Client describes VS Code's agent.
func Client() *client.Client {
	// It loads Copilot CLI's files, so it needs none of its own.
	host := copilot.Client()
	setup := host.Setup
	setup.UserFile, setup.Shell = "", ""
	setup.TrustStep = "trust this workspace, and leave the setting chat.useHooks on"
	setup.Check = func(p *project.Project) client.Checkup {
		return client.Checkup{Server: settings.Peek(p.Root, setup.ServerFile).ServerCommand(), TrustUnknown: true}
	}
	return &client.Client{
		Name:         "vscode",
		Title:        "VS Code",
		Home:         func() string { return "" },
		MCPName:      "Visual Studio Code",
		Decode:       decode,
		Encode:       encode,
		Sent:         sent,
		Instructions: client.Instructions{Files: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"}},
		Setup:        setup,
	}
}
