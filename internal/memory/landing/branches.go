package landing

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

// branches are the branches that a clone has, and those that its reflogs remember.
type branches struct {
	project *project.Project
	byName  map[string]project.Branch // the local one, else a remote's
	current project.Branch
	trunks  []string // their tips

	// The rest is read from the reflogs when it is first needed.
	byAlias map[string]string   // every name, past or present
	leftAt  map[string]string   // by name: where HEAD was when it last left the branch
	renamed map[string][]string // by name: those that it was changed to
}

func readBranches(ctx context.Context, p *project.Project) (*branches, error) {
	all, err := p.Branches(ctx, "")
	b := &branches{project: p, byName: map[string]project.Branch{}}
	trunks := p.Trunks()
	for _, branch := range slices.Backward(all) { // so that the local ones win
		b.byName[branch.Name] = branch
		if branch.CheckedOut {
			b.current = branch
		}
		if slices.Contains(trunks, branch.Name) {
			b.trunks = append(b.trunks, branch.Tip)
		}
	}
	return b, err
}

// fork returns the newest commit that a commit shares with any trunk, or "".
func (b *branches) fork(ctx context.Context, commit string) (string, error) {
	if len(b.trunks) == 0 {
		return "", nil
	}
	if slices.Contains(b.trunks, commit) {
		return commit, nil
	}
	return b.project.Git().MergeBase(ctx, commit, b.trunks...)
}

// of returns what has become of a work's branch, through renames and even a
// deletion. If the name has been used more than once, it prefers the branch that
// was at the work's tip. The Tip is empty if the clone knows nothing of it.
func (b *branches) of(w Work) project.Branch {
	b.readReflogs()
	names := []string{w.Branch}
	if IsAlias(w.Branch) {
		names[0] = b.byAlias[w.Branch]
	}
	for i := 0; i < len(names); i++ {
		for _, next := range b.renamed[names[i]] {
			if !slices.Contains(names, next) {
				names = append(names, next)
			}
		}
	}
	for _, fits := range []func(string) bool{
		func(name string) bool { return len(names) > 1 && wasAt(b.project.Reflog(name), w.Tip) },
		func(name string) bool { return b.byName[name].Local },
		func(name string) bool { return b.byName[name].Tip != "" },
	} {
		if at := slices.IndexFunc(names, fits); at >= 0 {
			return b.byName[names[at]]
		}
	}
	last := names[len(names)-1]
	return project.Branch{Name: last, Tip: b.leftAt[last]}
}

func (b *branches) readReflogs() {
	if b.byAlias != nil {
		return
	}
	b.byAlias, b.leftAt, b.renamed = map[string]string{}, map[string]string{}, map[string][]string{}
	moves := b.project.Reflog("HEAD") // it outlives a deleted branch's own
	for _, name := range slices.Sorted(maps.Keys(b.byName)) {
		b.byAlias[Alias(name)] = name
		if b.byName[name].Local && !b.project.IsTrunk(name) {
			moves = append(moves, b.project.Reflog(name)...)
		}
	}
	for _, move := range moves {
		if from, to, ok := rename(move); ok {
			b.byAlias[Alias(from)], b.renamed[from] = from, append(b.renamed[from], to)
		} else if names, ok := strings.CutPrefix(move.Message, "checkout: moving from "); ok {
			from, _, _ := strings.Cut(names, " ")
			b.byAlias[Alias(from)], b.leftAt[from] = from, move.Old
		}
	}
}

func rename(move git.ReflogEntry) (from, to string, ok bool) {
	names, ok := strings.CutPrefix(move.Message, "Branch: renamed refs/heads/")
	if !ok {
		return "", "", false
	}
	return strings.Cut(names, " to refs/heads/")
}

// FormerNames lists what a local branch was called before. It starts no process.
func FormerNames(p *project.Project, branch string) (names []string) {
	for _, move := range p.Reflog(branch) {
		if from, _, ok := rename(move); ok {
			names = append(names, from)
		}
	}
	return names
}

// wasAt reports whether a branch has been at a commit, which may be abbreviated.
func wasAt(reflog []git.ReflogEntry, commit string) bool {
	return commit != "" && slices.ContainsFunc(reflog, func(move git.ReflogEntry) bool {
		return strings.HasPrefix(move.New, commit)
	})
}

// grewFrom reports whether a branch has been at a commit and was never reset since.
// It may have been amended or rebased.
func grewFrom(reflog []git.ReflogEntry, commit string) bool {
	lastReset := 0
	for i, move := range reflog {
		if strings.HasPrefix(move.Message, "reset: ") || strings.HasPrefix(move.Message, "branch: Reset ") {
			lastReset = i
		}
	}
	return wasAt(reflog[lastReset:], commit)
}
