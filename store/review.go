package store

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
)

const (
	// reviewFile holds a review as JSON, from the first push for review on.
	reviewFile = "side-branches.json"
	// formerReviewFile is where earlier releases kept it, and is only read. It may hold the
	// decisions of `gitmem review` instead, which have other keys and so read as no review.
	formerReviewFile = "review.json"
)

// A review is what has been pushed to side branches of the shared remote.
type review struct {
	Branch string `json:"branch"` // the last one
	Commit string `json:"commit"`
	// Sent maps each file to the last version that was sent.
	Sent map[string]string `json:"sent"`
}

func (s *Store) review() review {
	if r := fsutil.ReadState[review](s.Local(reviewFile)); r.Sent != nil {
		return r
	}
	return s.formerReview()
}

func (s *Store) formerReview() review { return fsutil.ReadState[review](s.Local(formerReviewFile)) }

// PullRequestURL returns the page that opens a pull request from a side branch,
// or "" if the host is not one whose pages are known.
func (r Remote) PullRequestURL(side string) string {
	repository := repositoryOf(cmp.Or(r.PushURL, r.URL))
	host, _, _ := strings.Cut(repository, "/")
	switch {
	case strings.HasPrefix(host, "github.") || host == "codeberg.org":
		return "https://" + repository + "/compare/" + (&url.URL{Path: r.Branch + "..." + side}).EscapedPath()
	case strings.HasPrefix(host, "gitlab."):
		query := url.Values{"merge_request[source_branch]": {side}, "merge_request[target_branch]": {r.Branch}}
		return "https://" + repository + "/-/merge_requests/new?" + query.Encode()
	}
	return ""
}

// pushForReview adds to the last side branch if it can, so that an open pull
// request is updated, and otherwise starts another. It never forces.
func (x *exchange) pushForReview(ctx context.Context, theirs, commit string) error {
	s := x.store
	if theirs == "" {
		// A pull request needs a branch to go into. The first commit holds no lesson.
		root, err := x.h.root(ctx, commit)
		if err == nil {
			root, err = s.withHostFiles(ctx, root, x.opts.Hosts.folders())
		}
		if err == nil {
			err = x.push(ctx, root)
		}
		if err != nil || len(x.result.Pushed) == 0 {
			return err
		}
	}
	last := s.review()
	open, err := x.isOpen(ctx, last, commit)
	if err != nil {
		return err
	}
	next := review{Branch: last.Branch, Commit: commit, Sent: last.Sent}
	if next.Sent == nil {
		next.Sent = map[string]string{}
	}
	for _, c := range x.result.Pushed {
		next.Sent[c.Path] = cmp.Or(c.New, next.Sent[c.Path])
	}
	// Recorded first, since a push that is cut short may still arrive.
	if err := fsutil.WriteJSON(s.Local(reviewFile), review{last.Branch, last.Commit, next.Sent}); err != nil {
		return err
	}
	// A reviewer may have added commits of their own, which makes this push fail.
	if !open || x.send(ctx, commit, next.Branch) != nil {
		next.Branch, err = x.newReviewBranch(ctx, commit)
		if err == nil {
			err = x.send(ctx, commit, next.Branch)
		}
		if err != nil {
			return err
		}
	}
	x.result.Review = next.Branch
	return fsutil.WriteJSON(s.Local(reviewFile), next)
}

// isOpen reports whether commit continues a review that has not been merged.
func (x *exchange) isOpen(ctx context.Context, last review, commit string) (bool, error) {
	if last.Branch == "" || !strings.HasPrefix(last.Branch, x.result.Remote.Branch+"-review/") || !x.h.has(last.Commit) {
		return false, nil
	}
	if base, err := x.h.mergeBase(ctx, last.Commit, commit); err != nil || base != last.Commit {
		return false, err
	}
	merged, err := x.h.pushedBase(ctx, last.Commit)
	if err != nil {
		return false, err
	}
	sent, err := x.h.diff(merged, last.Commit)
	return slices.ContainsFunc(sent, func(c Change) bool {
		return slices.ContainsFunc(x.result.Pushed, func(waiting Change) bool { return waiting.Path == c.Path })
	}), err
}

