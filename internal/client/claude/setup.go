package claude

import (
	"errors"
	"runtime"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

const (
	localFile  = ".claude/settings.local.json"
	sharedFile = ".claude/settings.json"

	approvedKey = "enabledMcpjsonServers" // Claude Code starts these without asking
)

func setup() client.Setup {
	return client.Setup{
		Hooks: hooks(), HooksFile: localFile, ServerFile: client.MCPFile, SharedFile: sharedFile,
		UserFile: "settings.json", SkillsDir: ".claude/skills", Personal: true, Borrowed: true,
		TrustStep: "start a new session, and trust this folder if asked",
		Register:  register, Unregister: unregister, Check: check,
		MemoryDir: autoMemoryDir, MemoryOffBy: memoryOffBy, EngineConfig: engineConfig,
	}
}

// A rule may name any tool, so the hook before a call has no matcher.
func hooks() settings.Hooks {
	// Cursor rewrites each alternative that it knows, and one for MCP only if it has a server and a tool.
	const watched = "^(Read|Grep|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Monitor|Agent|Task|mcp__.*__.*)$"
	return settings.Hooks{Args: "hook", List: append(
		settings.On("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "SubagentStart", "Stop", "SessionEnd"),
		settings.Hook{Event: "PostToolUse", Matcher: watched},
		settings.Hook{Event: "PostToolUseFailure", Matcher: "Bash|PowerShell|Monitor"},
	)}
}

func register(p *settings.Plan, r client.Registration) error {
	ownServer, err := r.AddServer(p, client.MCPFile, "run: claude mcp add gitmem -- gitmem mcp")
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

// check leaves trust alone, since Claude Code asks for it by itself.
func check(p *project.Project) client.Checkup {
	result := client.Checkup{
		Server: settings.Peek(p.Root, client.MCPFile).ServerCommand(), TrustUnknown: true, OnlyFromTop: !subfoldersLoadLocal(p.Root),
	}
	managed := settings.Peek(managedDir(), "managed-settings.json")
	switch {
	case managed.Raw("allowManagedHooksOnly") == "true":
		result.DisabledBy = "allowManagedHooksOnly"
	case settings.First(append([]settings.JSON{managed}, scopes(p)...), "disableAllHooks") == "true":
		result.DisabledBy = "disableAllHooks"
	}
	return result
}

// managedDir holds the settings that an administrator imposes.
func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}
