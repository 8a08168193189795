package hooks

import (
	"cmp"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/shell"
)

// touched is the files of a tool call: the project's relative to its top, and
// the store's as the store names them.
type touched struct {
	read, edited           []string
	storeRead, storeEdited []string
}

// locate works out which files a call reads and changes.
func (h *handler) locate() error {
	var reads, edits []string
	switch h.Tool {
	case client.ReadTool:
		reads = h.Files
	case client.EditTool:
		edits = h.Files
	case client.ShellTool:
		h.effects = shell.Parse(h.Command, filepath.ToSlash(h.startDir()))
		reads, edits = recall.FilesOf(h.memory.Project, h.effects)
	}
	h.touched.read, h.touched.storeRead = h.sortOut(reads)
	h.touched.edited, h.touched.storeEdited = h.sortOut(edits)
	return nil
}

// startDir returns the folder that a shell command's paths start from. After
// the call, the payload has the one that its cd led to.
func (h *handler) startDir() string {
	call := client.Digest(h.Agent, h.Call, h.Command)
	dir := cmp.Or(h.state.StartDirs[call], h.Cwd)
	if h.Kind == client.BeforeTool {
		h.state.StartDirs[call] = h.Cwd
		return h.Cwd
	}
	delete(h.state.StartDirs, call)
	return dir
}

func (h *handler) sortOut(files []string) (inProject, inStore []string) {
	if len(files) == 0 {
		return nil, nil
	}
	roots := h.memory.Project.Roots()
	for _, file := range files {
		resolved := project.RealPath(file)
		if path, ok := h.memory.StorePath(resolved); ok {
			inStore = append(inStore, path)
			continue
		}
		// A file reached through a link goes by both names.
		for _, name := range slices.Compact([]string{file, resolved}) {
			if rel, ok := project.Innermost(roots, name); ok && !slices.Contains(inProject, rel) {
				inProject = append(inProject, rel)
			}
		}
	}
	return inProject, inStore
}
