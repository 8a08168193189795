package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/privacy"
	"gitmem/internal/textutil"
)

// sideBranches is what has been pushed to side branches of the shared remote.
type sideBranches struct {
	Branch string `json:"branch"` // the last one
	Commit string `json:"commit"`
	// Sent maps each file to the last version that was sent.
	Sent map[string]string `json:"sent"`
}

func (s *Store) sideBranches() sideBranches {
	return local.Load[sideBranches](s.local, local.SideBranches)
}

// A Review is a side branch that the remote's own has yet to take in. It is zero if there is none.
type Review struct {
	Branch string
	// Changes are the unpushed ones that it holds as they are now.
	Changes []Change
}

// OpenReview returns the last side branch, unless all that it changes has been merged or taken back.
// It uses no network, so it cannot know that a pull request was closed.
func (s *Store) OpenReview(ctx context.Context) (Review, error) {
	if s.sideBranches().Commit == "" {
		return Review{}, nil
	}
	unpushed, err := s.Unpushed(ctx, false)
	if err != nil {
		return Review{}, err
	}
	return s.reviewOf(ctx, s.shared.tip(), unpushed)
}

// reviewOf is [Store.OpenReview] for a commit, given its unpushed changes.
func (s *Store) reviewOf(ctx context.Context, tip string, unpushed []Change) (r Review, err error) {
	last := s.sideBranches()
	remote, err := s.shared.remote()
	if err != nil || !strings.HasPrefix(last.Branch, remote.Branch+"-review/") || !s.shared.has(last.Commit) {
		return r, err
	}
	changes, err := s.shared.unpushedChanges(ctx, last.Commit)
	sent := map[string]Change{}
	for _, c := range changes {
		sent[c.Path] = c
	}
	// A squash leaves the branch's commits unmerged. It shows in that the remote's version is another now.
	continues := s.shared.git.IsAncestor(ctx, last.Commit, tip)
	for _, c := range unpushed {
		if was, wasSent := sent[c.Path]; wasSent && (continues || was.Old == c.Old) {
			r.Branch = last.Branch
			if was.New == c.New {
				r.Changes = append(r.Changes, c)
			}
		}
	}
	return r, err
}

// SyncCommand returns the command to advise for sending lessons: never one that would skip an open review.
func (s *Store) SyncCommand(ctx context.Context) string {
	if s.SendsByReview(ctx) {
		return "gitmem sync --for-review"
	}
	return "gitmem sync"
}

// SendsByReview reports whether a review is open, or the user has agreed to no other push.
func (s *Store) SendsByReview(ctx context.Context) bool {
	review, err := s.OpenReview(ctx)
	return err != nil || review.Branch != "" || s.Approval() == ApprovedForReview
}

// pushForReview adds to the last side branch if it can, so that an open pull
// request is updated, and otherwise starts another. It never forces.
func (x *exchange) pushForReview(ctx context.Context, theirs, commit string) error {
	s := x.store
	if theirs == "" {
		// A pull request needs a branch to go into. The first commit holds no lesson.
		root, err := x.h.root(ctx, commit)
		if err == nil {
			root, err = s.withHostFiles(ctx, root, x.opts.VercelFolders)
		}
		if err == nil {
			err = x.push(ctx, root)
		}
		if err != nil || len(x.result.Pushed) == 0 {
			return err
		}
	}
	side := s.sideBranches()
	review, err := s.reviewOf(ctx, commit, x.result.Pushed)
	if err != nil {
		return err
	}
	// Only a person sends the same again, since the branch may have been deleted with a closed request.
	if s.opts.Unattended && slices.Equal(review.Changes, x.result.Pushed) {
		x.result.Pushed = nil
		return nil
	}
	open := review.Branch != "" && x.h.git.IsAncestor(ctx, side.Commit, commit)
	if side.Sent == nil {
		side.Sent = map[string]string{}
	}
	for _, c := range x.result.Pushed {
		side.Sent[c.Path] = cmp.Or(c.New, side.Sent[c.Path])
	}
	// Recorded first, since a push that is cut short may still arrive.
	if err := s.local.Save(local.SideBranches, side); err != nil {
		return err
	}
	// A reviewer may have added commits of their own, which makes this push fail.
	if !open || x.send(ctx, commit, side.Branch) != nil {
		if side.Branch, err = x.newSideBranch(ctx, commit); err != nil {
			return err
		}
		if err := x.send(ctx, commit, side.Branch); err != nil {
			return err
		}
	}
	x.result.Review, side.Commit = side.Branch, commit
	return s.local.Save(local.SideBranches, side)
}

