package memory

import (
	"gitmem/internal/config"
	"gitmem/internal/index/survey"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/rules"
)

// A Library is the lessons that can be looked up in a workspace: the project's,
// if it has any yet, and the user's personal ones. It changes none.
type Library struct {
	*Workspace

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
	ws := &Workspace{Project: p, opts: opts, local: local.BeforeInit(p.CommonDir), memoryRules: noRules}
	return &Library{Workspace: ws, own: &shelf{hurryBy: opts.hurryBy()}}, nil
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
