package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// A Delivery is what [Store.Receive] brought.
type Delivery struct {
	Changes []Change
	Authors []string // of the new commits, the latest first
}

// receivedRef takes the copy. It is not incomingRef, which stands for the remote itself.
const receivedRef = "refs/gitmem/received"

// syncPatience is how long Receive waits for a sync, which will bring at least as much.
const syncPatience = 2 * time.Second

// Receive merges a copy of the shared remote's branch that another repository on
// this machine has fetched, and keeps under ref. It uses no network. A copy that
// is behind the store changes nothing, and one that has parted from it gives
// [ErrRewritten], since only the remote can say which is right.
func (s *Store) Receive(ctx context.Context, gitDir, ref string) (d Delivery, err error) {
	waiting, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	unlock, err := s.flock(waiting, syncLock)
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
	for _, file := range []string{receivedRef, remote.trackingRef(), "packed-refs"} {
		if err := clearStaleLock(ctx, filepath.Join(h.gitDir, file)); err != nil {
			return d, err
		}
	}
	theirs, err := h.copyFrom(ctx, gitDir, ref)
	if err != nil {
		return d, err
	}
	if known := h.pushedTip(); known != "" {
		switch base, err := h.mergeBase(ctx, known, theirs); {
		case err != nil || base == theirs:
			return d, err
		case base != known:
			return d, ErrRewritten
		}
	}
	var before, after Revision
	err = s.locked(ctx, func(head Revision) (err error) {
		before, _, err = s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		after, err = s.integrate(ctx, h, before, theirs)
		if err != nil {
			return err
		}
		_, err = h.git.Run(ctx, nil, "update-ref", remote.trackingRef(), theirs)
		return err
	})
	if err != nil {
		return d, err
	}
	d.Changes, err = s.Diff(before, after)
	if err != nil {
		return d, err
	}
	commits, err := h.logSince(ctx, theirs, before.Shared)
	for _, c := range commits {
		teaches := slices.ContainsFunc(c.Changes, func(change Change) bool { return isContent(change.Path) })
		if teaches && len(c.Parents) < 2 && !slices.Contains(d.Authors, c.Author) {
			d.Authors = append(d.Authors, c.Author)
		}
	}
	return d, err
}

func (h *history) copyFrom(ctx context.Context, gitDir, ref string) (string, error) {
	defer h.objects.close()
	// A folder is all that this may reach, and it may do so even from a hook.
	runner := h.git.With("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=file")
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"}
	// A store that has nothing yet is better off with a shallow copy than with none.
	if h.pushedTip() == "" {
		args = append(args, "--update-shallow")
	}
	if _, err := runner.Run(ctx, nil, "update-ref", "-d", receivedRef); err != nil {
		return "", err
	}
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

// deepen returns what a fetch needs to complete a history that began as a shallow copy.
func (h *history) deepen() []string {
	if fsutil.Exists(filepath.Join(h.gitDir, "shallow")) {
		return []string{"--unshallow"}
	}
	return nil
}

// Ahead reports whether the shared history differs from the remote's, as last
// seen. It starts no process.
func (s *Store) Ahead() bool { return s.shared.tip() != s.shared.pushedTip() }

// Unsent counts the lessons that wait for nothing but a sync, and says since when the
// oldest has. Those that are kept back, or out for review, wait for something else.
func (s *Store) Unsent(ctx context.Context) (count int, since time.Time, err error) {
	changes, err := s.Unpushed(ctx, false)
	if err != nil || len(changes) == 0 {
		return 0, since, err
	}
	unsent, inReview := map[string]bool{}, s.review().Sent
	for _, c := range changes {
		sent, wasSent := inReview[c.Path]
		if _, isLesson := LessonID(c.Path); isLesson && (!wasSent || c.New != "" && c.New != sent) {
			unsent[c.Path] = true
		}
	}
	kept, err := s.KeptBack(ctx)
	if err != nil {
		return 0, since, err
	}
	for _, k := range kept {
		delete(unsent, k.Path)
	}
	commits, err := s.shared.unpushed(ctx, s.shared.tip())
	since = time.Now()
	for _, commit := range commits {
		if commit.Time.Before(since) && slices.ContainsFunc(commit.Changes, func(c Change) bool { return unsent[c.Path] }) {
			since = commit.Time
		}
	}
	return len(unsent), since, err
}

// AuthorEmail returns the address that a commit made now would have.
func (s *Store) AuthorEmail(ctx context.Context) (string, error) {
	if email := os.Getenv("GIT_AUTHOR_EMAIL"); email != "" {
		return email, nil
	}
	settings, err := s.settings(ctx)
	settings = identity(settings)
	if email := lastValue(settings, "author.email"); email != "" {
		return email, err
	}
	return lastValue(settings, "user.email"), err
}
