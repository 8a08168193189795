// Package replay reads a project's commits and diffs as the edits that an agent would have made,
// so that rules and lessons can be tried on them.
//
// Call [Commits], then [Patches] for a few at a time if their text matters, and [Edits] on each commit's changes.
package replay

import (
	"context"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// Commits returns up to limit commits of a revision or range, newest first, with the names of
// the files that each changed. It leaves merges out. With an error it still returns what git had found.
func Commits(ctx context.Context, p *project.Project, revisions string, limit int) ([]git.Commit, error) {
	query := git.LogQuery{Revisions: []string{revisions}, Options: []string{"--no-merges"}, Limit: limit, Changes: true}
	commits, err := p.Git().Log(ctx, query)
	if p.Shallow() {
		// Where the history is cut off, a commit seems to add every file.
		commits = slices.DeleteFunc(commits, func(commit git.Commit) bool { return len(commit.Parents) == 0 })
	}
	return commits, err
}

// maxPaths keeps git's command line short enough for any system.
const maxPaths = 200

// Patches returns the changes of each commit with their text, for the files that are wanted
// and perhaps others. Those of a whole history may not fit in memory.
func Patches(
	ctx context.Context, p *project.Project, commits []git.Commit, wanted func(file string) bool,
) ([][]git.Change, error) {
	var hashes []string
	opts := git.DiffOptions{Patch: true}
	for _, commit := range commits {
		files := slices.DeleteFunc(commit.Paths(), func(file string) bool { return !wanted(file) })
		if len(files) == 0 {
			continue
		}
		hashes, opts.Paths = append(hashes, commit.Hash), append(opts.Paths, files...)
		// A file that has moved adds only what differs, wherever it came from.
		if git.HasKind(commit.Changes, git.Added) && git.HasKind(commit.Changes, git.Deleted) {
			opts.Renames = true
			for _, c := range commit.Changes {
				if c.Kind != git.Modified {
					opts.Paths = append(opts.Paths, c.Path)
				}
			}
		}
	}
	if opts.Paths = textutil.Unique(opts.Paths); len(opts.Paths) > maxPaths {
		opts.Paths = nil
	}
	byHash, err := p.Git().DiffCommits(ctx, hashes, opts)
	patches := make([][]git.Change, len(commits))
	for i, commit := range commits {
		patches[i] = byHash[commit.Hash]
	}
	return patches, err
}