// newSideBranch returns a name that the remote has not given to another commit. A side branch
// that began at this commit has moved on if what followed has been taken back since.
func (x *exchange) newSideBranch(ctx context.Context, commit string) (string, error) {
	user, err := x.store.Config(ctx, "user.name")
	if err != nil {
		return "", err
	}
	first := fmt.Sprintf("%s-review/%s-%.7s", x.result.Remote.Branch, lesson.Slug(cmp.Or(user, "lessons")), commit)
	refs, err := x.git.RemoteRefs(ctx, "origin")
	for n := 1; ; n++ {
		name := textutil.Numbered(first, n)
		takesIt := func(r git.Ref) bool { return r.Name == "refs/heads/"+name && r.Hash != commit }
		if !slices.ContainsFunc(refs, takesIt) {
			return name, err
		}
	}
}

// landedVersions finds the changes that we sent for review and that theirs has taken in
// without their commits, as a squash or a rebase does. For each such file it returns the
// version that was taken in, which is the true base of a merge.
func (s *Store) landedVersions(ctx context.Context, h *history, base, ours, theirs string) (map[string]string, error) {
	sent := s.sideBranches().Sent
	if len(sent) == 0 || base == "" || h.private {
		return nil, nil
	}
	own, err := h.logSince(ctx, ours, theirs)
	if err != nil {
		return nil, err
	}
	arrived, err := h.logSince(ctx, theirs, ours)
	if err != nil {
		return nil, err
	}
	written := map[string][]ownVersion{} // newest first
	for _, commit := range own {
		for _, c := range commit.Changes {
			written[c.Path] = append(written[c.Path], ownVersion{c.Old, c.New, commit.Write})
		}
	}
	landed := map[string]string{}
	for _, commit := range slices.Backward(arrived) {
		for _, c := range commit.Changes {
			lastSent, wasSent := sent[c.Path]
			at := slices.IndexFunc(written[c.Path], func(v ownVersion) bool { return v.landedIn(commit, c) })
			switch {
			case !wasSent:
			case at >= 0:
				landed[c.Path] = written[c.Path][at].blob
			case lastSent == "" || c.New == "":
			case c.New == lastSent:
				// We have taken it back since. If it has landed before, a teammate has restored it.
				before, err := h.log(ctx, git.LogQuery{
					Revisions: []string{base}, Options: []string{"--find-object=" + c.New}, Paths: []string{c.Path},
				})
				if err != nil {
					return nil, err
				}
				if len(before) == 0 {
					landed[c.Path] = lastSent
				}
			case commit.Write == "":
				if blob := s.rewordedVersion(written[c.Path], lastSent, c.New); blob != "" {
					landed[c.Path] = blob
				}
			}
		}
	}
	return landed, nil
}

// An ownVersion is an unpushed version of a file, with the one before it and the id of its write.
type ownVersion struct{ before, blob, write string }

// landedIn reports whether a remote commit's change took v in. A reviewer may have
// changed it, but hosts quote the squashed messages.
func (v ownVersion) landedIn(commit Commit, c Change) bool {
	return v.blob == c.New || v.write != "" && strings.Contains(commit.message, changeTrailer+": "+v.write)
}

// rewordedVersion returns the newest sent version that a reviewer has taken in with other words,
// or "". Each is judged by what it added to the one before, since the text that it kept says nothing
// about whether it has arrived, and a wrong guess would drop the addition.
func (s *Store) rewordedVersion(own []ownVersion, lastSent, theirs string) string {
	sent := slices.IndexFunc(own, func(v ownVersion) bool { return v.blob == lastSent })
	if sent < 0 {
		return ""
	}
	text, err := s.Blob(theirs)
	if err != nil {
		return ""
	}
	arrived := phrasesOf(text)
	for i := sent; i < len(own); i++ {
		v := own[i]
		now, added, err := s.phrasesOfVersion(v)
		if err != nil || v.blob == "" {
			return ""
		}
		hasArrived := (v.before == "" || added.Telling()) && added.ShareIn(arrived) >= privacy.Most
		if hasArrived && !s.lacksAddition(own[i+1:], now, arrived) {
			return v.blob
		}
	}
	return ""
}

// lacksAddition reports whether the remote's text lacks what an earlier version added and ours still says.
// Our later addition has then got there in another way, as when a merge took it from a teammate.
func (s *Store) lacksAddition(earlier []ownVersion, ours, theirs privacy.Phrases) bool {
	return slices.ContainsFunc(earlier, func(v ownVersion) bool {
		_, added, err := s.phrasesOfVersion(v)
		if err != nil {
			return true
		}
		kept := added.Without(added.Without(ours))
		return len(kept) > 0 && kept.ShareIn(theirs) < privacy.Most
	})
}

// phrasesOfVersion returns all that a version says, and what it added to the one before.
func (s *Store) phrasesOfVersion(v ownVersion) (all, added privacy.Phrases, err error) {
	texts, err := s.Blobs(v.before, v.blob)
	if err != nil {
		return nil, nil, err
	}
	all = phrasesOf(texts[1])
	return all, all.Without(phrasesOf(texts[0])), nil
}
