package store

import (
	"errors"
	"path"
	"slices"

	"gitmem/internal/lesson"
)

// Twins are names that are one file on macOS or Windows. There, the text of one
// would be committed as an edit of the other, and a private lesson published. So
// on every system a new twin is held, and those that arrive are separated.

// sameNamed groups, by folded name, the files of a revision that are one of paths or
// a twin of it. In each group the shared files come first.
func (s *Store) sameNamed(rev Revision, paths []string) (map[string][]File, error) {
	wanted := map[string]bool{} // with the folders above them
	for _, name := range paths {
		for at := lesson.FoldName(name); at != "."; at = path.Dir(at) {
			wanted[at] = true
		}
	}
	groups := map[string][]File{}
	var search func(h *history, dir, hash string) error
	search = func(h *history, dir, hash string) error {
		entries, err := h.tree(hash)
		folded := []byte(lesson.FoldName(dir))
		for _, e := range entries {
			// This allocates nothing for the thousands of names that are not wanted.
			name := append(folded, lesson.FoldName(e.name)...)
			folded = name[:len(folded)]
			switch {
			case err != nil || !wanted[string(name)]:
			case e.isFolder():
				err = search(h, dir+e.name+"/", e.hash())
			case e.blob() != "" && IsContent(dir+e.name) && h.owns(dir+e.name):
				groups[string(name)] = append(groups[string(name)], File{dir + e.name, e.hash(), h.private})
			}
		}
		return err
	}
	if len(paths) == 0 {
		return groups, nil
	}
	return groups, errors.Join(search(s.shared, "", rev.Shared), search(s.private, "", rev.Private))
}

// respell renames entries of onDisk to their committed spelling. A file system
// that ignores case may list a file in the spelling of an older folder, which
// is no rename by the user.
func (s *Store) respell(onDisk map[string]string, files []File) {
	unlisted := map[string]string{}
	for _, f := range files {
		if _, listed := onDisk[f.Path]; !listed && IsContent(f.Path) && s.exists(f.Path) {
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

// spellings returns the paths that a write to name may have changed.
func (s *Store) spellings(head Revision, name string) ([]string, error) {
	if file, err := s.Lookup(head, name); err != nil || file.Blob != "" {
		return []string{name}, err
	}
	if twins, err := s.sameNamed(head, []string{name}); err != nil || len(twins) == 0 {
		return []string{name}, err
	}
	folded := lesson.FoldName(name)
	// Only the folder's listing tells one file from two.
	paths, err := s.differing(head)
	return slices.DeleteFunc(paths, func(other string) bool { return lesson.FoldName(other) != folded }), err
}

// holdTwins takes the new files that are twins of others out of changed.
func (s *Store) holdTwins(head Revision, changed *folderChanges) (held []Refusal, err error) {
	var added []string
	for _, f := range changed.written {
		if f.Blob == "" {
			added = append(added, f.Path)
		}
	}
	groups, err := s.sameNamed(head, added)
	if err != nil {
		return nil, err
	}
	taken := map[string]string{}
	for folded, group := range groups {
		taken[folded] = group[0].Path
	}
	for _, f := range changed.deleted {
		delete(taken, lesson.FoldName(f.Path))
	}
	changed.written = slices.DeleteFunc(changed.written, func(f changedFile) bool {
		twin, isTaken := taken[lesson.FoldName(f.Path)]
		if !isTaken || f.Blob != "" {
			taken[lesson.FoldName(f.Path)] = f.Path
			return false
		}
		cause := "would be one file with " + twin + " on macOS and Windows; rename it"
		held = append(held, Refusal{Path: f.Path, Cause: cause})
		return true
	})
	return held, nil
}
