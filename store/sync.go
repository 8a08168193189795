package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// The ways in which a sync stops to let the user decide.
var (
	ErrNoRemote  = errors.New("there is no remote to sync with")
	ErrNeedsYes  = errors.New("the first push to a remote needs a yes")
	ErrRewritten = errors.New("the remote's history was rewritten, perhaps to remove something from it")
)

// SyncOptions say how to sync.
type SyncOptions struct {
	Private  bool // sync the private history, not the shared one
	PullOnly bool
	// Yes approves the first push to a remote, or to a branch that has gone. With
	// ForReview it approves only pushes for review.
	Yes bool
	// Repush merges with a rewritten remote, and so pushes again whatever the
	// rewrite removed. Yes does not imply it, since scripts always pass that.
	Repush bool
	// Rejoin accepts a rewritten remote, and keeps only unpushed changes on top.
	Rejoin bool
	// ForReview pushes to a side branch, and leaves the memory's own as it is.
	ForReview bool
	// Hosts says what the branch needs so that hosts leave it alone. It may be nil.
	Hosts *Hosts
}

// A SyncResult says what a sync did, also when it ended in an error.
type SyncResult struct {
	Remote Remote
	Pulled []Change
	// Pushed is what was pushed or, with ErrNeedsYes, what would be.
	Pushed []Change
	// KeptBack is what stayed on this machine, though it is not private.
	KeptBack []KeptBack
	// Review is the side branch that a sync for review has pushed to.
	Review string
}

// The pause after a lost race is random, up to a limit that doubles each time, so
// that many clones soon stop colliding.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 3 * time.Second
)

// refusals is how often a push may fail while the remote stands still. By then
// it has lost no race: it is being refused.
const refusals = 3

// Sync fetches, merges and pushes one history. It never forces, and writers
// on this machine carry on while it waits for the network.
func (s *Store) Sync(ctx context.Context, opts SyncOptions) (result SyncResult, err error) {
	h := s.history(opts.Private)
	result.Remote, err = h.remote()
	if err != nil {
		return result, err
	}
	if result.Remote.URL == "" {
		return result, ErrNoRemote
	}
	if err := s.checkRemotesApart(h, result.Remote); err != nil && opts.Private {
		return result, err
	}
	if opts.ForReview && opts.Private {
		return result, errors.New("private lessons are not reviewed")
	}
	unlock, err := s.flock(ctx, syncLock)
	if err != nil {
		return result, err
	}
	defer unlock()
	runner, err := s.transport(ctx, h)
	if err != nil {
		return result, err
	}
	err = (&exchange{s, h, runner, opts, &result}).run(ctx)
	return result, err
}

// run tries again after each lost race, until ctx ends.
func (x *exchange) run(ctx context.Context) error {
	failures, before := 0, ""
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		theirs, tip, err := x.pull(ctx)
		if err != nil || x.opts.PullOnly {
			return err
		}
		x.result.Pushed, err = x.h.unpushedChanges(ctx, tip)
		if err != nil {
			return err
		}
		if tip == theirs || x.opts.ForReview && theirs != "" && len(x.result.Pushed) == 0 {
			if x.opts.Yes {
				return x.approve(ctx) // a yes counts for later, too
			}
			return nil
		}
		if err := x.approve(ctx); err != nil {
			return err
		}
		tip, err = x.quietHosts(ctx, tip)
		if err != nil {
			return err
		}
		if x.opts.ForReview {
			return x.pushForReview(ctx, theirs, tip)
		}
		rejected := x.push(ctx, tip)
		if rejected == nil {
			return nil
		}
		x.result.Pushed = nil
		if theirs != before {
			failures, before = 0, theirs
		}
		failures++
		if failures == refusals {
			return rejected
		}
		select {
		case <-ctx.Done():
			return errors.Join(rejected, ctx.Err())
		case <-time.After(rand.N(pause)):
		}
	}
}

// An exchange is one sync in progress.
type exchange struct {
	store  *Store
	h      *history
	git    git.Runner
	opts   SyncOptions
	result *SyncResult
}

// incomingRef receives each fetch. The tracking ref follows only once the
// commit is merged, so that a rewrite is noticed even across a crash.
const incomingRef = "refs/gitmem/incoming"

