package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/local"
)

// The ways in which a sync stops to let the user decide.
var (
	ErrNoRemote  = errors.New("there is no remote to sync with")
	ErrNeedsYes  = errors.New("the first push to a remote needs a yes")
	ErrRewritten = errors.New("the remote's history was rewritten, perhaps to remove something from it")
	ErrOtherHash = errors.New("the store and the remote use different hash functions, SHA-1 and SHA-256")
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
	// VercelFolders each get a vercel.json that turns deployments of the branch off. "." is the top.
	VercelFolders []string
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
	// SentCounts is set by a caller that has gone on to [Store.SyncCounts].
	SentCounts bool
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
	unlock, err := s.lockSync(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	runner, err := s.transport(ctx, h)
	if err != nil {
		return result, err
	}
	err = (&exchange{s, h, runner, opts, &result}).run(ctx)
	if failure, isGits := errors.AsType[*git.Error](err); isGits && namesOtherHash(failure.Stderr) {
		err = fmt.Errorf("%s: %w", result.Remote, ErrOtherHash)
	}
	return result, err
}

// namesOtherHash recognises what git says at a fetch, and at a push.
func namesOtherHash(stderr string) bool {
	return strings.Contains(stderr, "mismatched algorithms") || strings.Contains(stderr, "repository's hash algorithm")
}

// An exchange is one sync in progress.
type exchange struct {
	store  *Store
	h      *history
	git    git.Runner
	opts   SyncOptions
	result *SyncResult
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
		var rejected error
		if x.opts.ForReview {
			rejected = x.pushForReview(ctx, theirs, tip)
		} else {
			rejected = x.push(ctx, tip)
		}
		if rejected == nil {
			return nil
		}
		x.result.Pushed = nil
		// A side branch is in no race.
		if signed, err := x.signRefused(ctx, rejected); err != nil || x.opts.ForReview && !signed {
			return errors.Join(rejected, err)
		}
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

// incomingRef receives each fetch. The tracking ref follows only once the
// commit is merged, so that a rewrite is noticed even across a crash.
const incomingRef = "refs/gitmem/incoming"

// fetchArgs make a fetch bring one branch and nothing else.
func fetchArgs(more ...string) []string {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}
	return append(args, more...)
}

// fetch returns the remote's tip, or "" if it has no such branch.
func (x *exchange) fetch(ctx context.Context) (string, error) {
	r := x.result.Remote
	if err := x.h.clearStaleLocks(ctx, r.trackingRef()); err != nil {
		return "", err
	}
	return x.fetchRef(ctx, "refs/heads/"+r.Branch, incomingRef)
}

// fetchRef copies one of the remote's refs and returns its commit, or "" if the remote lacks it.
func (x *exchange) fetchRef(ctx context.Context, ref, into string) (string, error) {
	if err := x.h.clearStaleLocks(ctx, into); err != nil {
		return "", err
	}
	defer x.h.objects.close()
	args := fetchArgs("--refmap=", "origin", "+"+ref+":"+into)
	if x.h.isShallow() {
		args = append(args, "--unshallow")
	}
	// The C locale makes a missing branch recognisable.
	_, err := x.git.With("LC_ALL=C").Run(ctx, nil, args...)
	var failure *git.Error
	if errors.As(err, &failure) && strings.Contains(failure.Stderr, "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("fetch from %s: %w", x.result.Remote, err)
	}
	return git.ReadRef(x.h.gitDir, into), nil
}

// pull returns the remote's tip, and the local one, checked and ready to push.
func (x *exchange) pull(ctx context.Context) (theirs, tip string, err error) {
	s, h := x.store, x.h
	if theirs, err = x.fetch(ctx); err != nil {
		return "", "", err
	}
	err = s.captured(ctx, func(before Revision) error {
		head, err := x.take(ctx, before, theirs)
		if err != nil {
			return err
		}
		if err := x.track(ctx, theirs); err != nil {
			return err
		}
		pulled, err := s.Diff(before, head)
		x.result.Pulled, tip = append(x.result.Pulled, pulled...), head.of(h)
		if err != nil || h.private || x.opts.PullOnly || tip == theirs {
			return err
		}
		reduced, err := s.reduce(ctx, head, forPush)
		if err == nil {
			tip, x.result.KeptBack = reduced.pushable, reduced.verdict.keptBack()
		}
		return err
	})
	return theirs, tip, err
}

// take merges the remote's tip, unless that has lost commits which it had.
func (x *exchange) take(ctx context.Context, head Revision, theirs string) (Revision, error) {
	known := x.h.pushedTip()
	if theirs == "" {
		if known != "" && !x.opts.Yes && !x.opts.Repush {
			return head, fmt.Errorf("%w: its branch is gone", ErrRewritten)
		}
		return head, nil
	}
	if known != "" && known != theirs {
		switch base, err := x.h.git.MergeBase(ctx, known, theirs); {
		case err != nil:
			return head, err
		case base != known && x.opts.Rejoin:
			return x.rejoin(ctx, head, known, theirs)
		case base != known && !x.opts.Repush:
			return head, ErrRewritten
		}
	}
	return x.store.integrate(ctx, x.h, head, theirs)
}

// rejoin puts the unpushed changes on top of a rewritten remote, in one commit.
func (x *exchange) rejoin(ctx context.Context, head Revision, known, theirs string) (Revision, error) {
	s, h := x.store, x.h
	if err := h.checkRemoteFormat(theirs); err != nil {
		return head, err
	}
	base, err := h.git.MergeBase(ctx, known, head.of(h))
	if err != nil {
		return head, err
	}
	m, err := s.merge(h, base, head.of(h), theirs, nil)
	if err != nil {
		return head, err
	}
	commit, err := m.commit(ctx, "Carry over "+listOf(m.changes()), theirs)
	if err != nil {
		return head, err
	}
	if side := s.sideBranches(); !h.private && side.Branch != "" {
		s.warn(Effectf("the branch %s, which this clone sent for review, holds the history from before the rewrite; "+
			"if the remote still has it, do not merge it, but delete it", side.Branch))
		side.Branch, side.Commit = "", ""
		if err := s.local.Save(local.SideBranches, side); err != nil {
			return head, err
		}
	}
	return s.moveTo(ctx, head, head.with(h, commit))
}

// track records the remote's tip, where "" means that it has no branch.
func (x *exchange) track(ctx context.Context, commit string) (err error) {
	switch ref := x.result.Remote.trackingRef(); commit {
	case x.h.pushedTip():
	case "":
		err = x.h.run(ctx, "update-ref", "-d", ref)
	default:
		err = x.h.run(ctx, "update-ref", ref, commit)
	}
	if err != nil {
		return err
	}
	return x.store.local.Remove(x.h.pushing())
}

// pushing is the file that names a commit which the remote may or may not have
// received, until the answer or the next fetch tells.
func (h *history) pushing() local.File {
	if h.private {
		return local.PushingPrivate
	}
	return local.PushingShared
}

// push sends the very commit that was judged, whatever was committed since.
func (x *exchange) push(ctx context.Context, commit string) error {
	if err := x.store.local.Write(x.h.pushing(), []byte(commit)); err != nil {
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
	if err := x.pushRef(ctx, commit, "refs/heads/"+branch); err != nil {
		return errors.Join(fmt.Errorf("push to %s: %w", r, err), r.clearStaleLocks(ctx))
	}
	return nil
}

func (x *exchange) pushRef(ctx context.Context, commit, ref string) error {
	// The C locale makes the cause of a refusal recognisable.
	_, err := x.git.With("LC_ALL=C").Run(ctx, nil, "push", "--quiet", "--no-verify", "--no-follow-tags",
		"--recurse-submodules=no", "origin", commit+":"+ref)
	return err
}
