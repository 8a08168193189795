package store

import (
	"slices"
	"strings"

	"gitmem/internal/local"
)

// A scan is what spares the next one from reading unchanged files. It has the [listed]
// line of each file that was as the revision has it, and "- PATH" for the revision's other files.
type scan struct {
	revision Revision
	lines    string
}

const (
	// unverified is the stamp of a file that the next scan must look at.
	unverified = "-"
	// unreadable stands for the content of a file that cannot be hashed.
	unreadable = "?"
)

// differing lists, in order, the paths whose files may not be what head holds.
func (s *Store) differing(head Revision) ([]string, error) {
	folder, err := s.list()
	if err != nil {
		return nil, err
	}
	key, lines := s.local.ReadCache(local.Stamps)
	last := scan{revisionOf(key), string(lines)}
	suspects, err := s.suspects(last, head, folder)
	if err != nil || len(suspects) == 0 && last.revision == head {
		return nil, err
	}
	var committed []File
	for path := range suspects {
		file, err := s.Lookup(head, path)
		if err != nil {
			return nil, err
		}
		if file.Blob != "" {
			committed = append(committed, file)
		}
	}
	onDisk := s.hashAll(folder, suspects)
	s.respell(onDisk, committed)
	isCore := func(f File) bool { return f.Path == CorePath }
	if onDisk[CorePath] == s.Hash(nil) && !slices.ContainsFunc(committed, isCore) {
		delete(onDisk, CorePath) // see EnsureCore
		delete(suspects, CorePath)
	}
	agreed := map[string]bool{}
	for _, file := range committed {
		if onDisk[file.Path] == file.Blob || !IsContent(file.Path) {
			delete(onDisk, file.Path)
			agreed[file.Path] = true
		} else {
			onDisk[file.Path] = unreadable
		}
	}
	if next := (scan{head, scanLines(folder, suspects, agreed, committed)}); next != last {
		s.local.WriteCache(local.Stamps, head.key(), []byte(next.lines))
	}
	return sortedKeys(onDisk), nil
}

// suspects returns the paths that have changed since a scan, in the folder or in
// the histories.
func (s *Store) suspects(last scan, head Revision, folder []listed) (map[string]bool, error) {
	changes, err := s.Diff(last.revision, head)
	if err != nil && last != (scan{}) {
		return s.suspects(scan{}, head, folder) // a rewrite has removed that revision
	}
	suspects := map[string]bool{}
	for _, c := range changes {
		suspects[c.Path] = true
	}
	unseen := make(map[string]bool, len(folder))
	for line := range strings.Lines(last.lines) {
		unseen[line] = true
	}
	for _, f := range folder {
		if !f.settled || !unseen[f.line] {
			suspects[f.path] = true
		}
		delete(unseen, f.line)
	}
	for line := range unseen {
		_, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		suspects[path] = true
	}
	return suspects, err
}

// hashAll returns the blob hash of each file in the folder that is a suspect.
func (s *Store) hashAll(folder []listed, suspects map[string]bool) map[string]string {
	var paths []string
	for _, f := range folder {
		if suspects[f.path] {
			paths = append(paths, f.path)
		}
	}
	hashes := make([]string, len(paths))
	// Without a cache this is every file, and a hook may be waiting.
	local.InParts(len(paths), func(from, to int) {
		for i := from; i < to; i++ {
			var err error
			hashes[i], err = s.diskBlob(paths[i])
			if err != nil {
				hashes[i] = unreadable
			}
		}
	})
	blobs := make(map[string]string, len(paths))
	for i, path := range paths {
		blobs[path] = hashes[i]
	}
	return blobs
}

// scanLines lays out what a scan has found. committed are the suspects that the
// revision has, and agreed those of them that are in the folder as they are there.
func scanLines(folder []listed, suspects, agreed map[string]bool, committed []File) string {
	var lines strings.Builder
	lines.Grow(len(folder) * usualLine)
	verified := map[string]bool{}
	for _, f := range folder {
		switch {
		case !suspects[f.path]:
			lines.WriteString(f.line)
		case agreed[f.path] && f.settled:
			lines.WriteString(f.line)
			verified[f.path] = true
		}
	}
	slices.SortFunc(committed, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range committed {
		if !verified[file.Path] && IsContent(file.Path) {
			lines.WriteString(unverified + " " + file.Path + "\n")
		}
	}
	return lines.String()
}
