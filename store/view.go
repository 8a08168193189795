package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// A File is one version of a file.
type File struct {
	Path    string
	Blob    string // hash of the content
	Private bool
}

// A Change is a file going from one version to another. Old is empty for a
// new file and New for a deleted one.
type Change struct {
	Path     string
	Old, New string
	Private  bool
}

// Blob returns the content of a file version from either history.
func (s *Store) Blob(hash string) ([]byte, error) {
	if !git.IsHash(hash) {
		return nil, fmt.Errorf("%q is not a full revision hash", hash)
	}
	// Trying go-git on both first spares a private blob the slow way round.
	for _, h := range s.histories() {
		if data, err := h.objects.readInProcess(hash); err == nil {
			return data, nil
		}
	}
	data, err := s.shared.objects.readWithGit(hash)
	if errors.Is(err, git.ErrNoObject) {
		return s.private.objects.readWithGit(hash)
	}
	return data, err
}

// Blobs is Blob for several versions at once. An empty hash, as a [Change] has
// for a file that does not exist, gives nil.
func (s *Store) Blobs(hashes ...string) (contents [][]byte, err error) {
	contents = make([][]byte, len(hashes))
	for i, hash := range hashes {
		if hash != "" {
			contents[i], err = s.Blob(hash)
			if err != nil {
				return nil, err
			}
		}
	}
	return contents, nil
}

// Hash returns the blob hash that data has, or would have, in this store.
func (s *Store) Hash(data []byte) string {
	commit := s.anyCommit.Load()
	if commit == nil || *commit == "" {
		commit = new(s.shared.tip())
		s.anyCommit.Store(commit)
	}
	return git.BlobHash(data, *commit)
}

// Files lists the files of a revision, both histories together, by path.
func (s *Store) Files(rev Revision) ([]File, error) {
	changes, err := s.Diff(Revision{}, rev)
	files := make([]File, len(changes))
	for i, c := range changes {
		files[i] = File{c.Path, c.New, c.Private}
	}
	return files, err
}

// ConflictFiles lists the files of a revision under conflicts/.
func (s *Store) ConflictFiles(rev Revision) ([]File, error) {
	var files []File
	for _, h := range s.histories() {
		top, err := h.tree(rev.of(h))
		if err != nil {
			return nil, err
		}
		folder, _ := top.find(folderMode, strings.TrimSuffix(conflictsDir, "/"))
		changes, err := h.appendDiff(nil, conflictsDir, "", folder.hash())
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if _, ok := ConflictOf(c.Path); ok && IsContent(c.Path) {
				files = append(files, File{c.Path, c.New, c.Private})
			}
		}
	}
	return files, nil
}

// Lookup returns one file of a revision. Its Blob is empty if there is none.
func (s *Store) Lookup(rev Revision, path string) (File, error) {
	// A private file hides a shared one until separate has moved it aside.
	for _, h := range []*history{s.private, s.shared} {
		if !h.owns(path) {
			continue
		}
		if blob, err := h.blobAt(rev.of(h), path); blob != "" || err != nil {
			return File{path, blob, h.private}, err
		}
	}
	return File{Path: path}, nil
}

// Diff lists by path the files that differ between two revisions, in content
// or in privacy.
func (s *Store) Diff(from, to Revision) ([]Change, error) {
	var all []Change
	for _, h := range s.histories() {
		changes, err := h.diff(from.of(h), to.of(h))
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(changes, func(c Change) bool { return !h.owns(c.Path) })...)
	}
	// A private change comes first, so it is the one that Compact keeps.
	slices.SortFunc(all, func(a, b Change) int {
		switch {
		case a.Path != b.Path:
			return strings.Compare(a.Path, b.Path)
		case a.Private:
			return -1
		}
		return 1
	})
	all = slices.CompactFunc(all, func(a, b Change) bool { return a.Path == b.Path })
	if from == (Revision{}) {
		return all, nil
	}
	// A change in one history may be hidden by, or uncover, a file in the other.
	visible := all[:0]
	for _, c := range all {
		before, err := s.Lookup(from, c.Path)
		if err != nil {
			return nil, err
		}
		after, err := s.Lookup(to, c.Path)
		if err != nil {
			return nil, err
		}
		if before != after {
			private := after.Private || after.Blob == "" && before.Private
			visible = append(visible, Change{c.Path, before.Blob, after.Blob, private})
		}
	}
	return visible, nil
}

// conflictsOf lists the other sides of one file's conflicts.
func (s *Store) conflictsOf(rev Revision, path string) ([]File, error) {
	files, err := s.ConflictFiles(rev)
	return slices.DeleteFunc(files, func(f File) bool { return subjectOf(f.Path) != path }), err
}
