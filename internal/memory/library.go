package memory

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/store"
)

// A Library is the rules and lessons that can be looked up in a checkout: the project's,
// if it has any yet, and the user's personal ones. It changes no lesson.
type Library struct {
	Project *project.Project // nil for the personal store

	opts   Options
	local  local.Dir
	own    *indexedStore
	writer string // see [Library.WrittenBy]
	// memoryRules reads the rule files that travel with the lessons.
	memoryRules func() ([]rules.File, error)

	// These are read on first use.
	personal   *indexedStore
	rules      *rules.Set
	names      []string
	pooled     *bool
	machine    *config.Machine
	codeMarks  map[string]codeMark
	markedAt   string // the commit at which codeMarks were made
	work       *checkoutWork
	wide       *triggercheck.Wide
	neighbours map[string]*Library // by the top of their checkout; nil for one without rules or lessons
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
		own: &indexedStore{deadline: opts.indexDeadline()},
	}, nil
}

// UseFetched gives a library from [OpenBeforeInit] the lessons and rules of a
// memory branch that the project has fetched, such as origin/gitmem, for finding
// and listing only. It reports whether there is such a branch.
func (lib *Library) UseFetched(ctx context.Context, branch string) (bool, error) {
	blobs, err := lib.Project.Blobs(ctx, branch, lesson.MaxSize)
	if err != nil || blobs == nil {
		return false, err
	}
	var lessons []index.File
	content := map[string][]byte{} // by hash
	var ruleFiles []rules.File
	for _, b := range blobs {
		if id, isLesson := store.LessonID(b.Path); isLesson {
			lessons = append(lessons, index.File{ID: id, Rev: b.Hash})
			content[b.Hash] = b.Data
		} else if path.Dir(b.Path) == "rules" && path.Ext(b.Path) == ".rules" {
			ruleFiles = append(ruleFiles, rules.File{Name: ".gitmem/" + b.Path, Data: b.Data, Untrusted: true})
		}
	}
	read := func(hash string) ([]byte, error) { return content[hash], nil }
	ix, err := index.Build(index.Source{Changes: index.Listed(lessons), Read: read})
	if err != nil {
		return false, err
	}
	ix.SetReach(lib.successorReach)
	lib.own = &indexedStore{index: ix, fixed: true}
	lib.memoryRules = func() ([]rules.File, error) { return slices.Clone(ruleFiles), nil }
	return true, nil
}

// Neighbour returns the rules and lessons of another checkout that a call reaches
// into, or nil if it has neither. It is closed with lib.
func (lib *Library) Neighbour(p *project.Project) *Library {
	other, known := lib.neighbours[p.Root]
	if !known {
		other = openNeighbour(p, lib.opts)
		if lib.neighbours == nil {
			lib.neighbours = map[string]*Library{}
		}
		lib.neighbours[p.Root] = other
	}
	return other
}

// openNeighbour keeps to p itself, where [Open] would go on to its superproject.
func openNeighbour(p *project.Project, opts Options) *Library {
	if p.StoreDir() != "" {
		if m, err := Open(p.Root, opts); err == nil {
			return m.Library
		}
	}
	// Rules hold before init, and when the store cannot be opened.
	lib, err := OpenBeforeInit(p.Root, opts)
	if err != nil {
		return nil
	}
	if files, err := lib.RuleFiles(); len(files) == 0 && err == nil {
		return nil
	}
	return lib
}

// Close releases files and processes.
func (lib *Library) Close() {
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

// Session returns the id of the agent session that is using the memory, or "".
func (lib *Library) Session() string { return lib.opts.Session }

// Machine returns this machine's settings, which are read once. It starts no
// process unless a git config file has changed.
func (lib *Library) Machine(ctx context.Context) *config.Machine {
	if !lib.Initialized() {
		return config.Defaults()
	}
	if lib.machine == nil {
		lib.machine = config.Read(ctx, lib.Project, lib.own.store.Dir(), lib.local)
	}
	return lib.machine
}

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

// Pooled reports whether other projects may share this store's lessons.
func (lib *Library) Pooled() bool {
	if lib.pooled == nil {
		lib.pooled = new(lib.Link().Pool)
	}
	return *lib.pooled
}

// appliesHere reports whether a lesson with this project key counts in the checkout. The key
// matters only where projects share lessons. In a project's own store it is a mere label.
func (lib *Library) appliesHere(name string, global bool) bool {
	isName := func(other string) bool { return strings.EqualFold(other, name) }
	return name == "" || lib.Project == nil || slices.ContainsFunc(lib.ProjectNames(), isName) ||
		!global && !lib.Pooled()
}

// HasCodeOf reports whether this checkout holds the code that a lesson with this
// project key speaks of. In a pool it may be another project's.
func (lib *Library) HasCodeOf(project string) bool {
	return lib.Project != nil && !lib.Project.Bare && lib.appliesHere(project, false)
}
