// Package watch tells which of a project's imported files have changed since.
// An import calls [Record]. The rest starts no process, so hooks can call it.
package watch

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/importer/section"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// watched is how the project's own files stood when they were last imported on
// this machine. Paths start at the project's root.
type watched struct {
	Files   map[string]fileState `json:"files"`
	Folders map[string]bool      `json:"folders"`         // in which a new note would be imported too
	Named   string               `json:"named,omitempty"` // a digest of the changes that a session was told of
}

type fileState struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Blob     string `json:"blob"`
}

// stateOf reads a regular file only if its size or time differs from what is known.
// Like an import, it follows no link.
func stateOf(file string, known fileState) (now fileState, exists bool) {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return now, false
	}
	now = fileState{info.Size(), info.ModTime().UnixNano(), known.Blob}
	if now != known {
		data, _ := fsutil.ReadUpTo(file, lesson.MaxSize) // the import names what cannot be read
		now.Blob = git.BlobHash(section.Without(data), known.Blob)
	}
	return now, true
}

// Record notes how some files of the project at root stand, and that new notes in some folders are news.
func Record(state local.Dir, root string, files []string, folders map[string]bool) error {
	w := local.Load[watched](state, local.ImportSources)
	if w.Files == nil || w.Folders == nil {
		w.Files, w.Folders = map[string]fileState{}, map[string]bool{}
	}
	for _, file := range files {
		if now, exists := stateOf(filepath.Join(root, file), fileState{}); exists {
			w.Files[file] = now
		}
	}
	maps.Copy(w.Folders, folders)
	return state.Save(local.ImportSources, w)
}

// Changed lists the imported files of the project at root that have changed
// since, and the notes that are new beside them.
func Changed(state local.Dir, root string) []string {
	return local.Load[watched](state, local.ImportSources).changed(root)
}

// NewlyChanged is Changed, but gives one set of changes only once.
func NewlyChanged(state local.Dir, root string) ([]string, error) {
	w := local.Load[watched](state, local.ImportSources)
	before := maps.Clone(w.Files)
	changed, named := w.changed(root), ""
	if len(changed) > 0 {
		named = local.Digest(strings.Join(changed, "\n"))
	}
	if named == w.Named {
		changed = nil
		if maps.Equal(before, w.Files) {
			return nil, nil
		}
	}
	w.Named = named
	return changed, state.Save(local.ImportSources, w)
}

// changed also renews the states of files that were only touched, as by a checkout.
func (w watched) changed(root string) (changed []string) {
	for file, known := range w.Files {
		now, exists := stateOf(filepath.Join(root, file), known)
		if exists && now.Blob == known.Blob {
			w.Files[file] = now
		} else if exists {
			changed = append(changed, file)
		}
	}
	for folder := range w.Folders {
		entries, _ := os.ReadDir(filepath.Join(root, folder)) // it may be on another branch only
		for _, entry := range entries {
			name := entry.Name()
			isNote := entry.Type().IsRegular() && IsNoteName(name) && !lesson.IsIndexFile(name)
			if _, known := w.Files[path.Join(folder, name)]; isNote && !known && name[0] != '.' && name[0] != '_' {
				changed = append(changed, path.Join(folder, name))
			}
		}
	}
	slices.Sort(changed)
	return changed
}

// IsNoteName reports whether a file's name is that of a note or a rule.
func IsNoteName(name string) bool {
	extensions := []string{
		".md", ".markdown", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".augment-guidelines",
	}
	return slices.Contains(extensions, path.Ext(name))
}
