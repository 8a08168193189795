package recall

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/rules"
)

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
		restores := change.From == "HEAD" || change.From != "" && lib.Project.IsTrunk(strings.TrimPrefix(change.From, "origin/"))
		for _, path := range paths {
			c.Changes = append(c.Changes, rules.Change{Path: path, Kind: kind, Removed: removed, Added: added, Restores: restores})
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
