package copilot

import (
	"errors"
	"os"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const hooksFile = ".github/hooks/gitmem.json"

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: hooksFile, ServerFile: client.MCPFile, UserFile: "hooks/gitmem.json", SkillsDir: ".agents/skills", Borrowed: true,
		TrustStep: "trust this folder when asked, and have it remembered",
		Shell:     "bash",
		Register:  register, Check: check,
	}
}

// Under Claude Code's event names, Copilot sends the same payloads as it does to
// Claude Code's entries. A sub-agent's task arrives as a prompt.
func hooks() settings.Hooks {
	return settings.Hooks{Args: "hook --client copilot", Flat: true, TimeoutSec: true, List: settings.On(
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PreCompact", "Stop", "SessionEnd",
	)}
}

func register(p *settings.Plan, r client.Registration) error {
	_, err := r.AddServer(p, client.MCPFile, "run: copilot mcp add gitmem -- gitmem mcp")
	return errors.Join(err, hooks().AddTo(p, hooksFile))
}

func check(p *project.Project) client.Checkup {
	result := client.Checkup{Server: settings.Peek(p.Root, client.MCPFile).ServerCommand()}
	state := settings.Peek(home(), "config.json")
	scopes := []settings.JSON{
		settings.Peek(p.Root, hooksFile), settings.Peek(p.Root, ".github/copilot/settings.local.json"),
		settings.Peek(p.Root, ".github/copilot/settings.json"), settings.Peek(home(), "settings.json"), state,
	}
	if settings.First(scopes, "disableAllHooks") == "true" {
		result.DisabledBy = "disableAllHooks"
	}
	var folders []string
	state.Decode(&folders, "trustedFolders")
	trusted := slices.ContainsFunc(folders, func(dir string) bool {
		_, inside := project.Within(project.RealPath(dir), p.Root)
		return inside
	})
	if !trusted && os.Getenv("COPILOT_ALLOW_ALL") != "true" {
		result.Untrusted = "has no record that you trust this folder"
	}
	return result
}
