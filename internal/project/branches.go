package project

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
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
	tips    map[string]string // by name: the local branch's, else a remote's
	local   map[string]bool
	trunks  []string // commits
	past    *pastBranches
	// Current is the checked-out branch, or "".
	Current string
}

// Branches reads the local branches and those of the remotes.
func (p *Project) Branches(ctx context.Context) (*Branches, error) {
	out, err := p.git().Text(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/remotes")
	b := &Branches{project: p, tips: map[string]string{}, local: map[string]bool{}}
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
			b.tips[name], b.local[name] = fields[0], local
		}
		if slices.Contains(trunks, name) && !slices.Contains(b.trunks, fields[0]) {
			b.trunks = append(b.trunks, fields[0])
		}
	}
	return b, err
}

// IsPushedBranch reports whether the project's remote is known to have a branch of this name.
func (p *Project) IsPushedBranch(ctx context.Context, branch string) bool {
	_, commit := p.Fetched(ctx, branch)
	return commit != ""
}

// BranchesStamp changes with each fetch, and when a branch is renamed or gets an
// upstream. It starts no process.
func (p *Project) BranchesStamp() string {
	if info, err := os.Stat(filepath.Join(p.GitDir, "FETCH_HEAD")); err == nil {
		return p.ConfigStamp() + " " + strconv.FormatInt(info.ModTime().UnixNano(), 10)
	}
	return p.ConfigStamp()
}

// Tip returns the commit of a branch that exists, or "".
func (b *Branches) Tip(name string) string { return b.tips[name] }

// Names lists every name that a branch has or is known to have had.
func (b *Branches) Names() []string {
	past := b.readPast()
	return slices.Concat(slices.Collect(maps.Keys(b.tips)), slices.Collect(maps.Keys(past.left)),
		slices.Collect(maps.Keys(past.renamed)))
}

// A Branch is one that a clone has or had.
type Branch struct {
	Name  string
	Tip   string // its last known commit
	Local bool
}

// Follow returns what has become of the branch that once had this name, through
// renames and even a deletion. If the name has been used more than once, it prefers
// the branch that was at commit. The Tip is empty if nothing is known.
func (b *Branches) Follow(name, commit string) Branch {
	past, names := b.readPast(), []string{name}
	for i := 0; i < len(names); i++ {
		for _, next := range past.renamed[names[i]] {
			if !slices.Contains(names, next) {
				names = append(names, next)
			}
		}
	}
	for _, fits := range []func(string) bool{
		func(name string) bool { return len(names) > 1 && b.project.Reflog(name).Has(commit) },
		func(name string) bool { return b.local[name] },
		func(name string) bool { return b.tips[name] != "" },
	} {
		if at := slices.IndexFunc(names, fits); at >= 0 {
			return Branch{names[at], b.tips[names[at]], b.local[names[at]]}
		}
	}
	last := names[len(names)-1]
	return Branch{Name: last, Tip: past.left[last]}
}

// pastBranches is what the reflogs say of names that may be gone.
type pastBranches struct {
	left    map[string]string   // by name: where HEAD was when it last left
	renamed map[string][]string // by name: those that it was changed to
}

func (b *Branches) readPast() *pastBranches {
	if b.past != nil {
		return b.past
	}
	b.past = &pastBranches{map[string]string{}, map[string][]string{}}
	// HEAD's log outlives a deleted branch's own.
	entries := readReflog(filepath.Join(b.project.GitDir, "logs", "HEAD"))
	trunks := b.project.trunkNames()
	for _, name := range slices.Sorted(maps.Keys(b.local)) {
		if b.local[name] && !slices.Contains(trunks, name) {
			entries = append(entries, b.project.Reflog(name)...)
		}
	}
	for _, e := range entries {
		if from, to, ok := e.rename(); ok {
			b.past.renamed[from] = append(b.past.renamed[from], to)
		} else if move, ok := strings.CutPrefix(e.message, "checkout: moving from "); ok {
			name, _, _ := strings.Cut(move, " ")
			b.past.left[name] = e.from
		}
	}
	return b.past
}

// RecentBranches lists the local branches that have moved since git last packed its
// refs. It starts no process.
func (p *Project) RecentBranches() (names []string) {
	heads := os.DirFS(filepath.Join(p.CommonDir, "refs", "heads"))
	_ = fs.WalkDir(heads, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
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
	if git.Exited(err, 1) {
		return "", nil
	}
	return fork, err
}
