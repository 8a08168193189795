package landing

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

const (
	// maxFiles bounds the files that are read to choose a sample, while an agent waits.
	maxFiles = 200
	// maxFileSize leaves out what is generated, such as a large lock file.
	maxFileSize = 512 << 10
	// maxCached bounds the memory of a long look at history.
	maxCached = 256
)

// Current returns the work of the checked-out branch. Its Branch is empty on a
// trunk, where it starts no process, on a detached HEAD, and if there is no trunk.
func Current(ctx context.Context, p *project.Project) (Work, error) {
	if p.Bare || p.IsTrunk(p.Branch()) {
		return Work{}, nil
	}
	ctx = git.Offline(ctx)
	r, err := open(ctx, p)
	if err != nil {
		return Work{}, err
	}
	defer r.objects.Close()
	name, tip := r.branches.current.Name, r.branches.current.Tip
	if name == "" {
		return Work{}, nil
	}
	base, err := r.branches.fork(ctx, tip)
	if err != nil || base == "" {
		return Work{}, err
	}
	if !p.IsPushedBranch(name) {
		name = Alias(name)
	}
	w, err := r.committedWork(ctx, name, base, tip)
	// Commits are the likeliest to land as they are, and untracked files the least.
	if err == nil && len(w.Sample) == 0 {
		err = r.sampleChanges(ctx, &w, base, git.WorkingTree)
	}
	if err == nil && w.Empty() {
		var untracked []string
		untracked, err = p.Others(ctx, false)
		var changes []git.Change
		for _, path := range untracked {
			changes = append(changes, git.Change{Path: path, New: git.OnDisk})
		}
		r.sample(&w, changes)
	}
	return w, cmp.Or(err, ctx.Err())
}

// committedWork returns the work of the commits from base to tip.
func (r *repository) committedWork(ctx context.Context, branch, base, tip string) (Work, error) {
	commits, err := r.Git().Log(ctx, git.LogQuery{Revisions: []string{base}, Limit: 1})
	if err != nil || len(commits) == 0 {
		return Work{}, err
	}
	w := Work{Branch: branch, Since: commits[0].CommitTime, Base: base[:commitWidth]}
	if !strings.HasPrefix(tip, base) {
		w.Tip = tip[:commitWidth]
		err = r.sampleChanges(ctx, &w, base, tip)
	}
	return w, err
}

func (r *repository) sampleChanges(ctx context.Context, w *Work, from, to string) error {
	changes, err := r.changes(ctx, from, to)
	if err == nil {
		r.sample(w, changes)
	} else if r.partial {
		return nil // it lacks the base's tree, and the tip must do
	}
	return err
}

// sample gives a work the longest new lines of the files with the most of them:
// the lines that other work is least likely to add too.
func (r *repository) sample(w *Work, changes []git.Change) {
	var added, removed []FileSample
	older := lineSet{} // the lines of all these files before the work
	for _, c := range changes[:min(len(changes), maxFiles)] {
		if isSetup(c.Path) {
			continue
		}
		before, known := r.lines(c.Old)
		after, knownToo := r.newLines(c)
		if !known || !knownToo {
			continue
		}
		maps.Copy(older, before)
		file := short(c.Path, fileWidth)
		if lines := after.without(before); len(lines) > 0 {
			added = append(added, FileSample{file, lines, false})
		} else if lines := before.without(after); len(lines) > 0 {
			removed = append(removed, FileSample{file, lines, true})
		}
	}
	sample := added
	if len(sample) == 0 {
		sample = removed
	}
	slices.SortStableFunc(sample, func(a, b FileSample) int { return cmp.Compare(len(b.Lines), len(a.Lines)) })
	sample = sample[:min(len(sample), sampledFiles)]
	w.Sample, w.Original = sample, len(added) > 0 && len(changes) <= maxFiles
	for i, s := range sample {
		sample[i].Lines = s.Lines[:min(len(s.Lines), sampledLines)]
		moved := slices.ContainsFunc(sample[i].Lines, func(line string) bool { return older[line] > 0 })
		w.Original = w.Original && !moved
	}
}

// isSetup reports whether a file is one that init leaves in a checkout, or lies in
// an agent's own folder. These are no work, and often stay uncommitted.
func isSetup(path string) bool {
	top, _, inFolder := strings.Cut(path, "/")
	return slices.Contains([]string{"gitmem.rules", ".mcp.json", "opencode.json"}, path) ||
		inFolder && top[0] == '.' && top != ".github"
}

// A repository is the project during one look at its history.
type repository struct {
	*project.Project
	partial  bool
	branches *branches
	objects  *git.ObjectReader  // close it
	cached   map[string]lineSet // by blob
	searched int                // see maxSearched
}

func open(ctx context.Context, p *project.Project) (*repository, error) {
	branches, err := readBranches(ctx, p)
	return &repository{
		Project: p, partial: p.Partial(), branches: branches,
		objects: p.Git().Objects(ctx), cached: map[string]lineSet{},
	}, err
}

// lines returns the lines of a blob, where "" has none, or false if it cannot be read.
func (r *repository) lines(blob string) (lineSet, bool) {
	if blob == "" || r.cached[blob] != nil {
		return r.cached[blob], true
	}
	_, data, err := r.objects.Read(blob, maxFileSize)
	if err != nil {
		return nil, false
	}
	if len(r.cached) >= maxCached {
		clear(r.cached)
	}
	r.cached[blob] = linesOf(data)
	return r.cached[blob], true
}

// newLines returns the lines of a file after a change, or false if it cannot be read.
func (r *repository) newLines(c git.Change) (lineSet, bool) {
	if c.New != git.OnDisk {
		return r.lines(c.New)
	}
	file := filepath.Join(r.Root, filepath.FromSlash(c.Path))
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, false
	}
	data, err := os.ReadFile(file)
	return linesOf(data), err == nil
}

// A lineSet gives the length of each line of a file by its hash. Spaces do not
// count, so that a formatter changes nothing.
type lineSet map[string]int

func linesOf(data []byte) lineSet {
	set := lineSet{}
	for line := range bytes.Lines(data) {
		if text := bytes.Join(bytes.Fields(line), nil); len(text) > 0 {
			set[short(string(text), lineWidth)] = len(text)
		}
	}
	return set
}

// without lists the lines that other lacks, the longest first.
func (s lineSet) without(other lineSet) (lines []string) {
	for line := range s {
		if other[line] == 0 {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return cmp.Or(s[b]-s[a], cmp.Compare(a, b)) })
	return lines
}
