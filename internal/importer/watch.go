package importer

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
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

func stateOf(st *store.Store, file string, known fileState) (fileState, bool) {
	info, err := os.Stat(file)
	if err != nil {
		return fileState{}, false
	}
	now := fileState{info.Size(), info.ModTime().UnixNano(), known.Blob}
	if now != known {
		data, _ := readLimited(file, lesson.MaxSize) // the import names what cannot be read
		now.Blob = st.Hash(data)
	}
	return now, true
}

// watch records the files that were read, if they are the project's.
func (r *reader) watch() error {
	w := local.Load[watched](local.Dir(r.store.Local()), local.ImportSources)
	if w.Files == nil || w.Folders == nil {
		w.Files, w.Folders = map[string]fileState{}, map[string]bool{}
	}
	for _, f := range r.files {
		rel, inside := r.inProject(f.path)
		if !inside || f.kind == graphFile {
			continue
		}
		w.Files[rel], _ = stateOf(r.store, f.path, fileState{})
		if !f.named {
			w.Folders[path.Dir(rel)] = true
		}
	}
	// A file that the import passed over is not news either.
	for _, skip := range r.report.Skipped {
		file := filepath.Join(r.top, skip.File)
		if rel, inside := r.inProject(file); inside && !lesson.IsIndexFile(rel) && w.Folders[path.Dir(rel)] && isNoteName(rel) && isFile(file) {
			w.Files[rel], _ = stateOf(r.store, file, fileState{})
		}
	}
	if len(w.Files) == 0 {
		return nil
	}
	return local.Dir(r.store.Local()).Save(local.ImportSources, w)
}

// Changed lists the imported files of the project at root that have changed
// since, and the notes that are new beside them. It starts no process.
func Changed(st *store.Store, root string) []string {
	w := local.Load[watched](local.Dir(st.Local()), local.ImportSources)
	return w.changed(st, root)
}

// NewlyChanged is Changed, but gives one set of changes only once.
func NewlyChanged(st *store.Store, root string) ([]string, error) {
	w := local.Load[watched](local.Dir(st.Local()), local.ImportSources)
	before := maps.Clone(w.Files)
	changed := w.changed(st, root)
	named := ""
	if len(changed) > 0 {
		named = digest(strings.Join(changed, "\n"))
	}
	if named == w.Named {
		changed = nil
		if maps.Equal(before, w.Files) {
			return nil, nil
		}
	}
	w.Named = named
	return changed, local.Dir(st.Local()).Save(local.ImportSources, w)
}

// changed also renews the states of files that were only touched, as by a checkout.
func (w *watched) changed(st *store.Store, root string) []string {
	var changed []string
	for file, known := range w.Files {
		now, exists := stateOf(st, filepath.Join(root, file), known)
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
			file := path.Join(folder, name)
			if _, known := w.Files[file]; !known && entry.Type().IsRegular() && isNoteName(name) && name[0] != '.' && name[0] != '_' && !lesson.IsIndexFile(name) {
				changed = append(changed, file)
			}
		}
	}
	slices.Sort(changed)
	return changed
}
