package recall

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/project"
	"gitmem/internal/shell"
)

// maxVisited bounds the look at the disk for a command such as `rm -r node_modules`.
const maxVisited = 300

// FilesOf returns the absolute paths that a command reads and edits, with what
// only the disk can tell: the files behind its globs, and inside the folders
// that it changes.
func FilesOf(p *project.Project, effects shell.Effects) (reads, edits []string) {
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
