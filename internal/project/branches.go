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

// Head returns the checked-out commit, or "" before the first one.
func (p *Project) Head() string {
	if ref := git.HeadRef(p.GitDir); ref != "" {
		return git.ReadRef(p.CommonDir, ref)
	}
	return git.ReadRef(p.GitDir, "HEAD")
}

// Branch returns the checked-out branch, or "" if HEAD is detached.
func (p *Project) Branch() string { return strings.TrimPrefix(git.HeadRef(p.GitDir), "refs/heads/") }

// usualTrunks are the names that a trunk has, the likeliest first.
var usualTrunks = [...]string{"main", "master", "trunk", "develop"}

// IsTrunk reports whether work lands on a branch, and does not start there: it has
// a usual name for that, or is the remote's default branch.
func (p *Project) IsTrunk(branch string) bool {
	return slices.Contains(usualTrunks[:], branch) || slices.Contains(p.Trunks(), branch)
}

// Trunks lists the names for which [Project.IsTrunk] holds.
func (p *Project) Trunks() []string { return p.trunksOf(p.RemoteName()) }

func (p *Project) trunksOf(remote string) []string {
	prefix := "refs/remotes/" + remote + "/"
	if name, found := strings.CutPrefix(git.SymbolicRef(p.CommonDir, prefix+"HEAD"), prefix); found {
		return append([]string{name}, usualTrunks[:]...)
	}
	return slices.Clone(usualTrunks[:])
}

// FetchedTrunk returns the last fetched commit of a remote's default branch, or "".
func (p *Project) FetchedTrunk(remote string) string {
	for _, branch := range p.trunksOf(remote) {
		if _, commit := p.Fetched(remote, branch); commit != "" {
			return commit
		}
	}
	return ""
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

// Fetched returns the ref under which the clone keeps a branch of a remote, and the commit there, or "".
func (p *Project) Fetched(remote, branch string) (ref, commit string) {
	ref = "refs/remotes/" + remote + "/" + branch
	return ref, git.ReadRef(p.CommonDir, ref)
}

// IsPushedBranch reports whether the project's remote is known to have a branch of this name.
func (p *Project) IsPushedBranch(branch string) bool {
	_, commit := p.Fetched(p.RemoteName(), branch)
	return commit != ""
}

// BranchesStamp returns a text that changes with each fetch, and when a branch is renamed or gets an upstream.
func (p *Project) BranchesStamp() string {
	if info, err := os.Stat(filepath.Join(p.GitDir, "FETCH_HEAD")); err == nil {
		return fmt.Sprint(p.ConfigStamp(), " ", info.ModTime().UnixNano())
	}
	return p.ConfigStamp()
}
