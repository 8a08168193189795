package project

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/gitcmd"
)

// trunkNames lists the branches that work lands on. It starts no process.
func (p *Project) trunkNames() []string {
	names := []string{"main", "master", "trunk", "develop"}
	data, _ := fsutil.ReadTracked(filepath.Join(p.CommonDir, "refs", "remotes", "origin", "HEAD"))
	if name, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/remotes/origin/"); ok {
		names = append(names, name)
	}
	return names
}

// IsTrunk reports whether work lands on a branch, and does not start there: it is
// origin's default branch, or has a usual name for one. It starts no process.
func (p *Project) IsTrunk(branch string) bool { return slices.Contains(p.trunkNames(), branch) }

// Branches is the state of a clone's branches at one moment.
type Branches struct {
	project *Project
	tips    map[string]string // by name: the local branch's, else origin's
	trunks  []string          // commits
	left    map[string]string // by name: where HEAD was when it last left; nil until read
	// Current is the checked-out branch, or "".
	Current string
}

// Branches reads the local branches and those of the remotes.
func (p *Project) Branches(ctx context.Context) (*Branches, error) {
	out, err := p.git().Text(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/remotes")
	b := &Branches{project: p, tips: map[string]string{}}
	trunks := p.trunkNames()
	for line := range strings.Lines(out) { // local ones first
		fields := strings.Fields(line)
		name, local := strings.CutPrefix(fields[1], "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
		}
		if len(fields) > 2 {
			b.Current = name
		}
		if b.tips[name] == "" {
			b.tips[name] = fields[0]
		}
		if slices.Contains(trunks, name) && !slices.Contains(b.trunks, fields[0]) {
			b.trunks = append(b.trunks, fields[0])
		}
	}
	return b, err
}

// Tip returns a branch's last known commit, even if it has been deleted since, or "".
func (b *Branches) Tip(name string) string {
	if tip := b.tips[name]; tip != "" {
		return tip
	}
	if b.left == nil {
		b.left = b.project.branchesLeft()
	}
	return b.left[name]
}

// maxReflog is how much of the end of HEAD's log is read.
const maxReflog = 1 << 20

// branchesLeft reads HEAD's log, which outlives a deleted branch's own.
func (p *Project) branchesLeft() map[string]string {
	left := map[string]string{}
	file, err := os.Open(filepath.Join(p.GitDir, "logs", "HEAD"))
	if err != nil {
		return left
	}
	defer file.Close()
	_, _ = file.Seek(-maxReflog, io.SeekEnd) // a shorter file is read from its start
	for lines := bufio.NewScanner(file); lines.Scan(); {
		commit, _, _ := strings.Cut(lines.Text(), " ")
		if _, move, ok := strings.Cut(lines.Text(), "\tcheckout: moving from "); ok && gitcmd.IsHash(commit) {
			name, _, _ := strings.Cut(move, " ")
			left[name] = commit
		}
	}
	return left
}

// Fork returns the newest commit that a commit shares with any trunk, or "".
func (b *Branches) Fork(ctx context.Context, commit string) (string, error) {
	if len(b.trunks) == 0 {
		return "", nil
	}
	if slices.Contains(b.trunks, commit) {
		return commit, nil
	}
	fork, err := b.project.git().Text(ctx, append([]string{"merge-base", commit}, b.trunks...)...)
	if gitcmd.Exited(err, 1) {
		return "", nil
	}
	return fork, err
}
