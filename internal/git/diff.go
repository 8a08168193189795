package git

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
)

// MaxCompared is the size above which a file's content is not compared. To
// compare lines, git needs some thirty times the file's size in memory.
const MaxCompared = fsutil.MaxTracked

// The sides of a diff that are not commits.
const (
	WorkingTree = ""
	Index       = "the index" // no revision has a space
)

// DiffOptions say how much a diff tells. The zero value gives the hashes and
// modes of all changed files, and reads none of them.
type DiffOptions struct {
	Paths []string
	// Renames asks for renames. A large file that was changed as well shows as
	// one deleted and one added file.
	Renames bool
	// Patch asks for hunks in place of hashes and modes.
	Patch bool
	// Merges asks [Runner.DiffCommits] to compare a merge with its first parent.
	Merges bool
}

// Diff lists how a commit, the [Index] or the [WorkingTree] differs from a commit.
// Unlike `git diff` it never writes to the index. So without Patch, a file in
// the working tree is also listed if only its time has changed.
func (r Runner) Diff(ctx context.Context, from, to string, opts DiffOptions) ([]Change, error) {
	changes, err := r.diff(ctx, comparison{from: from, to: to}, opts)
	return changes[""], err
}

// DiffCommits returns what each of some commits changed, by its full hash. A
// merge changes nothing by default. With an error it still returns what git had found.
func (r Runner) DiffCommits(ctx context.Context, commits []string, opts DiffOptions) (map[string][]Change, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	return r.diff(ctx, comparison{commits: commits, merges: opts.Merges}, opts)
}

// DiffStat says in one line how the working tree differs from a commit.
func (r Runner) DiffStat(ctx context.Context, from string) (string, error) {
	c := comparison{from: from, to: WorkingTree}
	changes, err := r.readRaw(ctx, c, noRenames, nil)
	if err != nil {
		return "", err
	}
	renames := findRenames
	if len(r.largeCandidates(ctx, changes)) > 0 {
		renames = noRenames
	}
	out, err := r.compare(ctx, c, []string{"--shortstat", renames}, nil)
	return strings.TrimSpace(out), err
}

// A comparison is two sides, or else each of some commits and its parent.
type comparison struct {
	from, to string
	commits  []string
	merges   bool
}

// changeSet holds a comparison's changes by commit, or under "" if it has two sides.
type changeSet = map[string][]Change

const noRenames, findRenames = "--no-renames", "--find-renames"

