package claude

import (
	"errors"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const (
	localFile  = ".claude/settings.local.json"
	sharedFile = ".claude/settings.json"
	mcpFile    = ".mcp.json"

	approvedKey = "enabledMcpjsonServers" // Claude Code starts these without asking
)

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: localFile, ServerFile: mcpFile, SharedFile: sharedFile, SkillsDir: ".claude/skills", Personal: true,
		TrustStep: "start a new session, and trust this folder if asked",
		Register:  register, Unregister: unregister, Check: check, MemoryDir: autoMemoryDir, EngineConfig: engineConfig,
	}
}

// A rule may name any tool, so the hook before a call has no matcher.
func hooks() settings.Hooks {
	return settings.Hooks{Command: settings.ShellCommand("hook"), List: append(
		settings.On("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "SubagentStart", "Stop", "SessionEnd"),
		settings.Hook{Event: "PostToolUse", Matcher: "^(Read|Grep|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Agent|Task|mcp__gitmem__.*)$"},
		settings.Hook{Event: "PostToolUseFailure", Matcher: "Bash|PowerShell"},
	)}
}

func register(p *settings.Plan, r client.Registration) error {
	// Claude Code works without the server, so leave a tracked file alone: the
	// whole team would get the change.
	ownServer := false
	err := p.Edit(mcpFile, func(s settings.JSON) error {
		if p.Tracks(mcpFile) {
			if !s.HasServer() {
				p.Note("%s is tracked and was left alone; for gitmem's MCP tools run: claude mcp add gitmem -- gitmem mcp", mcpFile)
			}
			return nil
		}
		err := s.AddServer(settings.Server{Command: r.ServerCommand(s.File), Args: []string{"mcp"}})
		ownServer = s.OwnsServer()
		return err
	})
	if err != nil {
		return err
	}
	err = p.Edit(localFile, func(s settings.JSON) error {
		if err := redirectMemory(s, r.Lessons); err != nil {
			return err
		}
		if ownServer { // never approve a command that someone else put there
			if err := approveServer(s); err != nil {
				return err
			}
		}
		if r.ReplaceEngine {
			if err := removeEngineHooks(s); err != nil {
				return err
			}
		}
		return s.AddHooks(hooks())
	})
	if err != nil {
		return err
	}
	return p.Edit(sharedFile, func(s settings.JSON) error {
		wanted := r.Shared || len(s.FindHooks(settings.IsGitmemHook)) > 0
		if r.ReplaceEngine {
			if err := removeEngineHooks(s); err != nil {
				return err
			}
		}
		// Claude Code runs a command once only if both files spell it alike.
		if wanted {
			return s.AddHooks(hooks())
		}
		return nil
	})
}

func unregister(p *settings.Plan, file, lessons string) error {
	return p.Edit(file, func(s settings.JSON) error {
		err := errors.Join(settings.RemoveEntries(s), putBackEngineHooks(s), withdrawApproval(s))
		// Keep a folder that the user has chosen since init.
		if dir := s.Text(memoryKey); err == nil && dir != "" && (dir == s.Undo.Lessons || dir == lessons) {
			err = s.PutBack(memoryKey)
		}
		return err
	})
}

func approvalIndex(s settings.JSON) string {
	for _, i := range s.Keys(approvedKey) {
		if s.Text(approvedKey, i) == "gitmem" {
			return i
		}
	}
	return ""
}

func approveServer(s settings.JSON) error {
	if approvalIndex(s) != "" {
		return nil
	}
	settings.SetKey(&s.Undo.Replaced, approvedKey, "")
	return s.Insert([]string{approvedKey}, "", "gitmem")
}

func withdrawApproval(s settings.JSON) error {
	if i := approvalIndex(s); i != "" && s.Replaced(approvedKey) {
		return s.Remove(approvedKey, i)
	}
	return nil
}

// check never reports a lack of trust, since Claude Code asks for it by itself.
func check(p *project.Project) client.Checkup {
	result := client.Checkup{Server: settings.Peek(p.Root, mcpFile).ServerCommand()}
	all := scopes(p)
	if settings.First(all, "disableAllHooks") == "true" {
		result.DisabledBy = "disableAllHooks"
	}
	if settings.First(all, "autoMemoryEnabled") == "false" {
		result.MemoryOffBy = "autoMemoryEnabled"
	}
	return result
}
