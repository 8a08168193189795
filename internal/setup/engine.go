package setup

import (
	"encoding/json"
	"slices"
	"strings"

	"gitmem/internal/project"
	"gitmem/internal/setup/jsonedit"
)

const engineConfigFile = ".claude/claude-memory.config.json"

func hasEngineHooks(p *project.Project) bool {
	return slices.ContainsFunc([]string{claudeLocalFile, claudeSharedFile}, func(name string) bool {
		return len(checkoutAt(p).peek(name).findHooks(isEngineHook)) > 0
	})
}

// isEngineHook recognises the hooks that claude-memory-engine installs.
func isEngineHook(command string) bool { return strings.Contains(command, "cme_hook.sh") }

// An engineSwap is a file's hooks object before and after claude-memory-engine's
// hooks were taken out of it.
type engineSwap struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func (s settings) removeEngineHooks() error {
	if len(s.findHooks(isEngineHook)) == 0 {
		return nil
	}
	// gitmem's own go too, since the two texts must be free of them. The object
	// stays, to keep its place among the other settings.
	if err := s.removeHooks(isGitmemHook); err != nil {
		return err
	}
	before := s.Raw("hooks")
	setKey(&s.undo.Empty, "hooks", "{}")
	if err := s.removeHooks(isEngineHook); err != nil {
		return err
	}
	s.undo.Engine = &engineSwap{Before: before, After: s.Raw("hooks")}
	return nil
}

// putBackEngineHooks undoes removeEngineHooks, once gitmem's hooks are gone.
func (s settings) putBackEngineHooks() error {
	swap := s.undo.Engine
	if swap == nil || len(s.findHooks(isEngineHook)) > 0 {
		return nil
	}
	if s.Raw("hooks") == swap.After {
		return s.SetRaw([]string{"hooks"}, swap.Before)
	}
	doc, err := jsonedit.Parse([]byte(`{"hooks":`+swap.Before+`}`), false)
	if err != nil {
		return err
	}
	for _, h := range (settings{Doc: doc}).findHooks(isEngineHook) {
		group := hookGroup{h.matcher, []any{json.RawMessage(doc.Raw(h.path...))}}
		if err := s.add([]string{"hooks", h.name}, "", group); err != nil {
			return err
		}
	}
	return nil
}
