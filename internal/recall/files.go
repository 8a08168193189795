package recall

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
)

// maxVisited bounds the look at the disk for a command such as `rm -r node_modules`.
const maxVisited = 300

// A Call is what a tool call reads, changes and runs.
type Call struct {
	Effects shell.Effects // of a shell command

	Read, Edited           []string // the project's files, relative to its top
	StoreRead, StoreEdited []string // the store's files, as the store names them
}

// LocateCommand works out what a shell command that starts in dir does.
func LocateCommand(lib *memory.Library, dir, command string) Call {
	effects := shell.Parse(command, filepath.ToSlash(dir))
	var c Call
	if lib.Project != nil {
		reads, edits := filesOf(lib.Project, effects)
		c = LocateFiles(lib, reads, edits)
	}
	c.Effects = effects
	return c
}

// LocateFiles finds absolute paths in the project and the store, and drops the rest.
func LocateFiles(lib *memory.Library, reads, edits []string) Call {
	var c Call
	c.Read, c.StoreRead = sortOut(lib, reads)
	c.Edited, c.StoreEdited = sortOut(lib, edits)
	return c
}

func sortOut(lib *memory.Library, files []string) (inProject, inStore []string) {
	if len(files) == 0 {
		return nil, nil
	}
	roots := lib.Project.Roots()
	for _, file := range files {
		resolved := project.RealPath(file)
		if path, ok := lib.StorePath(resolved); ok {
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

// filesOf returns the absolute paths that a command reads and edits, with what
// only the disk can tell: the files behind its globs, and inside the folders
// that it changes.
func filesOf(p *project.Project, effects shell.Effects) (reads, edits []string) {
	x := expander{project: p, budget: maxVisited}
	for _, path := range effects.Reads[:min(len(effects.Reads), maxVisited)] {
		reads = append(reads, filepath.FromSlash(path))
		if isGlob(path) {
			reads = append(reads, x.matches(path)...)
		}
	}
	for _, path := range effects.Edits[:min(len(effects.Edits), maxVisited)] {
		file := filepath.FromSlash(path)
		info, err := os.Stat(file)
		switch isFolder := err == nil && info.IsDir(); {
		case isFolder && len(effects.IfFolder[path]) > 0:
			for _, name := range effects.IfFolder[path] {
				edits = append(edits, filepath.Join(file, name))
			}
		case isFolder:
			edits = append(append(edits, file), x.inside(file, "**")...)
		case err != nil && isGlob(path):
			edits = append(append(edits, file), x.matches(path)...)
		default:
			edits = append(edits, file)
		}
	}
	return reads, edits
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[{") }

type expander struct {
	project *project.Project
	budget  int
}

func (x *expander) matches(path string) []string {
	base, pattern := doublestar.SplitPattern(path)
	if strings.Contains(pattern, "**") {
		return x.inside(filepath.FromSlash(base), pattern)
	}
	if _, inProject := x.project.Rel(filepath.FromSlash(base)); !inProject {
		return nil
	}
	matches, _ := doublestar.FilepathGlob(path) // a bad pattern matches nothing
	return matches[:min(len(matches), maxVisited)]
}

func (x *expander) inside(folder, pattern string) (files []string) {
	if _, inProject := x.project.Rel(folder); !inProject {
		return nil
	}
	_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		x.budget--
		if err != nil || x.budget < 0 {
			return fs.SkipAll
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if rel, _ := project.Within(folder, file); !entry.IsDir() && doublestar.MatchUnvalidated(pattern, rel) {
			files = append(files, file)
		}
		return nil
	})
	return files
}
