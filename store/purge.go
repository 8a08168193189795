package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/secret"
)

// ErrNeverStored means that no commit ever held a file.
var ErrNeverStored = errors.New("is in neither history")

// Purge deletes a file and removes every unpushed version of it, under its
// former names too, from both histories and from the disk. clearCaches must then
// take its text out of Local("cache"). If it is nil or fails, all of that folder goes.
func (s *Store) Purge(ctx context.Context, path string, clearCaches func() error) error {
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.keepCopiesBack(ctx, path); err != nil {
		s.warn(fmt.Errorf("another of your stores may now push what repeats this lesson: %w", err))
	}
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
		// The door must see this text while it is still known to be private.
		reduced, err := s.reduce(ctx, head)
		if err != nil {
			return err
		}
		head = reduced.head
		to, names, err := s.purged(ctx, head, path)
		if err != nil {
			return err
		}
		copies, err := reduced.verdict.copiesOf(ctx, names, to)
		if err != nil {
			return err
		}
		to.Private, err = s.stillKeepBack(ctx, to.Private, copies)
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
		return errors.Join(s.savePending(pending.without([]string{path})), s.strikeFromLedger(names),
			s.prune(ctx, clearCaches))
	})
}

// purged returns head without a file, and the names that the file has had.
func (s *Store) purged(ctx context.Context, head Revision, path string) (to Revision, names map[string]bool, err error) {
	unpushed, names, err := s.unpushedNames(ctx, head, path)
	if err != nil {
		return head, nil, err
	}
	to = head
	for _, h := range s.histories() {
		r, err := s.rewriter(ctx, h)
		if err != nil {
			return head, nil, err
		}
		e := &eraser{r, names, s.linksTo(h, head, names), map[File]string{}}
		commit, err := e.erase(ctx, head.of(h), unpushed[h])
		if err != nil {
			return head, nil, err
		}
		to = to.with(h, commit)
	}
	return to, names, nil
}

// unpushedNames returns the unpushed commits of each history, and the names that a file has had in them.
func (s *Store) unpushedNames(ctx context.Context, head Revision, path string) (
	unpushed map[*history][]Commit, names map[string]bool, err error,
) {
	unpushed = map[*history][]Commit{}
	for _, h := range s.histories() {
		unpushed[h], err = h.unpushed(ctx, head.of(h))
		if err != nil {
			return nil, nil, err
		}
	}
	names, err = s.formerNames(head, interleave(unpushed[s.shared], unpushed[s.private]), path)
	return unpushed, names, err
}

// copiesOf returns the texts of the files that are kept back or held on account
// of a purged lesson, whatever else they are kept back for. after is the store
// without that lesson, and names are those that it has had.
func (d *door) copiesOf(ctx context.Context, names map[string]bool, after Revision) (map[string][]byte, error) {
	s, held := d.store, d.store.Pending().Held
	if len(d.kept)+len(held) == 0 {
		return nil, nil
	}
	purged, err := d.privateTextOf(ctx, names)
	if err != nil {
		return nil, err
	}
	later, err := s.judge(ctx, after, after.Shared)
	if err != nil {
		return nil, err
	}
	copies := map[string][]byte{}
	for _, name := range later.outgoing() {
		if d.kept[name].Cause == "" {
			continue
		}
		data, err := s.Blob(later.present[name])
		if err != nil {
			return nil, err
		}
		cause, err := purged.repeatedIn(data)
		if err != nil {
			return nil, err
		}
		if cause != "" || later.kept[name].Cause == "" {
			copies[name] = data
		}
	}
	for _, file := range held {
		current, err := s.Lookup(after, file.Path)
		if err != nil {
			return nil, err
		}
		if names[file.Path] || !isContent(file.Path) || current.Private || privateByPath(file.Path) {
			continue
		}
		data, err := s.ReadFile(file.Path)
		if err != nil {
			continue // too large, or no file: it has no text to compare
		}
		if cause, err := purged.repeatedIn(data); err != nil {
			return nil, err
		} else if cause != "" {
			copies[file.Path] = data
		}
	}
	return copies, nil
}

