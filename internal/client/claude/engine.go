package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

func engineConfig(p *project.Project) (file string, hooked bool) {
	return ".claude/claude-memory.config.json", slices.ContainsFunc([]string{localFile, sharedFile}, func(name string) bool {
		return len(settings.Peek(p.Root, name).FindHooks(isEngineHook)) > 0
	})
}

// isEngineHook recognises the hooks that claude-memory-engine installs.
func isEngineHook(command string) bool { return strings.Contains(command, "cme_hook.sh") }

func removeEngineHooks(s settings.JSON) error {
	if len(s.FindHooks(isEngineHook)) == 0 {
		return nil
	}
	// Take out gitmem's own hooks first, so that neither saved text holds them.
	// The empty object stays, to keep its place among the other settings.
	if err := s.RemoveHooks(settings.IsGitmemHook); err != nil {
		return err
	}
	before := s.Raw("hooks")
	settings.SetKey(&s.Undo.Empty, "hooks", "{}")
	if err := s.RemoveHooks(isEngineHook); err != nil {
		return err
	}
	s.Undo.Engine = &settings.Swap{Before: before, After: s.Raw("hooks")}
	return nil
}

// putBackEngineHooks undoes removeEngineHooks, once gitmem's hooks are gone.
func putBackEngineHooks(s settings.JSON) error {
	swap := s.Undo.Engine
	if swap == nil || len(s.FindHooks(isEngineHook)) > 0 {
		return nil
	}
	if s.Raw("hooks") == swap.After {
		return s.SetRaw([]string{"hooks"}, swap.Before)
	}
	doc, err := jsonedit.Parse([]byte(`{"hooks":`+swap.Before+`}`), false)
	if err != nil {
		return err
	}
	for _, h := range (settings.JSON{Doc: doc}).FindHooks(isEngineHook) {
		group := settings.HookGroup{Matcher: h.Matcher, Hooks: []any{json.RawMessage(doc.Raw(h.Path...))}}
		if err := s.Insert([]string{"hooks", h.Event}, "", group); err != nil {
			return err
		}
	}
	return nil
}
