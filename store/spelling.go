package store

import (
	"path/filepath"
	"slices"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
)

// Twins are names that are one file on macOS or Windows. There, the text of one
// would be committed as an edit of the other, and a private lesson published. So
// on every system a new twin is held, and those that arrive are separated.

// respell renames entries of onDisk to their committed spelling. A file system
// that ignores case may list a file in the spelling of an older folder, which
// is no rename by the user.
func (s *Store) respell(onDisk map[string]string, files []File) {
	unlisted := map[string]string{}
	for _, f := range files {
		if _, listed := onDisk[f.Path]; !listed && isContent(f.Path) && fsutil.Exists(filepath.Join(s.dir, f.Path)) {
			unlisted[lesson.FoldName(f.Path)] = f.Path
		}
	}
	if len(unlisted) == 0 {
		return
	}
	for _, name := range sortedKeys(onDisk) {
		if committed, ok := unlisted[lesson.FoldName(name)]; ok {
			onDisk[committed] = onDisk[name]
			delete(onDisk, name)
		}
	}
}

// spellings returns the paths that a write to path may have changed.
func (s *Store) spellings(head Revision, path string) ([]string, error) {
	if file, err := s.Lookup(head, path); err != nil || file.Blob != "" {
		return []string{path}, err
	}
	files, err := s.Files(head)
	folded := lesson.FoldName(path)
	if err != nil || !slices.ContainsFunc(files, func(f File) bool { return lesson.FoldName(f.Path) == folded }) {
		return []string{path}, err
	}
	// Only the folder's listing tells one file from two.
	paths, err := s.differing(head)
	return slices.DeleteFunc(paths, func(other string) bool { return lesson.FoldName(other) != folded }), err
}

// holdTwins takes the new files that are twins of others out of written.
func (s *Store) holdTwins(head Revision, written, deleted []found) (rest []found, held []Refusal, err error) {
	if !slices.ContainsFunc(written, func(f found) bool { return f.Blob == "" }) {
		return written, nil, nil
	}
	files, err := s.Files(head)
	if err != nil {
		return nil, nil, err
	}
	taken := make(map[string]string, len(files))
	for _, f := range files {
		taken[lesson.FoldName(f.Path)] = f.Path
	}
	for _, f := range deleted {
		delete(taken, lesson.FoldName(f.Path))
	}
	for _, f := range written {
		folded := lesson.FoldName(f.Path)
		if twin, ok := taken[folded]; ok && f.Blob == "" {
			held = append(held, Refusal{Path: f.Path, Cause: "would be one file with " + twin + " on macOS and Windows; rename it"})
			continue
		}
		taken[folded], rest = f.Path, append(rest, f)
	}
	return rest, held, nil
}
