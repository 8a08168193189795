package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// Commits returns up to limit commits of a revision or range with their changes,
// newest first. A limit of zero means all.
func (p *Project) Commits(ctx context.Context, revisions string, limit int) ([]git.Commit, error) {
	return p.Git().Log(ctx, git.LogQuery{Revisions: []string{revisions}, Limit: limit, Changes: true})
}

// A FileChange is what one commit, or the work not yet committed, did to a file.
type FileChange struct {
	Commit string // empty for uncommitted work
	git.Change
}

// RecentChanges lists what the last commits did, with renames, newest first. It
// fetches nothing. With an error it still returns what git had found.
func (p *Project) RecentChanges(ctx context.Context, limit int) (changes []FileChange, err error) {
	if p.Head() == "" {
		return nil, nil
	}
	ctx = git.Offline(ctx)
	commits, err := p.Git().RevList(ctx, "--topo-order", fmt.Sprint("--max-count=", limit), "HEAD")
	if err != nil {
		return nil, err
	}
	byCommit, err := p.Git().DiffCommits(ctx, commits, git.DiffOptions{Renames: true})
	for _, commit := range commits {
		for _, c := range byCommit[commit] {
			changes = append(changes, FileChange{commit, c})
		}
	}
	return changes, err
}

// UncommittedChanges lists the renames that are staged, and then how else the
// checkout differs from HEAD. Untracked files count as added.
func (p *Project) UncommittedChanges(ctx context.Context) (changes []FileChange, err error) {
	ctx = git.Offline(ctx)
	status, err := p.Git().Status(ctx)
	renamed := map[string]git.Kind{} // as the status lists each side
	if git.HasKind(status, git.Deleted) {
		staged, _ := p.Git().Diff(ctx, "HEAD", git.Index, git.DiffOptions{Renames: true}) // else none is seen
		for _, c := range staged {
			if c.Kind == git.Renamed {
				renamed[c.From], renamed[c.Path] = git.Deleted, git.Added
				changes = append(changes, FileChange{Change: c})
			}
		}
	}
	for _, c := range status {
		if renamed[c.Path] != c.Kind {
			changes = append(changes, FileChange{Change: c})
		}
	}
	return changes, err
}

// DiffSince returns the patches of what this branch has changed since it left
// base, uncommitted and untracked files included, in order of path.
func (p *Project) DiffSince(ctx context.Context, base string) ([]git.Change, error) {
	commit, err := p.resolve(ctx, base)
	if err != nil {
		return nil, err
	}
	fork, err := p.Git().MergeBase(ctx, commit, "HEAD")
	if err != nil {
		return nil, err
	}
	if fork == "" {
		return nil, fmt.Errorf("%s and HEAD share no history here; "+
			"in a shallow clone, run `git fetch --unshallow` first", base)
	}
	changes, err := p.Git().Diff(ctx, fork, git.WorkingTree, git.DiffOptions{Renames: true, Patch: true})
	if err != nil {
		return nil, err
	}
	untracked, err := p.Others(ctx, false)
	if err != nil {
		return nil, err
	}
	for _, file := range untracked {
		changes = append(changes, git.Change{Kind: git.Added, Path: file, Hunks: p.wholeFile(file)})
	}
	slices.SortStableFunc(changes, func(a, b git.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// wholeFile returns the hunk that adds a file, or none for one that git would not compare.
func (p *Project) wholeFile(path string) []git.Hunk {
	file := filepath.Join(p.Root, path)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := fsutil.ReadTracked(file)
	if err != nil || len(data) == 0 || slices.Contains(data, 0) {
		return nil
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return []git.Hunk{{NewLine: 1, Added: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}}
}

// resolve returns the commit that a revision from the user names.
func (p *Project) resolve(ctx context.Context, revision string) (string, error) {
	commit := p.Git().Resolve(ctx, revision, "commit")
	if commit == "" {
		return "", fmt.Errorf("%q is not a commit here; if it is a branch of the remote, fetch it first", revision)
	}
	return commit, nil
}
