package store

import (
	"context"
	"strconv"
	"strings"

	"gitmem/internal/git"
)

// The keys of a repository's config that remember the user's yes to pushing.
const (
	approvedKey = "gitmem.approvedRemote"
	// reviewOnlyKey is true if that yes covers side branches, and not the memory's own.
	reviewOnlyKey = "gitmem.approvedForReviewOnly"
)

// An Approval is what the user has agreed to push to a remote. Each includes the one before.
type Approval int

// A yes to a review is no yes to skipping it.
const (
	NotApproved Approval = iota
	ApprovedForReview
	ApprovedForBranch
)

// Approval returns what the user has agreed to for the shared remote. It starts no process.
func (s *Store) Approval() Approval { return s.approval(s.shared) }

// ApprovedRemote returns the URL that the user last agreed to push shared lessons to, or "".
func (s *Store) ApprovedRemote() string {
	settings, _ := s.shared.ownSettings()
	url, _, _ := strings.Cut(lastValue(settings, approvedKey), " (branch ")
	return url
}

func (s *Store) approval(h *history) Approval {
	settings, _ := h.ownSettings()
	if remote, err := h.remote(); err != nil || lastValue(settings, approvedKey) != remote.String() {
		return NotApproved
	}
	// Earlier releases did not record what the yes was for. If they sent a review, it may have been for that.
	reviewOnly := lastValue(settings, reviewOnlyKey)
	if git.True(reviewOnly) || reviewOnly == "" && !h.private && s.formerReview().Sent != nil {
		return ApprovedForReview
	}
	return ApprovedForBranch
}

// approve returns [ErrNeedsYes] unless the user agrees to this kind of push, or has before.
func (x *exchange) approve(ctx context.Context) error {
	needed := ApprovedForBranch
	if x.opts.ForReview {
		needed = ApprovedForReview
	}
	if x.store.approval(x.h) >= needed {
		return nil
	}
	if !x.opts.Yes {
		return ErrNeedsYes
	}
	return x.store.locked(ctx, func(Revision) error {
		// The old yes goes first, so that a kill cannot leave one remote with another's kind of yes.
		if err := x.h.configure(ctx, git.Setting{Key: approvedKey}); err != nil {
			return err
		}
		return x.h.configure(ctx,
			git.Setting{Key: reviewOnlyKey, Value: strconv.FormatBool(x.opts.ForReview)},
			git.Setting{Key: approvedKey, Value: x.result.Remote.String()})
	})
}
