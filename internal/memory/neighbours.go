package memory

import "gitmem/internal/project"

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