// stillKeepBack returns the private tip after a purge. The copies must not go out
// now that nothing knows the purged text, so their own is recorded as private.
func (s *Store) stillKeepBack(ctx context.Context, tip string, copies map[string][]byte) (string, error) {
	if len(copies) == 0 {
		return tip, nil
	}
	root, err := s.private.root(ctx, tip)
	if err != nil {
		return "", err
	}
	sign := s.signMerge()
	sign.action = ActionTidy
	side := draft{base: root, message: sign.message("Keep back what repeats a purged lesson")}
	for _, name := range sortedKeys(copies) {
		side.set(name, []byte(secret.Mask(textOf(copies[name]))))
		s.warn(fmt.Errorf("%s still repeats or names the purged lesson, and stays kept back", nameOf(name)))
	}
	commit, err := s.write(ctx, s.private, side)
	if err != nil {
		return "", err
	}
	return s.joinPrivately(ctx, tip, commit)
}

// pruneFile exists until a prune has finished, so that maintenance completes
// one that was cut short.
const pruneFile = "prune-due"

func (s *Store) owePrune() error { return fsutil.ReplaceDurably(s.Local(pruneFile), nil, 0o600) }

// prune deletes from the disk whatever no branch reaches any more. See [Store.Purge] for clearCaches.
func (s *Store) prune(ctx context.Context, clearCaches func() error) error {
	// If this process is killed, git prunes on without the lock. It may only take
	// objects from a second that is over, which no later writer's can be.
	cutoff := time.Now().Truncate(time.Second)
	time.Sleep(time.Until(cutoff.Add(time.Second + 20*time.Millisecond)))
	for _, h := range s.histories() {
		h.forget()
		// The stashes are kept in a reflog too, and are the user's.
		for _, stale := range []string{"ORIG_HEAD", "COMMIT_EDITMSG", "objects/info/commit-graph", "objects/info/commit-graph.lock",
			"objects/info/commit-graphs", "logs/HEAD", "logs/refs/remotes", "logs/refs/gitmem"} {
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
	if git.ReadRef(s.shared.gitDir, "refs/stash") != "" {
		s.warn(errors.New("the store's stashes still hold the history that they were made on; sync never pushes them, and `git stash drop` lets it go"))
	}
	if clearCaches == nil || clearCaches() != nil {
		if err := os.RemoveAll(s.Local("cache")); err != nil {
			return err
		}
	}
	return fsutil.Remove(s.Local(pruneFile))
}

// PushedTo returns the remotes that hold some version of a file, under a former name
// too, or may after a push that was cut short, and nil for one that holds none.
func (s *Store) PushedTo(ctx context.Context, path string) (shared, private *Remote, err error) {
	isVersion, err := s.versionTest(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	var remotes [2]*Remote
	for i, h := range s.histories() {
		inFlight, _ := fsutil.ReadUpTo(s.pushingFile(h), fsutil.MaxState)
		tips := slices.DeleteFunc([]string{h.pushedTip(), string(inFlight)}, func(commit string) bool { return !h.has(commit) })
		if len(tips) == 0 {
			continue
		}
		commits, err := h.log(ctx, append(tips, "--")...)
		if err != nil {
			return nil, nil, err
		}
		holds := func(commit Commit) bool {
			return slices.ContainsFunc(commit.Changes, func(c Change) bool { return isVersion(c.Path, c.New) })
		}
		if r, _ := h.remote(); slices.ContainsFunc(commits, holds) {
			remotes[i] = &r
		}
	}
	for name, blob := range s.review().Sent {
		if remotes[0] == nil && isVersion(name, blob) {
			r, _ := s.shared.remote()
			r.Branch += "-review/*"
			remotes[0] = &r
		}
	}
	return remotes[0], remotes[1], nil
}

// versionTest returns a test for the versions of a file, and those of a removed file that became it.
func (s *Store) versionTest(ctx context.Context, path string) (func(name, blob string) bool, error) {
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	commits, err := s.Log(ctx, LogFilter{Path: path})
	likeness := s.likenessOfVersions()
	return func(name, blob string) bool {
		if name == path || blob == "" {
			return name == path
		}
		if file, _ := s.Lookup(head, name); file.Blob != "" {
			return false
		}
		return slices.ContainsFunc(commits, func(c Commit) bool {
			return c.Changes[0].New != "" && likeness(blob, c.Changes[0].New) >= probablyEdited
		})
	}, err
}
