// Package cursor holds what gitmem knows about Cursor. It follows Cursor's
// documentation and its SDK; the client itself has not been run.
package cursor

import (
	"errors"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const (
	hooksFile  = ".cursor/hooks.json"
	serverFile = ".cursor/mcp.json"
)

// Client describes Cursor.
func Client() *client.Client {
	return &client.Client{
		Name:              "cursor",
		Title:             "Cursor",
		Home:              func() string { return client.HomeFolder("", ".cursor") },
		ProjectVariable:   "CURSOR_PROJECT_DIR",
		ShellVariable:     "CURSOR_AGENT",
		MCPName:           "cursor-vscode",
		Decode:            decode,
		Encode:            encode,
		Sent:              func(payload []byte) bool { return client.HasKey(payload, "conversation_id") },
		DropsEarlyContext: true,
		HidesServers:      true,
		Instructions:      client.Instructions{Files: []string{"AGENTS.md", ".cursor/rules", ".cursorrules"}},
		Setup: client.Setup{
			Hooks: hooks(), HooksFile: hooksFile, ServerFile: serverFile, UserFile: "hooks.json", SkillsDir: ".agents/skills",
			TrustStep: "trust this workspace, and turn on the gitmem server in its MCP settings",
			Register:  register, Check: check, Wrap: wrap,
		},
	}
}

func hooks() settings.Hooks {
	return settings.Hooks{Args: "hook --client cursor", Flat: true, Commented: true, List: settings.On(
		"sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "preCompact", "stop", "sessionEnd",
	)}
}

// wrap gives the lines that Cursor's CLI, and Cursor on Windows, run. The last
// one's payload really comes from a file, through Get-Content.
func wrap(command, payload string, powerShell bool) []string {
	if !powerShell {
		return []string{command + " <<'CURSOR_HOOK_EOF'\n" + payload + "\nCURSOR_HOOK_EOF"}
	}
	text := "@'\n" + payload + "\n'@"
	return []string{text + " | & " + command, text + " | & { $input | " + command + " }"}
}

func register(p *settings.Plan, r client.Registration) error {
	_, err := r.AddServer(p, serverFile, "add the command `gitmem mcp` to ~/.cursor/mcp.json")
	return errors.Join(err, hooks().AddTo(p, hooksFile))
}

func check(p *project.Project) client.Checkup {
	return client.Checkup{Server: settings.Peek(p.Root, serverFile).ServerCommand(), TrustUnknown: true}
}
