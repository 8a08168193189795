package codex

import (
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
)

const (
	hooksFile  = ".codex/hooks.json"
	configFile = ".codex/config.toml"
)

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: hooksFile, ServerFile: configFile, SkillsDir: ".agents/skills", PowerShell: true,
		TrustStep: "trust this project when asked, then approve gitmem's hooks when it asks for a review; until then they are skipped silently",
		Register:  register, Unregister: unregister, Check: check,
	}
}

// A rule may name any tool, so the hook before a call has no matcher.
func hooks() settings.Hooks {
	command := settings.ShellCommand("hook --client codex")
	if runtime.GOOS == "windows" { // either shell may run it, and a missing binary does not block
		command = "gitmem hook --client codex"
	}
	return settings.Hooks{Command: command, List: append(
		settings.On("SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop", "SessionEnd"),
		settings.Hook{Event: "PostToolUse", Matcher: "^(Bash|apply_patch|.*spawn_agent|mcp__gitmem__.*)$"},
	)}
}

func register(p *settings.Plan, r client.Registration) error {
	config, err := p.Open(configFile)
	if err != nil {
		return err
	}
	return errors.Join(
		p.Edit(hooksFile, func(s settings.JSON) error { return s.AddHooks(hooks()) }),
		addServer(p, r.ServerCommand(config)))
}

func unregister(p *settings.Plan, file, _ string) error {
	if file == configFile {
		return removeServer(p)
	}
	return p.Edit(file, settings.RemoveEntries)
}

func check(p *project.Project) client.Checkup {
	config, _ := fsutil.ReadTracked(filepath.Join(p.Root, configFile))
	server, _, _ := readServer(string(config))
	return client.Checkup{Server: server, Untrusted: !trusts(p)}
}

// trusts looks for an approval, whose key starts with the hooks file's path.
func trusts(p *project.Project) bool {
	var config struct {
		Hooks struct{ State map[string]struct{} }
	}
	data, _ := fsutil.ReadTracked(filepath.Join(home(), "config.toml"))
	if toml.Unmarshal(data, &config) != nil {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(config.Hooks.State)), func(key string) bool {
		return strings.HasPrefix(key, filepath.Join(p.Root, hooksFile)) || strings.HasPrefix(key, filepath.Join(p.MainRoot(), hooksFile))
	})
}
