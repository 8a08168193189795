package project

import (
	"context"
	"strconv"
	"strings"

	"gitmem/internal/git"
)

// A FileChange is what one commit, or the work not yet committed, did to a file.
type FileChange struct {
	Commit string // empty for uncommitted work
	Kind   byte   // as git names it: A, D, M, R or T
	Path   string
	From   string // for R, the path before
}

// UncommittedChanges lists how the checkout differs from HEAD. Untracked files count as added.
func (p *Project) UncommittedChanges(ctx context.Context) ([]FileChange, error) {
	out, err := p.offline().Run(ctx, nil, "status", "--porcelain", "-z", "--renames", "--untracked-files=all", "--ignore-submodules=all")
	var changes []FileChange
	for fields := git.Fields(out); len(fields) > 0 && len(fields[0]) > len("XY "); fields = fields[1:] {
		status, change := fields[0][:2], FileChange{Kind: 'M', Path: fields[0][len("XY "):]}
		switch {
		case strings.Contains(status, "R") && len(fields) > 1:
			fields = fields[1:]
			changes = append(changes, FileChange{Kind: 'R', Path: change.Path, From: fields[0]})
			if !strings.Contains(status, "D") {
				continue
			}
			change.Kind = 'D'
		case strings.Contains(status, "D"):
			change.Kind = 'D'
		case strings.ContainsAny(status, "A?"):
			change.Kind = 'A'
		}
		changes = append(changes, change)
	}
	return changes, err
}

// RecentChanges lists what the last commits did, newest first. With an error it
// still returns what git had found.
func (p *Project) RecentChanges(ctx context.Context, commits int) ([]FileChange, error) {
	if p.Head(ctx) == "" {
		return nil, nil
	}
	out, err := p.offline().Run(ctx, nil, "log", "-z", "--no-show-signature", "--no-ext-diff", "--topo-order", "-M", "--name-status",
		"--format=%x1e%H", "--max-count="+strconv.Itoa(commits), "HEAD", "--")
	return parseChanges(git.Fields(out)), err
}

// parseChanges reads the fields of `git log -z --name-status --format=%x1e%H`.
func parseChanges(fields []string) (changes []FileChange) {
	commit := ""
	for ; len(fields) > 0; fields = fields[1:] {
		switch status := strings.TrimPrefix(fields[0], "\n"); {
		case strings.HasPrefix(status, "\x1e"):
			commit = status[1:]
		case strings.HasPrefix(status, "R") && len(fields) > 2:
			changes, fields = append(changes, FileChange{commit, 'R', fields[2], fields[1]}), fields[2:]
		case status != "" && len(fields) > 1:
			changes, fields = append(changes, FileChange{Commit: commit, Kind: status[0], Path: fields[1]}), fields[1:]
		}
	}
	return changes
}
