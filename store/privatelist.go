package store

import (
	"context"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

// convertPrivateList replaces the list by which earlier releases knew a private file without
// a mark. Each of its lines is "BLOB PATH" for a version committed in private, or "- PATH"
// once the name had become a shared lesson's. The last line about a path counts.
func (s *Store) convertPrivateList(ctx context.Context, head Revision) (Revision, error) {
	listed := map[string]string{}
	for line := range strings.Lines(string(s.local.Read(local.PrivateFiles))) {
		if blob, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); git.IsHash(blob) && IsContent(path) {
			listed[path] = blob
		} else {
			delete(listed, path)
		}
	}
	if err := s.markRenamed(head, listed); err != nil {
		return head, err
	}
	// The list outlived a private history that was lost.
	known, err := s.privatePaths(ctx, head.Private)
	if err != nil {
		return head, err
	}
	lost := map[string][]byte{}
	for path := range listed {
		if _, inHistory := known[path]; !inHistory && isLesson(path) {
			lost[path] = []byte{}
		}
	}
	to := head
	if to.Private, err = s.recordAsPrivate(ctx, head.Private, "Keep the names of private lessons", lost); err != nil {
		return head, err
	}
	if err := s.advance(ctx, head, to, nil); err != nil {
		return head, err
	}
	return to, s.local.Remove(local.PrivateFiles)
}

// markRenamed marks the new files in the folder that may be listed ones under other
// names: those with the same content, and all if a private file has vanished.
func (s *Store) markRenamed(head Revision, listed map[string]string) error {
	paths, err := s.differing(head)
	if err != nil {
		return err
	}
	changed, _, err := s.inspect(head, paths)
	isPrivate, vanished := map[string]bool{}, false // by version
	for _, blob := range listed {
		isPrivate[blob] = true
	}
	for _, f := range changed.deleted {
		isPrivate[f.Blob], vanished = f.Private, vanished || f.Private
	}
	for _, f := range changed.written {
		private, known := isPrivate[s.Hash(f.data)]
		if err == nil && f.Blob == "" && (private || vanished && !known) {
			err = fsutil.ReplaceDurably(s.onDisk(f.Path), marked(f.Path, f.data), 0o644)
		}
	}
	return err
}