// fetch returns the remote's tip, or "" if it has no such branch.
func (x *exchange) fetch(ctx context.Context) (string, error) {
	r := x.result.Remote
	for _, ref := range []string{incomingRef, r.trackingRef()} {
		if err := clearStaleLock(ctx, filepath.Join(x.h.gitDir, ref)); err != nil {
			return "", err
		}
	}
	defer x.h.objects.close()
	// The C locale makes a missing branch recognisable.
	_, err := x.git.With("LC_ALL=C").Run(ctx, nil, append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--refmap=", "origin", "+refs/heads/" + r.Branch + ":" + incomingRef}, x.h.deepen()...)...)
	var failure *git.Error
	if errors.As(err, &failure) && strings.Contains(failure.Stderr, "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("fetch from %s: %w", r, err)
	}
	return git.ReadRef(x.h.gitDir, incomingRef), nil
}

// pull returns the remote's tip, and the local one, checked and ready to push.
func (x *exchange) pull(ctx context.Context) (theirs, tip string, err error) {
	s, h := x.store, x.h
	theirs, err = x.fetch(ctx)
	if err != nil {
		return "", "", err
	}
	err = s.locked(ctx, func(head Revision) error {
		before, _, err := s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		head, err = x.take(ctx, before, theirs)
		if err != nil {
			return err
		}
		if err := x.track(ctx, theirs); err != nil {
			return err
		}
		pulled, err := s.Diff(before, head)
		if err != nil {
			return err
		}
		x.result.Pulled, tip = append(x.result.Pulled, pulled...), head.of(h)
		if h.private || x.opts.PullOnly || tip == theirs {
			return nil
		}
		reduced, err := s.reduce(ctx, head)
		if err != nil {
			return err
		}
		tip, x.result.KeptBack = reduced.pushable, reduced.verdict.keptBack()
		return nil
	})
	return theirs, tip, err
}

func (x *exchange) take(ctx context.Context, head Revision, theirs string) (Revision, error) {
	s, h := x.store, x.h
	known := h.pushedTip()
	if theirs == "" {
		if known != "" && !x.opts.Yes && !x.opts.Repush {
			return head, fmt.Errorf("%w: its branch is gone", ErrRewritten)
		}
		return head, nil
	}
	if known == "" || known == theirs {
		return s.integrate(ctx, h, head, theirs)
	}
	base, err := h.mergeBase(ctx, known, theirs)
	switch {
	case err != nil:
		return head, err
	case base != known && x.opts.Rejoin:
		return x.rejoin(ctx, head, known, theirs)
	case base != known && !x.opts.Repush:
		return head, ErrRewritten
	}
	return s.integrate(ctx, h, head, theirs)
}

func (x *exchange) rejoin(ctx context.Context, head Revision, known, theirs string) (Revision, error) {
	s, h := x.store, x.h
	if err := h.checkRemoteFormat(theirs); err != nil {
		return head, err
	}
	base, err := h.mergeBase(ctx, known, head.of(h))
	if err != nil {
		return head, err
	}
	d, err := s.merge(h, base, head.of(h), theirs, nil)
	if err != nil {
		return head, err
	}
	var carried []Change
	for path := range d.blobs {
		carried = append(carried, Change{Path: path})
	}
	d.message = s.signMerge().message("Carry over " + listOf(carried))
	commit, err := s.write(ctx, h, d)
	if err != nil {
		return head, err
	}
	return s.moveTo(ctx, head, head.with(h, commit))
}

func (x *exchange) track(ctx context.Context, commit string) (err error) {
	switch ref := x.result.Remote.trackingRef(); commit {
	case x.h.pushedTip():
	case "":
		_, err = x.h.git.Run(ctx, nil, "update-ref", "-d", ref)
	default:
		_, err = x.h.git.Run(ctx, nil, "update-ref", ref, commit)
	}
	if err != nil {
		return err
	}
	return fsutil.Remove(x.store.pushingFile(x.h))
}

// pushingFile names a commit that the remote may or may not have received,
// until the answer or the next fetch tells.
func (s *Store) pushingFile(h *history) string { return s.Local("pushing-" + h.defaultBranch()) }

// push sends the very commit that was screened, whatever was committed since.
func (x *exchange) push(ctx context.Context, commit string) error {
	if err := fsutil.Replace(x.store.pushingFile(x.h), []byte(commit), 0o600); err != nil {
		return err
	}
	if err := x.send(ctx, commit, x.result.Remote.Branch); err != nil {
		return err
	}
	return x.track(ctx, commit)
}

func (x *exchange) send(ctx context.Context, commit, branch string) error {
	r := x.result.Remote
	r.Branch = branch
	if _, err := x.git.Run(ctx, nil, "push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		"origin", commit+":refs/heads/"+branch); err != nil {
		return errors.Join(fmt.Errorf("push to %s: %w", r, err), r.clearStaleLocks(ctx))
	}
	return nil
}
