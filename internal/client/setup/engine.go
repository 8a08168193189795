package setup

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/jsonedit"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
)

// engineConfig holds the settings of claude-memory-engine, a tool that gitmem can
// replace. It runs in the client that keeps a memory of its own.
const engineConfig = ".claude/claude-memory.config.json"

// offerToReplaceEngine reports whether claude-memory-engine's hooks are to go.
func offerToReplaceEngine(p *project.Project, want registration, confirm func(string) bool, report *Report) bool {
	replace := want.replaceEngine
	for _, c := range clientsNamed(want.clients) {
		if !c.OwnsMemory {
			continue
		}
		if !replace && hasEngineHooks(c, p) {
			replace = confirm("claude-memory-engine's hooks are registered here. Replace them with gitmem's?")
			if !replace {
				report.note("claude-memory-engine's hooks are still registered, so both tools will answer; " +
					"`gitmem init --replace-engine` takes them out")
			}
		}
		if replace && fsutil.Exists(filepath.Join(p.Root, engineConfig)) {
			report.note("`gitmem import %s` carries over claude-memory-engine's settings", engineConfig)
		}
	}
	return replace
}

func hasEngineHooks(c *client.Client, p *project.Project) bool {
	return slices.ContainsFunc(c.Files(), func(name string) bool {
		return len(client.FindHooks(jsonedit.Read(p.Root, name), isEngineHook)) > 0
	})
}

// isEngineHook recognises the hooks that claude-memory-engine installs.
func isEngineHook(command string) bool { return strings.Contains(command, "cme_hook.sh") }

func removeEngineHooks(s jsonFile) error {
	if len(client.FindHooks(s.Doc, isEngineHook)) == 0 {
		return nil
	}
	// Take out gitmem's own hooks first, so that neither saved text holds them.
	// The empty object stays, to keep its place among the other settings.
	if err := s.removeHooks(client.IsGitmemHook); err != nil {
		return err
	}
	before := s.Raw("hooks")
	setKey(&s.undo.Empty, "hooks", "{}")
	if err := s.removeHooks(isEngineHook); err != nil {
		return err
	}
	s.undo.Engine = &swap{Before: before, After: s.Raw("hooks")}
	return nil
}

// putBackEngineHooks undoes removeEngineHooks, once gitmem's hooks are gone.
func putBackEngineHooks(s jsonFile) error {
	was := s.undo.Engine
	if was == nil || len(client.FindHooks(s.Doc, isEngineHook)) > 0 {
		return nil
	}
	if s.Raw("hooks") == was.After {
		return s.SetRaw([]string{"hooks"}, was.Before)
	}
	doc, err := jsonedit.Parse([]byte(`{"hooks":`+was.Before+`}`), false)
	if err != nil {
		return err
	}
	for _, h := range client.FindHooks(doc, isEngineHook) {
		group := client.HookGroup{Matcher: h.Matcher, Hooks: []any{json.RawMessage(doc.Raw(h.Path...))}}
		if err := s.insert([]string{"hooks", h.Event}, "", group); err != nil {
			return err
		}
	}
	return nil
}
