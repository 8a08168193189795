package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
)

// Unshare makes a file private, present or removed, and takes every unpushed
// version of it out of the shared repository.
func (s *Store) Unshare(ctx context.Context, path string) error {
	// A push in flight may be carrying the very commits that are to be rewritten.
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	err = s.Update(ctx, "Unshare", func(tx *Tx) error {
		tx.SetAction(ActionUnshare)
		tx.unshared = path
		if err := s.owePrune(); err != nil {
			return err
		}
		data, err := tx.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if marked, _ := screen(path, data); !marked {
			data, err = lesson.Update(data, lesson.SetRaw("private", "true"))
			if err != nil {
				return err
			}
		}
		return tx.WritePrivate(path, data)
	})
	if err != nil {
		return err
	}
	return s.locked(ctx, func(Revision) error { return s.prune(ctx) })
}

// withdraw takes the files that this Tx makes private out of the unpushed
// shared history, and replays their versions in the private one.
func (tx *Tx) withdraw(ctx context.Context, to *Revision) error {
	s := tx.store
	paths, err := tx.leavingShared()
	if err != nil || len(paths) == 0 {
		return err
	}
	commits, err := s.shared.unpushed(ctx, to.Shared)
	if err != nil {
		return err
	}
	for _, name := range sortedKeys(paths) {
		if pushed, _ := s.shared.blobAt(s.shared.pushedTip(), name); pushed != "" && name != tx.unshared {
			s.warn(fmt.Errorf("%s is private now, but has been pushed: the next sync removes it for everyone, and it stays in the remote's history", name))
		}
	}
	if err := s.addFormerNames(paths, s.shared, commits); err != nil {
		return err
	}
	links, err := s.linksTo(ctx, s.shared, tx.head, commits, paths)
	if err != nil {
		return err
	}
	if err := tx.keepPrivately(paths); err != nil {
		return err
	}
	to.Private, err = s.replayPrivately(ctx, to.Private, commits, paths)
	if err != nil {
		return err
	}
	to.Shared, err = s.scrub(ctx, s.shared, to.Shared, commits, paths, links)
	if err != nil {
		return err
	}
	return tx.moveLinks(links, paths)
}

// leavingShared lists the shared files that this Tx makes private.
func (tx *Tx) leavingShared() (map[string]bool, error) {
	paths := map[string]bool{}
	if tx.unshared != "" {
		paths[tx.unshared] = true
	}
	for name, e := range tx.edits {
		if e.data != nil && !e.private || tx.hidesShared(name) {
			continue
		}
		blob, err := tx.store.shared.blobAt(tx.head.Shared, name)
		if err != nil {
			return nil, err
		}
		if blob != "" && (e.private || tx.livesOnInPrivate(name, blob)) {
			paths[name] = true
		}
	}
	return paths, nil
}

// livesOnInPrivate reports whether a shared lesson that is being deleted has
// been renamed into a private one, edited or not.
func (tx *Tx) livesOnInPrivate(name, blob string) bool {
	id, isLesson := LessonID(name)
	old, err := tx.store.Blob(blob)
	if !isLesson || err != nil {
		return false
	}
	for other, e := range tx.edits {
		if e.private && !tx.hidesShared(other) && (path.Base(other) == path.Base(name) || alike(old, e.data)) {
			return true
		}
	}
	// An agent renames in two steps: it writes the new file, then deletes the old.
	return slices.ContainsFunc([]string{"private/", "user/"}, func(folder string) bool {
		data, err := tx.Read(LessonPath(folder + id))
		return err == nil && alike(old, data)
	})
}

// keepPrivately says what the private history is to hold of paths, and of their
// conflicts, once the shared versions have been replayed there.
func (tx *Tx) keepPrivately(paths map[string]bool) error {
	files, err := tx.store.ConflictFiles(tx.head)
	if err != nil {
		return err
	}
	for name := range paths {
		blob, err := tx.store.private.blobAt(tx.head.Private, name)
		if err != nil {
			return err
		}
		files = append(files, File{Path: name, Blob: blob})
	}
	for _, file := range files {
		if _, edited := tx.edits[file.Path]; !edited && about(paths, file.Path) {
			versions, err := tx.store.Blobs(file.Blob)
			if err != nil {
				return err
			}
			tx.edits[file.Path] = edit{versions[0], true}
		}
	}
	return nil
}

func (s *Store) replayPrivately(ctx context.Context, tip string, commits []Commit, paths map[string]bool) (string, error) {
	for _, commit := range slices.Backward(commits) {
		d := draft{base: tip, author: commit.authorEnv()}
		for _, c := range commit.Changes {
			if !paths[c.Path] {
				continue
			}
			d.link(c.Path, c.New)
			if c.New != "" {
				data, err := s.Blob(c.New)
				if err != nil {
					return "", err
				}
				d.set(c.Path, data)
			}
		}
		d.message = commit.reworded(d)
		var err error
		tip, err = s.write(ctx, s.private, d)
		if err != nil {
			return "", err
		}
	}
	return tip, nil
}

// addFormerNames adds to paths the names that those lessons had in h before
// they were renamed. commits are newest first, and may be of both histories.
func (s *Store) addFormerNames(paths map[string]bool, h *history, commits []Commit) error {
	write := func(c Commit) string {
		if c.Write == "" {
			return c.Hash
		}
		return c.Write
	}
	deleted := map[string][]Change{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if c.New == "" && c.Private == h.private && strings.HasPrefix(c.Path, lessonsDir) {
				deleted[write(commit)] = append(deleted[write(commit)], c)
			}
		}
	}
	for _, commit := range commits {
		for _, added := range commit.Changes {
			if added.Old != "" || !paths[added.Path] {
				continue
			}
			for _, c := range deleted[write(commit)] {
				versions, err := s.Blobs(c.Old, added.New)
				if err != nil {
					return err
				}
				reused, err := h.blobAt(h.tip(), c.Path)
				if err != nil {
					return err
				}
				// Among many files moved at once, only the same content tells which is which.
				if reused == "" && (c.Old == added.New || len(deleted[write(commit)]) == 1 && alike(versions[0], versions[1])) {
					paths[c.Path] = true
				}
			}
		}
	}
	return nil
}
