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

// maxChanges bounds the changes of one command that are judged.
const maxChanges = 3 * maxVisited

// filesOf returns what a command reads and changes, with what only the disk can
// tell: the files behind its globs, and inside the folders that it changes.
func filesOf(p *project.Project, effects shell.Effects) (reads []string, changes []shell.Change) {
	x := expander{project: p, budget: maxVisited}
	for _, path := range effects.Reads[:min(len(effects.Reads), maxVisited)] {
		reads = append(reads, filepath.FromSlash(path))
		if isGlob(path) {
			reads = append(reads, x.matches(path)...)
		}
	}
	for _, change := range effects.Changes {
		if len(changes) >= maxChanges {
			break
		}
		// Files elsewhere must not use up the limit before the project's are reached.
		if _, inProject := p.Rel(filepath.FromSlash(change.Path)); !inProject && len(changes) >= maxVisited {
			continue
		}
		for _, file := range x.changed(change, effects.IfFolder[change.Path]) {
			change.Path = filepath.ToSlash(file)
			changes = append(changes, change)
		}
	}
	return reads, changes
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[") }

// An expander finds the files that a path stands for, within a budget of folder entries.
type expander struct {
	project *project.Project
	budget  int
}

func (x *expander) changed(change shell.Change, ifFolder []string) []string {
	file := filepath.FromSlash(change.Path)
	info, err := os.Stat(file)
	switch isFolder := err == nil && info.IsDir(); {
	case isFolder && len(ifFolder) > 0 && change.Op == shell.Write:
		var files []string
		for _, name := range ifFolder {
			files = append(files, filepath.Join(file, name))
		}
		return files
	case isFolder:
		return append([]string{file}, x.inside(file, "**")...)
	case err != nil && isGlob(change.Path):
		return append([]string{file}, x.matches(change.Path)...)
	}
	return []string{file}
}

func (x *expander) matches(path string) []string {
	base, pattern := doublestar.SplitPattern(path)
	folder := filepath.FromSlash(base)
	// Braces that the shell left are part of a name. As a glob they could take exponential time.
	pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
	if strings.Contains(pattern, "**") {
		return x.inside(folder, pattern)
	}
	if _, inProject := x.project.Rel(folder); !inProject {
		return nil
	}
	found := []string{folder}
	for segment := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, dir := range found {
			x.budget--
			if x.budget < 0 {
				break
			}
			entries, _ := os.ReadDir(dir) // a file has none
			for _, entry := range entries {
				if len(next) < maxVisited && matchesName(segment, entry.Name()) {
					next = append(next, filepath.Join(dir, entry.Name()))
				}
			}
		}
		found = next
	}
	return found
}

// matchesName follows the shell, where a wildcard does not match a leading dot:
// "grep x *" does not read .env.
func matchesName(pattern, name string) bool {
	return (name[0] != '.' || strings.HasPrefix(pattern, ".")) && doublestar.MatchUnvalidated(pattern, name)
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
