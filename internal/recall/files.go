package recall

import (
	"path/filepath"

	"gitmem/internal/memory"
	"gitmem/internal/shell"
	"gitmem/internal/text/dedupe"
	"gitmem/rules"
)

// A Call is what a tool call reads, changes and runs.
type Call struct {
	Tool    string // its name, as the client gives it
	Command string
	Effects shell.Effects  // of that command
	Changes []rules.Change // what is done to the files of Edited, where that is known

	Read, Edited           []string // the project's files, relative to its top
	StoreRead, StoreEdited []string // the store's files, as the store names them
}

// LocateCommand works out what a shell command that starts in dir does.
func LocateCommand(lib *memory.Library, dir, command string) Call {
	effects := shell.Parse(command, filepath.ToSlash(dir))
	var c Call
	if lib.Project != nil {
		reads, changes := filesOf(lib.Project, effects)
		c = LocateChanges(lib, changes)
		c.Read, c.StoreRead = sortOut(lib, reads)
	}
	c.Command = command
	c.Effects = effects
	return c
}

// LocateReads finds absolute paths in the project and the store, and drops the rest.
func LocateReads(lib *memory.Library, files []string) Call {
	var c Call
	c.Read, c.StoreRead = sortOut(lib, files)
	return c
}

func sortOut(lib *memory.Library, files []string) (inProject, inStore []string) {
	if len(files) == 0 {
		return nil, nil
	}
	roots := lib.Project.Roots()
	for _, file := range files {
		paths, stored := placeOf(lib, roots, file)
		inProject = append(inProject, paths...)
		if stored != "" {
			inStore = append(inStore, stored)
		}
	}
	return dedupe.Values(inProject), inStore
}
