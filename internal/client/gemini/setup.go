package gemini

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const settingsFile = ".gemini/settings.json"

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: settingsFile, ServerFile: settingsFile, SkillsDir: ".agents/skills", PowerShell: true,
		TrustStep: "start it in the project's top folder and trust that folder when asked",
		Register:  register, Unregister: unregister, Check: check,
	}
}

// A rule may name any tool, and its advice arrives after the call, so neither
// tool hook has a matcher.
func hooks() settings.Hooks {
	command := settings.ShellCommand
	if runtime.GOOS == "windows" {
		command = settings.PowerShellCommand
	}
	return settings.Hooks{
		Command: command("hook --client gemini"), Label: "gitmem", Milliseconds: true,
		List: settings.On("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd"),
	}
}

func register(p *settings.Plan, r client.Registration) error {
	return p.EditCommented(settingsFile, func(s settings.JSON) error {
		if err := s.AddHooks(hooks()); err != nil {
			return err
		}
		return s.AddServer(settings.Server{Command: r.ServerCommand(s.File), Args: []string{"mcp"}, Trust: true})
	})
}

func unregister(p *settings.Plan, file, _ string) error {
	return p.EditCommented(file, settings.RemoveEntries)
}

func check(p *project.Project) client.Checkup {
	local, user := settings.Peek(p.Root, settingsFile), settings.Peek(home(), "settings.json")
	result := client.Checkup{Server: local.ServerCommand()}
	if settings.First([]settings.JSON{local, user}, "hooksConfig", "enabled") == "false" {
		result.DisabledBy = "hooksConfig.enabled"
	}
	result.Untrusted = user.Raw("security", "folderTrust", "enabled") != "false" && !trusts(p.Root)
	return result
}

func trusts(root string) bool {
	folders := settings.Peek(home(), "trustedFolders.json")
	return os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || slices.ContainsFunc(folders.Keys(), func(dir string) bool {
		level := folders.Text(dir)
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(dir)
		}
		_, inside := project.Within(project.RealPath(dir), root)
		return inside && strings.HasPrefix(level, "TRUST_")
	})
}
