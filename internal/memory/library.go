package memory

import (
	"slices"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/index/survey"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/rules"
)

// A Library is the rules and lessons that can be looked up in a checkout: the project's,
// if it has any yet, and the user's personal ones. It changes no lesson.
type Library struct {
	Project *project.Project // nil for the personal store

	opts  Options
	local local.Dir
	// memoryRules reads the rule files that travel with the lessons.
	memoryRules func() ([]rules.File, error)

	// These are read on first use.
	rules  *rules.Set
	names  []string
	pooled *bool

	own      *shelf
	personal *shelf             // nil until looked for
	derived  shelves            // past views that have mapped a cache
	flagged  map[string]flagged // nil until read
	machine  *config.Machine    // nil until read
	work     *checkoutWork      // nil until needed
	survey   *survey.Survey     // nil until needed

	neighbours map[string]*Library // by their top; nil for one without rules or lessons
}

// OpenBeforeInit returns the rules and the personal lessons for a checkout that
// has no store.
func OpenBeforeInit(dir string, opts Options) (*Library, error) {
	p, err := project.Find(dir)
	if err != nil {
		return nil, err
	}
	noRules := func() ([]rules.File, error) { return nil, nil }
	return &Library{
		Project: p, opts: opts, local: local.BeforeInit(p.CommonDir), memoryRules: noRules,
		own: &shelf{hurryBy: opts.hurryBy()},
	}, nil
}

// Close releases files and processes.
func (lib *Library) Close() {
	for _, sh := range lib.derived {
		sh.close()
	}
	for _, other := range lib.neighbours {
		if other != nil {
			other.Close()
		}
	}
	lib.own.close()
	if lib.personal != nil {
		lib.personal.close()
	}
}

// Initialized reports whether the lessons come from a store on this machine.
func (lib *Library) Initialized() bool { return lib.own.store != nil }

// StorePath turns an absolute path inside the store, reached by any route, into
// the store's own name for it.
func (lib *Library) StorePath(file string) (string, bool) {
	if !lib.Initialized() {
		return "", false
	}
	dir := lib.own.store.Dir()
	if path, ok := project.Within(dir, file); ok {
		return path, true
	}
	return project.Within(dir, project.RealPath(file))
}

// Warn reports a fault that does not stop the operation at hand.
func (lib *Library) Warn(err error) {
	if lib.opts.Warn != nil {
		lib.opts.Warn(err)
	}
}

// Root returns the top of the checkout, or "" for the personal store.
func (lib *Library) Root() string {
	if lib.Project == nil {
		return ""
	}
	return lib.Project.Root
}

// Local returns this machine's state about the memory.
func (lib *Library) Local() local.Dir { return lib.local }

// ProjectNames lists the values of a lesson's project key that mean this
// project, the preferred one first.
func (lib *Library) ProjectNames() []string {
	if lib.Project == nil {
		return nil
	}
	if name := lib.Rules().Settings.Project.Name; name != "" {
		return []string{name}
	}
	if lib.names == nil {
		lib.names = lib.Project.Names()
	}
	return lib.names
}

// appliesHere honours the project key only where projects share lessons. In a
// project's own store it is a mere label, as other tools use it.
func (lib *Library) appliesHere(name string, global bool) bool {
	if name == "" || lib.Project == nil || slices.ContainsFunc(lib.ProjectNames(), func(n string) bool { return strings.EqualFold(n, name) }) {
		return true
	}
	return !global && !lib.Pooled()
}

// Pooled reports whether other projects may share this store's lessons.
func (lib *Library) Pooled() bool {
	if lib.pooled == nil {
		lib.pooled = new(lib.link().Pool)
	}
	return *lib.pooled
}