// newReviewBranch returns a name that the remote has not given to another commit. A side branch
// that began at this commit has moved on if what followed has been taken back since.
func (x *exchange) newReviewBranch(ctx context.Context, commit string) (string, error) {
	user, err := x.store.Config(ctx, "user.name")
	if err != nil {
		return "", err
	}
	first := fmt.Sprintf("%s-review/%s-%.7s", x.result.Remote.Branch, lesson.Slug(cmp.Or(user, "lessons")), commit)
	refs, err := x.git.Run(ctx, nil, "ls-remote", "--heads", "origin", first+"*")
	for name, n := first, 2; ; name, n = fmt.Sprint(first, "-", n), n+1 {
		line := "\trefs/heads/" + name + "\n"
		if !strings.Contains(string(refs), line) || strings.Contains(string(refs), commit+line) {
			return name, err
		}
	}
}

// landedVersions finds the changes of ours since base that theirs has taken in
// without their commits, as a squash or a rebase does. For each such file it
// returns the version that was taken in, which is the true base of a merge.
func (s *Store) landedVersions(ctx context.Context, base, ours, theirs string) (map[string]string, error) {
	sent := s.review().Sent
	if len(sent) == 0 || base == "" {
		return nil, nil
	}
	own, err := s.shared.logSince(ctx, ours, theirs)
	if err != nil {
		return nil, err
	}
	arrived, err := s.shared.logSince(ctx, theirs, ours)
	if err != nil {
		return nil, err
	}
	written := map[string][]Commit{} // newest first, each with the one change to that file
	for _, commit := range own {
		for _, c := range commit.Changes {
			if _, wasSent := sent[c.Path]; wasSent {
				written[c.Path] = append(written[c.Path], Commit{Write: commit.Write, Changes: []Change{c}})
			}
		}
	}
	landed := map[string]string{}
	for _, commit := range slices.Backward(arrived) {
		for _, c := range commit.Changes {
			if blob, found := s.landedIn(commit, c, written[c.Path], sent[c.Path]); found {
				landed[c.Path] = blob
			} else if c.New != "" && c.New == sent[c.Path] {
				// We have taken it back since. If it has landed before, a teammate has restored it.
				before, err := s.shared.log(ctx, "--max-count=1", "--find-object="+c.New, base, "--", c.Path)
				if err != nil {
					return nil, err
				}
				if len(before) == 0 {
					landed[c.Path] = c.New
				}
			}
		}
	}
	return landed, nil
}

// landedIn returns which of our versions of a file a remote commit took in.
func (s *Store) landedIn(commit Commit, c Change, written []Commit, sent string) (blob string, found bool) {
	for _, own := range written {
		// A reviewer may have changed it, but hosts quote the squashed messages.
		if own.Changes[0].New == c.New || own.Write != "" && strings.Contains(commit.message, changeTrailer+": "+own.Write) {
			return own.Changes[0].New, true
		}
	}
	// Without those, a changed version is known only by being so much like ours.
	if len(written) == 0 || sent == "" || c.New == "" || commit.Write != "" {
		return "", false
	}
	versions, err := s.Blobs(c.Old, sent, c.New)
	if err != nil {
		return "", false
	}
	return sent, c.Old == "" && alike(versions[1], versions[2]) || c.Old != "" && holdsEdit(versions[0], versions[1], versions[2])
}

// holdsEdit reports whether data has most of the phrases that an edit added to old.
func holdsEdit(old, edited, data []byte) bool {
	added := phrasesOf(edited)
	for phrase := range phrasesOf(old) {
		delete(added, phrase)
	}
	return len(added) >= tellingPhrases && shareOf(added, phrasesOf(data)) >= probablyEdited
}
