package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

// A Delivery is what [Store.Receive] brought.
type Delivery struct {
	Changes []Change
	Authors []string // of the new commits, the latest first
}

// receivedRef takes the copy. It is not incomingRef, which stands for the remote itself.
const receivedRef = "refs/gitmem/received"

// receiveWait is how long Receive waits for a sync, which will bring at least as much.
const receiveWait = 2 * time.Second

// Receive merges a copy of the shared remote's branch that another repository on
// this machine has fetched, and keeps under ref. It uses no network. A copy that
// is behind the store changes nothing, and one that has parted from it gives
// [ErrRewritten], since only the remote can say which is right.
func (s *Store) Receive(ctx context.Context, gitDir, ref string) (d Delivery, err error) {
	unlock, err := s.waitFor(ctx, local.SyncLock, receiveWait)
	if err != nil {
		return d, err
	}
	defer unlock()
	h := s.shared
	remote, err := h.remote()
	if err != nil {
		return d, err
	}
	// Deleting a ref locks packed-refs too.
	if err := h.clearStaleLocks(ctx, receivedRef, remote.trackingRef(), "packed-refs"); err != nil {
		return d, err
	}
	theirs, err := h.copyFrom(ctx, gitDir, ref)
	if err != nil {
		return d, err
	}
	if known := h.pushedTip(); known != "" {
		switch base, err := h.git.MergeBase(ctx, known, theirs); {
		case err != nil || base == theirs:
			return d, err
		case base != known:
			return d, ErrRewritten
		}
	}
	var before, after Revision
	err = s.captured(ctx, func(head Revision) (err error) {
		before = head
		if after, err = s.integrate(ctx, h, head, theirs); err != nil {
			return err
		}
		return h.run(ctx, "update-ref", remote.trackingRef(), theirs)
	})
	if err != nil {
		return d, err
	}
	if d.Changes, err = s.Diff(before, after); err != nil {
		return d, err
	}
	commits, err := h.logSince(ctx, theirs, before.Shared)
	for _, c := range commits {
		teaches := slices.ContainsFunc(c.Changes, func(change Change) bool { return IsContent(change.Path) })
		if teaches && len(c.Parents) < 2 && !slices.Contains(d.Authors, c.Author) {
			d.Authors = append(d.Authors, c.Author)
		}
	}
	return d, err
}

// copyFrom fetches a ref of another repository on this machine, and returns its commit.
func (h *history) copyFrom(ctx context.Context, gitDir, ref string) (string, error) {
	defer h.objects.close()
	if err := h.run(ctx, "update-ref", "-d", receivedRef); err != nil {
		return "", err
	}
	args := fetchArgs("--no-auto-gc")
	// A store that has nothing yet is better off with a shallow copy than with none.
	if h.pushedTip() == "" {
		args = append(args, "--update-shallow")
	}
	// A folder is all that this may reach, and it may do so even from a hook.
	runner := h.git.With("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=file")
	if _, err := runner.Run(ctx, nil, append(args, "--", gitDir, "+"+ref+":"+receivedRef)...); err != nil {
		return "", err
	}
	// git only warns when it refuses a shallow history.
	theirs := git.ReadRef(h.gitDir, receivedRef)
	if theirs == "" {
		return "", fmt.Errorf("%s is shallow, and does not reach back to what is here", ref)
	}
	return theirs, nil
}

func (h *history) isShallow() bool { return fsutil.Exists(filepath.Join(h.gitDir, "shallow")) }
