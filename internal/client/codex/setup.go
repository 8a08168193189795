package codex

import (
	"errors"
	"os"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
)

const (
	hooksFile  = ".codex/hooks.json"
	configFile = ".codex/config.toml"
)

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: hooksFile, ServerFile: configFile, SkillsDir: ".agents/skills", UserFile: "hooks.json",
		TrustStep: "trust this project when asked, then approve gitmem's hooks when it asks for a review; until then they are skipped silently",
		Shell:     os.Getenv("SHELL"),
		Register:  register, Unregister: unregister, Check: check,
	}
}

// A rule may name any tool, so the hook before a call has no matcher.
func hooks() settings.Hooks {
	return settings.Hooks{Args: "hook --client codex", List: append(
		settings.On("SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop", "SessionEnd"),
		settings.Hook{Event: "PostToolUse", Matcher: "^(Bash|apply_patch|.*spawn_agent|mcp__.*)$"},
	)}
}

func register(p *settings.Plan, r client.Registration) error {
	config, err := p.Open(configFile)
	if err != nil {
		return err
	}
	return errors.Join(
		hooks().AddTo(p, hooksFile),
		addServer(p, r.ServerCommand(config)))
}

func unregister(p *settings.Plan, file, _ string) error {
	if file == configFile {
		return removeServer(p)
	}
	return hooks().RemoveFrom(p, file)
}
