package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const settingsFile = ".gemini/settings.json"

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: settingsFile, ServerFile: settingsFile, SkillsDir: ".agents/skills", UserFile: "settings.json",
		TrustStep: "start it in the project's top folder and trust that folder when asked",
		Shell:     "bash",
		Register:  register, Check: check,
	}
}

// A rule may name any tool, and its advice arrives after the call, so neither
// tool hook has a matcher.
func hooks() settings.Hooks {
	return settings.Hooks{
		Args: "hook --client gemini", Commented: true, Label: "gitmem", Milliseconds: true,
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

func check(p *project.Project) client.Checkup {
	local, user := settings.Peek(p.Root, settingsFile), settings.Peek(home(), "settings.json")
	result := client.Checkup{Server: local.ServerCommand()}
	if dir, err := os.Getwd(); err == nil {
		result.OnlyFromTop = project.RealPath(dir) != p.Root // the trust step says so; repeat it only in a subfolder
	}
	scopes := []settings.JSON{local, user}
	if settings.First(scopes, "hooksConfig", "enabled") == "false" {
		result.DisabledBy = "hooksConfig.enabled"
	}
	for _, scope := range scopes {
		var names []string
		if scope.Decode(&names, "hooksConfig", "disabled") && slices.Contains(names, hooks().Label) {
			result.DisabledBy = "gitmem in hooksConfig.disabled"
		}
	}
	if user.Raw("security", "folderTrust", "enabled") != "false" && !trusts(p.Root) {
		result.Untrusted = "has no record that you trust this folder"
	}
	return result
}

// trusts applies the rule with the longest path, as Gemini does: a folder that
// is marked DO_NOT_TRUST stays so inside a trusted one.
func trusts(root string) bool {
	if forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		return forced == "true"
	}
	folders := settings.Peek(filepath.Split(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home(), "trustedFolders.json"))))
	trusted, longest := false, -1
	for _, rule := range folders.Keys() {
		level, dir := folders.Text(rule), rule
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if _, inside := project.Within(project.RealPath(dir), root); inside && len(rule) > longest {
			trusted, longest = strings.HasPrefix(level, "TRUST_"), len(rule)
		}
	}
	return trusted
}
