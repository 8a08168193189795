package landing

import (
	"context"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/git"
)

// A step is a commit on the line of first parents. A merge stands for all that it brings.
type step struct {
	git.Commit              // its Changes are from its first parent, and of regular files only
	commits    []git.Commit // itself and those that it merges
	files      knownFiles
}

// isSummary reports whether a step stands for no commit of its own; see [repository.steps].
func (s step) isSummary() bool { return len(s.commits) == 0 }

// knownFiles says what a step's Changes list.
type knownFiles int

const (
	changedFiles knownFiles = iota
	allFiles                // as new ones, since history starts here or is cut off
	noFiles                 // because the clone lacks the trees
)

// steps returns the line that leads to tip, oldest first. It leaves out what the
// commit after has, unless that is "", and what is older than since.
//
// A partial clone may have the files of no commit but the checked-out ones, so there
// one more step sums up what the others did.
func (r *repository) steps(ctx context.Context, tip, after string, since time.Time) ([]step, error) {
	q := git.LogQuery{Revisions: []string{tip}}
	if after != "" {
		q.Revisions = append(q.Revisions, "^"+after)
	}
	if since.Unix() > 0 {
		q.Options = []string{"--max-age=" + strconv.FormatInt(since.Unix(), 10)}
	}
	withFiles := q
	withFiles.Changes, withFiles.Options = true, append(q.Options, "--diff-merges=first-parent")
	commits, err := r.Git().Log(ctx, withFiles)
	lacksTrees := err != nil && r.partial
	if lacksTrees {
		commits, err = r.Git().Log(ctx, q)
	}
	steps := firstParents(commits, tip)
	if err != nil || !r.partial || len(steps) == 0 {
		return steps, err
	}
	for i := 0; lacksTrees && i < len(steps); i++ {
		steps[i].files = noFiles
	}
	sum := step{Commit: git.Commit{Hash: tip, CommitTime: steps[len(steps)-1].CommitTime}}
	if after != "" {
		sum.Changes, err = r.changes(ctx, after, tip)
	}
	if after == "" || err != nil { // it may lack the older tree
		if sum.Changes, err = r.allFiles(ctx, tip); err == nil {
			sum.files = allFiles
		}
	}
	return append(steps, sum), nil
}

// firstParents gives each of the commits to the oldest step that reaches it.
func firstParents(commits []git.Commit, tip string) (steps []step) {
	left := map[string]git.Commit{}
	for _, c := range commits {
		left[c.Hash] = c
	}
	for c, listed := left[tip]; listed; c, listed = left[c.Parents[0]] {
		c.Changes = ofRegularFiles(c.Changes)
		if len(c.Parents) == 0 {
			steps = append(steps, step{Commit: c, files: allFiles})
			break
		}
		steps = append(steps, step{Commit: c})
	}
	slices.Reverse(steps)
	for i := range steps {
		for queue := []string{steps[i].Hash}; len(queue) > 0; queue = queue[1:] {
			if c, isLeft := left[queue[0]]; isLeft {
				delete(left, c.Hash)
				steps[i].commits = append(steps[i].commits, c)
				queue = append(queue, c.Parents...)
			}
		}
	}
	return steps
}

// changes lists how a commit or the working tree differs from a commit.
func (r *repository) changes(ctx context.Context, from, to string) ([]git.Change, error) {
	changes, err := r.Git().Diff(ctx, from, to, git.DiffOptions{})
	return ofRegularFiles(changes), err
}

// ofRegularFiles counts a link or a submodule as no file, and drops what then changes no content.
func ofRegularFiles(changes []git.Change) (kept []git.Change) {
	for _, c := range changes {
		if !c.OldMode.IsRegular() {
			c.Old = ""
		}
		if !c.NewMode.IsRegular() {
			c.New = ""
		}
		if c.Old != c.New {
			kept = append(kept, c)
		}
	}
	return kept
}

// allFiles lists the regular files of a commit as new ones.
func (r *repository) allFiles(ctx context.Context, commit string) (changes []git.Change, err error) {
	entries, err := r.Git().Tree(ctx, commit)
	for _, entry := range entries {
		if entry.Mode.IsRegular() {
			changes = append(changes, git.Change{Path: entry.Path, New: entry.Hash})
		}
	}
	return changes, err
}
