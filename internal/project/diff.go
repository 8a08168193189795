package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// A FileDiff is what a change did to one file.
type FileDiff struct {
	Path  string
	From  string // for R, the path before
	Kind  byte   // as git names it: A, D, M or R
	Hunks []Hunk // none for a binary or a very large file
}

// A Hunk is a run of removed lines and the lines added in their place, without line ends.
type Hunk struct {
	// NewLine is the number of the first added line.
	// Where there is none, it is the number of the line before, which may be 0.
	NewLine        int
	Removed, Added []string
}

// DiffSince returns what this branch has changed since it left base, uncommitted
// and untracked files included, in order of path.
func (p *Project) DiffSince(ctx context.Context, base string) ([]FileDiff, error) {
	fork, err := p.forkPoint(ctx, base)
	if err != nil {
		return nil, err
	}
	// "git diff" would write to the project's index.
	out, err := p.diff(ctx, nil, "diff-index", "--patch", "--find-renames", fork, "--")
	if err != nil {
		return nil, err
	}
	diffs := parseDiff(out, true)[""]
	untracked, err := p.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range untracked {
		diffs = append(diffs, p.newFile(file.Path))
	}
	slices.SortStableFunc(diffs, func(a, b FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return diffs, nil
}

// CommitDiffs returns, by full hash, what each commit changed. Hunks are left
// out unless withText is true, which takes much longer.
func (p *Project) CommitDiffs(ctx context.Context, hashes []string, withText bool) (map[string][]FileDiff, error) {
	args := []string{"--stdin", "-r", "--root"}
	if withText {
		args = append(args, "--patch", "--find-renames")
	}
	out, err := p.diff(ctx, []byte(strings.Join(hashes, "\n")+"\n"), "diff-tree", args...)
	return parseDiff(out, withText), err
}

// diff runs a git command that prints diffs, in a form that the user's settings do not change.
func (p *Project) diff(ctx context.Context, stdin []byte, command string, args ...string) (string, error) {
	fixed := []string{
		command, "--raw", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/",
	}
	if slices.Contains(args, "--patch") {
		fixed = append(fixed, "--unified=0", "--inter-hunk-context=0")
	}
	out, err := p.git().Run(ctx, stdin, append(fixed, args...)...)
	return string(out), err
}

// forkPoint returns the commit at which this branch left base.
func (p *Project) forkPoint(ctx context.Context, base string) (string, error) {
	commit, ok := p.commitOf(ctx, base)
	if !ok {
		return "", errNoCommit(base)
	}
	fork, err := p.git().Text(ctx, "merge-base", commit, "HEAD")
	if git.Exited(err, 1) {
		return "", fmt.Errorf("%s and HEAD share no history here; in a shallow clone, run `git fetch --unshallow` first", base)
	}
	return fork, err
}

func (p *Project) newFile(path string) FileDiff {
	diff := FileDiff{Path: path, Kind: 'A'}
	file := filepath.Join(p.Root, path)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return diff
	}
	data, err := fsutil.ReadTracked(file)
	if err == nil && len(data) > 0 && !slices.Contains(data, 0) {
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		diff.Hunks = []Hunk{{NewLine: 1, Added: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}}
	}
	return diff
}

// parseDiff reads the output of --raw, and of --patch without context, by commit:
//
//	COMMIT                               only from diff-tree
//	:MODE MODE HASH HASH KIND\tPATH      for each file; a rename has two paths
//	diff --git a/PATH b/PATH             with --patch, again for each file
//	@@ -OLD,COUNT +NEW,COUNT @@
//	-removed
//	+added
//
// A file whose time has changed, but not its content, has a raw line and no patch.
func parseDiff(out string, hasPatches bool) map[string][]FileDiff {
	type entry struct {
		FileDiff
		commit  string
		patched bool
	}
	var entries []*entry
	byHeader := map[string]*entry{}
	var commit string
	var file *entry
	var hunk *Hunk
	for line := range strings.Lines(out) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case line == "":
		case line[0] == ':':
			if diff, header, ok := parseRaw(line); ok {
				byHeader[header] = &entry{FileDiff: diff, commit: commit}
				entries = append(entries, byHeader[header])
			}
		case strings.HasPrefix(line, "diff --git "):
			hunk = nil
			file = byHeader[line]
			if file != nil {
				file.patched = true
			}
		case strings.HasPrefix(line, "@@ -") && file != nil:
			_, added, _ := strings.Cut(line, " +")
			file.Hunks = append(file.Hunks, Hunk{NewLine: leadingNumber(added)})
			hunk = &file.Hunks[len(file.Hunks)-1]
		case hunk != nil && line[0] == '-':
			hunk.Removed = append(hunk.Removed, line[1:])
		case hunk != nil && line[0] == '+':
			hunk.Added = append(hunk.Added, line[1:])
		case len(line) >= 40 && strings.Trim(line, "0123456789abcdef") == "":
			commit = line
		}
	}
	diffs := map[string][]FileDiff{}
	for _, e := range entries {
		if e.patched || !hasPatches || e.Kind != 'M' {
			diffs[e.commit] = append(diffs[e.commit], e.FileDiff)
		}
	}
	return diffs
}

// parseRaw returns a file's change, and the line that will start its patch.
func parseRaw(line string) (diff FileDiff, header string, ok bool) {
	about, names, ok := strings.Cut(line, "\t")
	status := about[strings.LastIndexByte(about, ' ')+1:]
	if !ok || status == "" {
		return diff, "", false
	}
	from, to, _ := strings.Cut(names, "\t")
	to = cmp.Or(to, from)
	diff = FileDiff{Path: unquotePath(to), Kind: status[0]}
	switch diff.Kind {
	case 'A', 'D':
	case 'R':
		diff.From = unquotePath(from)
	default:
		diff.Kind = 'M'
	}
	return diff, "diff --git " + withPrefix("a/", from) + " " + withPrefix("b/", to), true
}

// withPrefix puts the prefix inside the quotes of a name that has them.
func withPrefix(prefix, name string) string {
	if rest, ok := strings.CutPrefix(name, `"`); ok {
		return `"` + prefix + rest
	}
	return prefix + name
}

// unquotePath undoes git's quoting of unusual names, which is C's.
func unquotePath(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

func leadingNumber(s string) int {
	n, _ := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))])
	return n
}

// UncommittedDiff returns how some tracked files differ from HEAD.
func (p *Project) UncommittedDiff(ctx context.Context, files []string) ([]FileDiff, error) {
	out, err := p.diff(ctx, nil, "diff-index", append([]string{"--patch", "HEAD", "--"}, files...)...)
	return parseDiff(out, true)[""], err
}

// DiffSummary says in one line how the checkout differs from a commit.
func (p *Project) DiffSummary(ctx context.Context, since string) (string, error) {
	// "git diff" would write to the project's index.
	summary, err := p.git().Text(ctx, "diff-index", "--shortstat", "--find-renames", "--no-ext-diff", "--end-of-options", since, "--")
	return strings.TrimSpace(summary), err
}
