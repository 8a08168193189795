package memory

import (
	"slices"
	"strings"

	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/rules"
)

// A Workspace is a project with its rules and this machine's state about it.
type Workspace struct {
	Project *project.Project // nil for the personal store

	opts  Options
	local local.Dir
	// memoryRules reads the rule files that travel with the lessons.
	memoryRules func() ([]rules.File, error)

	// These are read on first use.
	rules  *rules.Set
	names  []string
	pooled *bool
}

// Warn reports a fault that does not stop the operation at hand.
func (ws *Workspace) Warn(err error) {
	if ws.opts.Warn != nil {
		ws.opts.Warn(err)
	}
}

// Root returns the top of the checkout, or "" for the personal store.
func (ws *Workspace) Root() string {
	if ws.Project == nil {
		return ""
	}
	return ws.Project.Root
}

// Local returns this machine's state about the memory.
func (ws *Workspace) Local() local.Dir { return ws.local }

// ProjectNames lists the values of a lesson's project key that mean this
// project, the preferred one first.
func (ws *Workspace) ProjectNames() []string {
	if ws.Project == nil {
		return nil
	}
	if name := ws.Rules().Settings.Project.Name; name != "" {
		return []string{name}
	}
	if ws.names == nil {
		ws.names = ws.Project.Names()
	}
	return ws.names
}

// appliesHere honours the project key only where projects share lessons. In a
// project's own store it is a mere label, as other tools use it.
func (ws *Workspace) appliesHere(name string, global bool) bool {
	if name == "" || ws.Project == nil || slices.ContainsFunc(ws.ProjectNames(), func(n string) bool { return strings.EqualFold(n, name) }) {
		return true
	}
	return !global && !ws.Pooled()
}

// Pooled reports whether other projects may share this store's lessons.
func (ws *Workspace) Pooled() bool {
	if ws.pooled == nil {
		ws.pooled = new(ws.link().Pool)
	}
	return *ws.pooled
}
