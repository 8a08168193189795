package store

import (
	"context"
	"strings"

	"gitmem/internal/git"
)

// An Approval is what the user has agreed to push to a remote. Each includes the one before.
type Approval int

// A yes to a review is no yes to skipping it.
const (
	NotApproved Approval = iota
	ApprovedForReview
	ApprovedForBranch
)

// approvedKey, in a repository's config, holds the remote that the user has said yes to, and then one of the suffixes.
const (
	approvedKey  = "gitmem.approvedRemote"
	reviewSuffix = " for review"
	branchSuffix = " for the branch"
)

// Approval returns what the user has agreed to for the shared remote. It starts no process.
func (s *Store) Approval() Approval { return s.approval(s.shared) }

// ApprovedRemote returns the URL that the user last agreed to push shared lessons to, or "".
func (s *Store) ApprovedRemote() string {
	url, _, _ := strings.Cut(s.shared.approved(), " (branch ")
	return url
}

func (h *history) approved() string {
	settings, _ := h.ownSettings()
	return settings.Get(approvedKey)
}

func (s *Store) approval(h *history) Approval {
	remote, err := h.remote()
	suffix, isThisRemote := strings.CutPrefix(h.approved(), remote.String())
	switch {
	case err != nil || !isThisRemote:
		return NotApproved
	// Earlier releases wrote no suffix. If they sent a review, the yes may have been for that.
	case suffix == reviewSuffix, suffix == "" && !h.private && s.sideBranches().Sent != nil:
		return ApprovedForReview
	}
	return ApprovedForBranch
}

// approve returns [ErrNeedsYes] unless the user agrees to this kind of push, or has before.
func (x *exchange) approve(ctx context.Context) error {
	needed, given := ApprovedForBranch, x.store.approval(x.h)
	if x.opts.ForReview {
		needed = ApprovedForReview
	}
	if given < needed && !x.opts.Yes {
		return ErrNeedsYes
	}
	yes := x.result.Remote.String() + branchSuffix
	if max(given, needed) == ApprovedForReview {
		yes = x.result.Remote.String() + reviewSuffix
	}
	if yes == x.h.approved() {
		return nil
	}
	return x.store.locked(ctx, func(Revision) error {
		return x.h.configure(ctx, git.Setting{Key: approvedKey, Value: yes})
	})
}