// diff looks for renames in two passes. Whatever its settings, git reads both
// files of a possible rename whole, and then compares their lines. So the first
// pass finds the large ones, and the second leaves them out.
func (r Runner) diff(ctx context.Context, c comparison, opts DiffOptions) (changeSet, error) {
	read, pathspecs := r.readRaw, withMagic("literal", opts.Paths)
	if opts.Patch {
		read = r.readPatches
	}
	if !opts.Renames {
		return read(ctx, c, noRenames, pathspecs)
	}
	set, err := r.readRaw(ctx, c, noRenames, pathspecs)
	again := slices.Collect(maps.Keys(set))
	if !opts.Patch { // then the first pass is the whole answer for most commits
		again = slices.DeleteFunc(again, func(commit string) bool { return !mayRename(set[commit]) })
	}
	if err != nil || len(again) == 0 {
		return set, err
	}
	if c.commits != nil {
		c.commits = slices.DeleteFunc(slices.Clone(c.commits), notIn(again))
	}
	large := r.largeCandidates(ctx, set)
	second, err := read(ctx, c, findRenames, append(pathspecs, withMagic("literal,exclude", large)...))
	isRead := notIn(large)
	for _, commit := range again {
		if changes, found := second[commit]; found || err == nil {
			leftOut := slices.DeleteFunc(set[commit], func(c Change) bool { return isRead(c.Path) })
			set[commit] = append(changes, leftOut...)
			slices.SortStableFunc(set[commit], func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
		}
	}
	return set, err
}

func notIn(names []string) func(string) bool {
	listed := map[string]bool{}
	for _, name := range names {
		listed[name] = true
	}
	return func(name string) bool { return !listed[name] }
}

func mayRename(changes []Change) bool { return HasKind(changes, Added) && HasKind(changes, Deleted) }

// largeCandidates lists the large files that git would read in search of renames.
// It need not read one that has only moved.
func (r Runner) largeCandidates(ctx context.Context, set changeSet) (paths []string) {
	var blobs, blobPaths []string
	for _, changes := range set {
		if !mayRename(changes) {
			continue
		}
		deleted, added := map[string]bool{}, map[string]bool{}
		for _, c := range changes {
			deleted[c.Old], added[c.New] = deleted[c.Old] || c.Kind == Deleted, added[c.New] || c.Kind == Added
		}
		for _, c := range changes {
			if c.Kind == Added && c.New == OnDisk {
				if info, err := os.Lstat(filepath.Join(r.Dir, c.Path)); err == nil && info.Size() > MaxCompared {
					paths = append(paths, c.Path)
				}
			} else if c.Kind == Added && !deleted[c.New] || c.Kind == Deleted && !added[c.Old] {
				blobs, blobPaths = append(blobs, cmp.Or(c.Old, c.New)), append(blobPaths, c.Path)
			}
		}
	}
	objects, _ := r.LookUp(ctx, blobs) // what a partial clone lacks, git cannot read either
	for i, object := range objects {
		if object.Size > MaxCompared {
			paths = append(paths, blobPaths[i])
		}
	}
	return paths
}

func withMagic(magic string, paths []string) (pathspecs []string) {
	for _, path := range paths {
		pathspecs = append(pathspecs, ":("+magic+")"+path)
	}
	return pathspecs
}

func (r Runner) readRaw(ctx context.Context, c comparison, renames string, pathspecs []string) (changeSet, error) {
	out, err := r.compare(ctx, c, []string{"--raw", "-z", "--no-abbrev", renames}, pathspecs)
	set := changeSet{}
	for fields := Fields([]byte(out)); len(fields) > 0; {
		commit := ""
		if c.commits != nil {
			commit, fields = fields[0], fields[1:]
		}
		set[commit], fields = parseRaw(fields)
		if c.commits == nil {
			break
		}
	}
	return set, err
}

func (r Runner) readPatches(ctx context.Context, c comparison, renames string, pathspecs []string) (changeSet, error) {
	out, err := r.compare(ctx, c, []string{
		"--patch", "--unified=0", "--inter-hunk-context=0", "--submodule=short",
		"--src-prefix=a/", "--dst-prefix=b/", renames,
	}, pathspecs)
	// A line that is a hash starts a commit's patch: every line of a file has a sign before it.
	set, commit, start, end := changeSet{}, "", 0, 0
	for line := range strings.Lines(out) {
		if hash := strings.TrimSuffix(line, "\n"); IsHash(hash) {
			set[commit] = ParsePatch(out[start:end])
			commit, start = hash, end
		}
		end += len(line)
	}
	set[commit] = ParsePatch(out[start:])
	return set, err
}

// compare runs the one of git's plumbing commands that makes a comparison.
func (r Runner) compare(ctx context.Context, c comparison, options, pathspecs []string) (string, error) {
	command, sides, stdin := "diff-index", []string{"--end-of-options", c.from}, []byte(nil)
	switch {
	case c.commits != nil:
		command, sides, stdin = "diff-tree", []string{"-r", "--root", "--stdin"}, asLines(c.commits)
		if c.merges {
			options = append([]string{"--diff-merges=first-parent"}, options...)
		}
	case c.to == Index:
		sides = []string{"--cached", "--end-of-options", c.from}
	case c.to != WorkingTree:
		command, sides = "diff-tree", []string{"-r", "--end-of-options", c.from, c.to}
	}
	// Above this size git calls a file binary without reading it.
	r = r.With("GIT_LITERAL_PATHSPECS=0").WithConfig("core.bigfilethreshold", strconv.Itoa(MaxCompared))
	fixed := []string{
		command, "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules=dirty",
	}
	out, err := r.Run(ctx, stdin, slices.Concat(fixed, options, sides, []string{"--"}, pathspecs)...)
	return string(out), err
}
