package store

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
)

// ErrNeverStored means that no commit ever held a file.
var ErrNeverStored = errors.New("is in neither history")

// Purge deletes a file and removes every unpushed version of it, under its
// former names too, from both histories and from the disk.
func (s *Store) Purge(ctx context.Context, path string) error {
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	return s.locked(ctx, func(head Revision) error {
		head, pending, err := s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		if versions, err := s.Log(ctx, LogFilter{Path: path, Limit: 1}); err != nil {
			return err
		} else if len(versions) == 0 {
			return ErrNeverStored
		}
		to, names, err := s.purged(ctx, head, path)
		if err != nil {
			return err
		}
		if err := s.owePrune(); err != nil {
			return err
		}
		onDisk, _ := s.diskBlob(path, formatOf(head.Shared))
		if err := s.advance(ctx, head, to, map[string]string{path: onDisk}); err != nil {
			return err
		}
		return errors.Join(s.savePending(pending.without([]string{path})), s.strikeFromLedger(names), s.prune(ctx))
	})
}

// purged returns head without a file, and the names that the file has had.
func (s *Store) purged(ctx context.Context, head Revision, path string) (to Revision, names map[string]bool, err error) {
	unpushed := map[*history][]Commit{}
	for _, h := range s.histories() {
		unpushed[h], err = h.unpushed(ctx, head.of(h))
		if err != nil {
			return head, nil, err
		}
	}
	to, names = head, map[string]bool{}
	for _, h := range s.histories() {
		paths := map[string]bool{path: true}
		if err := s.addFormerNames(paths, h, interleave(unpushed[s.shared], unpushed[s.private])); err != nil {
			return head, nil, err
		}
		commit, err := s.purgeFrom(ctx, h, head, unpushed[h], paths)
		if err != nil {
			return head, nil, err
		}
		to = to.with(h, commit)
		maps.Copy(names, paths)
	}
	return to, names, nil
}

func (s *Store) purgeFrom(ctx context.Context, h *history, head Revision, commits []Commit, paths map[string]bool) (string, error) {
	links, err := s.linksTo(ctx, h, head, commits, paths)
	if err != nil {
		return "", err
	}
	tip, err := s.scrub(ctx, h, head.of(h), commits, paths, links)
	if err != nil {
		return "", err
	}
	remaining, err := h.blobs(tip)
	if err != nil {
		return "", err
	}
	d := draft{base: tip}
	for file := range remaining {
		if about(paths, file) {
			d.link(file, "")
		}
	}
	d.message = s.sign().message(d.subject("Remove"))
	for _, name := range sortedKeys(links.before) {
		blob, _ := h.blobAt(head.of(h), name)
		if data, err := s.Blob(blob); err == nil {
			data, err = links.cutCurrent(name, data)
			if err != nil {
				return "", err
			}
			d.set(name, data)
		}
	}
	return s.write(ctx, h, d)
}

// Prune deletes from the disk whatever no branch reaches any more, such as the
// shared versions of a lesson that has become private, and the caches.
func (s *Store) Prune(ctx context.Context) error {
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	return s.locked(ctx, func(Revision) error { return s.prune(ctx) })
}

// pruneFile exists until a prune has finished, so that maintenance completes
// one that was cut short.
const pruneFile = "prune-due"

func (s *Store) owePrune() error { return fsutil.ReplaceDurably(s.Local(pruneFile), nil, 0o600) }

func (s *Store) prune(ctx context.Context) error {
	// If this process is killed, git prunes on without the lock. It may only take
	// objects from a second that is over, which no later writer's can be.
	cutoff := time.Now().Truncate(time.Second)
	time.Sleep(time.Until(cutoff.Add(time.Second + 20*time.Millisecond)))
	for _, h := range s.histories() {
		h.forget()
		for _, stale := range []string{"ORIG_HEAD", "COMMIT_EDITMSG", "objects/info/commit-graph", "objects/info/commit-graph.lock",
			"objects/info/commit-graphs", "logs"} {
			if err := os.RemoveAll(filepath.Join(h.gitDir, stale)); err != nil {
				return err
			}
		}
		if err := h.restartReflog(); err != nil {
			return err
		}
		if _, err := h.git.Run(ctx, nil, "gc", "--quiet", "--force", "--prune="+cutoff.Format(time.RFC3339)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(s.Local("cache")); err != nil {
		return err
	}
	return fsutil.Remove(s.Local(pruneFile))
}

// PushedTo returns the remotes that hold some version of a file, or may after
// a push that was cut short, and nil for one that holds none.
func (s *Store) PushedTo(ctx context.Context, path string) (shared, private *Remote, err error) {
	var remotes [2]*Remote
	for i, h := range s.histories() {
		inFlight, _ := os.ReadFile(s.pushingFile(h))
		tips := slices.DeleteFunc([]string{h.pushedTip(), string(inFlight)}, func(commit string) bool { return !h.has(commit) })
		if len(tips) == 0 {
			continue
		}
		commit, err := h.git.Text(ctx, slices.Concat([]string{"rev-list", "--max-count=1", "--full-history"}, tips, []string{"--", path})...)
		if err != nil {
			return nil, nil, err
		}
		if r, _ := h.remote(); commit != "" {
			remotes[i] = &r
		}
	}
	return remotes[0], remotes[1], nil
}
