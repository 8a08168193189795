package recall

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// maxVisited bounds the look at the disk for a command such as `rm -r node_modules`.
const maxVisited = 300

// LocateChanges finds changes to absolute paths in the project and the store, and
// drops the rest. The disk tells which files are new, so call it before they are made.
func LocateChanges(lib *memory.Library, changes []shell.Change) Call {
	var c Call
	if len(changes) == 0 {
		return c
	}
	roots := lib.Project.Roots()
	created := map[string]bool{}
	for _, change := range changes {
		file := filepath.FromSlash(change.Path)
		paths, inStore := placeOf(lib, roots, file)
		if inStore != "" && !slices.Contains(c.StoreEdited, inStore) {
			c.StoreEdited = append(c.StoreEdited, inStore)
		}
		if len(paths) == 0 {
			continue
		}
		kind := kindOf(change, file)
		if created[file] {
			kind = rules.Create // a file that this call makes stays new, whatever it does next
		}
		created[file] = kind == rules.Create
		removed, added := change.Removed, change.Added
		wanted := slices.ContainsFunc(paths, lib.Rules().NeedsText) || len(c.Changes) < maxOldTexts && losesAllText(change) && isSmall(file)
		if wanted && kind != rules.Create {
			removed, added = withTextOnDisk(change, file)
		}
		for _, path := range paths {
			c.Changes = append(c.Changes, rules.Change{Path: path, Kind: kind, Removed: removed, Added: added})
			if !slices.Contains(c.Edited, path) {
				c.Edited = append(c.Edited, path)
			}
		}
	}
	return c
}

// placeOf returns a file's names in the project, or else its name in the store.
func placeOf(lib *memory.Library, roots []string, file string) (inProject []string, inStore string) {
	resolved := project.RealPath(file)
	if path, ok := lib.StorePath(resolved); ok {
		return nil, path
	}
	// A file reached through a link goes by both names.
	for _, name := range []string{file, resolved} {
		if rel, ok := project.Innermost(roots, name); ok && !slices.Contains(inProject, rel) {
			inProject = append(inProject, rel)
		}
	}
	return inProject, ""
}

func kindOf(change shell.Change, file string) rules.Trigger {
	switch {
	case change.Op == shell.Remove:
		return rules.Delete
	case change.Op == shell.Alter:
		return rules.Modify
	case change.Vague || !fsutil.Exists(file):
		return rules.Create
	}
	return rules.Modify
}

// Where no rule asks for it, the old text is read for this many files of a call, up to this size.
const maxOldTexts, maxOldText = 16, 256 << 10

func losesAllText(change shell.Change) bool {
	return change.Op == shell.Replace || change.Op == shell.Remove
}

func isSmall(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() <= maxOldText
}

// withTextOnDisk completes a change's text: all of a file that is replaced or
// removed, or the rest of the lines in which a part is replaced.
func withTextOnDisk(change shell.Change, file string) (removed, added string) {
	data, err := fsutil.ReadTracked(file)
	if err != nil {
		return change.Removed, change.Added
	}
	old := string(data)
	if losesAllText(change) {
		return old, change.Added
	}
	before, after, found := strings.Cut(old, change.Removed)
	if !found || change.Removed == "" || strings.HasSuffix(change.Removed, "\n") {
		return change.Removed, change.Added
	}
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	return before + change.Removed + after, before + change.Added + after
}

// changes returns a call's changes. A file of which no more is known counts as modified.
func (c Call) changes() []rules.Change {
	if len(c.Changes) > 0 {
		return c.Changes
	}
	changes := make([]rules.Change, len(c.Edited))
	for i, path := range c.Edited {
		changes[i] = rules.Change{Path: path, Kind: rules.Modify}
	}
	return changes
}

// rulesOnChanges returns the notes of the rules that match any of the call's changes.
func (d *decider) rulesOnChanges() []Note {
	var hits []Hit
	for i, change := range d.event.changes() {
		for _, firing := range d.rules.MatchChanges(change) {
			hits = append(hits, Hit{Firing: firing, Trigger: rules.Edit, Path: change.Path, Change: i})
		}
		if d.event.Explain {
			for _, firing := range d.rules.ExceptedChange(change) {
				d.Excepted = append(d.Excepted, Hit{Firing: firing, Trigger: rules.Edit, Path: change.Path, Change: i})
			}
		}
	}
	d.Hits = append(d.Hits, hits...)
	return d.notesOf(hits)
}

// rulesOnCall returns the notes of the rules about the call's tool and its command.
func (d *decider) rulesOnCall() (notes []Note) {
	if d.event.Tool != "" {
		notes = d.rulesOnText(rules.Tool, d.event.Tool)
	}
	if d.event.Command != "" {
		notes = append(notes, d.rulesOnText(rules.Command, d.event.Command)...)
	}
	return notes
}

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

// maxChanges bounds the changes of one command that are judged.
const maxChanges = 3 * maxVisited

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
