package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// Head returns the checked-out commit, or "" before the first one. Only a
// reftable repository needs a process for it.
func (p *Project) Head(ctx context.Context) string {
	if git.UsesReftable(p.CommonDir) {
		return p.Git().Resolve(ctx, "HEAD", "commit")
	}
	return p.HeadInFiles()
}

// HeadInFiles is [Project.Head] without a process, and so "" in a reftable repository.
func (p *Project) HeadInFiles() string {
	if ref := git.HeadRef(p.GitDir); ref != "" {
		return git.ReadRef(p.CommonDir, ref)
	}
	return git.ReadRef(p.GitDir, "HEAD")
}

// Branch returns the checked-out branch, or "" if HEAD is detached or cannot be read from files.
func (p *Project) Branch() string { return strings.TrimPrefix(git.HeadRef(p.GitDir), "refs/heads/") }

// IsTrunk reports whether work lands on a branch, and does not start there: it has
// a usual name for that, or is origin's default branch.
func (p *Project) IsTrunk(branch string) bool {
	return slices.Contains([]string{"main", "master", "trunk", "develop"}, branch) ||
		git.SymbolicRef(p.CommonDir, "refs/remotes/origin/HEAD") == "refs/remotes/origin/"+branch
}

// A Branch is a local branch, or one of a remote's under the name that it has there.
type Branch struct {
	Name       string
	Tip        string
	Local      bool
	CheckedOut bool
}

// Branches lists the local branches, and then those of the remotes. Given a
// commit, it lists only those that have it.
func (p *Project) Branches(ctx context.Context, containing string) ([]Branch, error) {
	args := []string{"refs/heads", "refs/remotes"}
	if containing != "" {
		args = append(args, "--contains="+containing)
	}
	refs, err := p.Git().Refs(ctx, args...)
	branches := make([]Branch, len(refs))
	for i, ref := range refs {
		name, local := strings.CutPrefix(ref.Name, "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref.Name, "refs/remotes/"), "/")
		}
		branches[i] = Branch{name, ref.Hash, local, ref.CheckedOut}
	}
	return branches, err
}

// RecentBranches names the local branches that have moved since git last packed its refs.
func (p *Project) RecentBranches() []string { return git.LooseRefs(p.CommonDir, "refs/heads") }

// Reflog returns the moves of a local branch, or of this checkout's "HEAD", oldest first.
func (p *Project) Reflog(branch string) []git.ReflogEntry {
	if branch == "HEAD" {
		return git.ReadReflog(p.GitDir, branch)
	}
	return git.ReadReflog(p.CommonDir, "refs/heads/"+branch)
}

// Fetched returns the ref under which the clone keeps a branch of its remote, and
// the commit there, or "". Only a reftable repository needs a process for it.
func (p *Project) Fetched(ctx context.Context, branch string) (ref, commit string) {
	ref = "refs/remotes/" + p.remoteName() + "/" + branch
	if git.UsesReftable(p.CommonDir) {
		return ref, p.Git().Resolve(ctx, ref, "commit")
	}
	return ref, git.ReadRef(p.CommonDir, ref)
}

// IsPushedBranch reports whether the project's remote is known to have a branch of this name.
func (p *Project) IsPushedBranch(ctx context.Context, branch string) bool {
	_, commit := p.Fetched(ctx, branch)
	return commit != ""
}

// remoteName returns origin, or the only other remote that has fetched anything.
func (p *Project) remoteName() string {
	if remotes := git.LooseRemotes(p.CommonDir); len(remotes) == 1 {
		return remotes[0]
	}
	return "origin"
}

// BranchesStamp returns a text that changes with each fetch, and when a branch is renamed or gets an upstream.
func (p *Project) BranchesStamp() string {
	if info, err := os.Stat(filepath.Join(p.GitDir, "FETCH_HEAD")); err == nil {
		return fmt.Sprint(p.ConfigStamp(), " ", info.ModTime().UnixNano())
	}
	return p.ConfigStamp()
}
