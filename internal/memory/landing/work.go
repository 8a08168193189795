// Package landing tells whether a checkout has the work that a lesson came from.
//
// Call [Current] when a lesson is written, and keep the [Work] in it. Later, in any
// clone, [Ledger.Judge] gives its fate. A squash or a rebase leaves none of the
// work's commits, and a teammate may never have had them, so work is also known by
// a sample of the lines that it added.
package landing

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/project"
)

// A Work is what had been done on a branch at one moment. It is written as
//
//	BRANCH SINCE BASE..TIP FILE:LINE,LINE FILE:-LINE,LINE new @LANDED
//
// All but the branch may be left out. Files and lines are short hashes, and so is
// the branch until it is pushed: they do not tell what the work is about.
type Work struct {
	Branch string    // its name, or the [Alias] of that
	Since  time.Time // of Base, in Unix seconds
	Base   string    // where the branch left the trunk
	Tip    string    // empty if nothing had been committed
	Sample []FileSample
	// Original means that the work moved none of the sampled lines from another
	// file, so that they are a sign of it under any file name.
	Original bool
	// Landed is the commit that brought it to the trunk. It is written once the
	// trunk's files no longer show the work, for clones that have little else.
	Landed string
}

// A FileSample is a few lines that the work added to one file or, if it added none
// anywhere, removed from it.
type FileSample struct {
	File    string
	Lines   []string
	Removed bool
}

const (
	commitWidth = 12
	fileWidth   = 6
	lineWidth   = 5
	aliasWidth  = 8

	sampledFiles = 3
	sampledLines = 3
	// maxFiles bounds the files that are read to choose a sample.
	maxFiles = 200
)

func (w Work) String() string {
	if w.Base == "" {
		return w.Branch
	}
	text := fmt.Sprintf("%s %d %s..%s", w.Branch, w.Since.Unix(), w.Base, w.Tip)
	for _, s := range w.Sample {
		text += " " + s.File + ":"
		if s.Removed {
			text += "-"
		}
		text += strings.Join(s.Lines, ",")
	}
	if w.Original {
		text += " new"
	}
	if w.Landed != "" {
		text += " @" + w.Landed
	}
	return text
}

// Alias returns what stands for a branch whose name must not be told. No branch can be called so.
func Alias(branch string) string {
	if IsAlias(branch) {
		return branch
	}
	return "~" + short(branch, aliasWidth)
}

// IsAlias tells an [Alias] from a name.
func IsAlias(branch string) bool { return strings.HasPrefix(branch, "~") }

// publicName returns a branch's name if it is pushed, and otherwise its alias.
func publicName(ctx context.Context, p *project.Project, branch string) string {
	if p.IsPushedBranch(ctx, branch) {
		return branch
	}
	return Alias(branch)
}

// BranchOf returns the branch of a written Work: a name or an [Alias].
func BranchOf(text string) string {
	branch, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return branch
}

// IsFrom reports whether the branch of a written Work had this name or alias.
func IsFrom(text, branch string) bool { return Alias(BranchOf(text)) == Alias(branch) }

// Parse reads as much of a written Work as makes sense. The text may come from
// anyone, so only hashes are taken for hashes.
func Parse(text string) Work {
	w, fields := Work{Branch: BranchOf(text)}, strings.Fields(text)
	if len(fields) < 3 {
		return w
	}
	unix, err := strconv.ParseInt(fields[1], 10, 40)
	base, tip, _ := strings.Cut(fields[2], "..")
	if err != nil || !isHex(base, commitWidth) || tip != "" && !isHex(tip, commitWidth) {
		return w
	}
	w.Since, w.Base, w.Tip = time.Unix(unix, 0), base, tip
	for _, field := range fields[3:min(len(fields), 3+sampledFiles+2)] {
		if commit, ok := strings.CutPrefix(field, "@"); ok && isHex(commit, commitWidth) {
			w.Landed = commit
		}
		w.Original = w.Original || field == "new"
		file, list, _ := strings.Cut(field, ":")
		list, removed := strings.CutPrefix(list, "-")
		lines := strings.Split(list, ",")
		if isHex(file, fileWidth) && !slices.ContainsFunc(lines, func(line string) bool { return !isHex(line, lineWidth) }) {
			w.Sample = append(w.Sample, FileSample{file, lines, removed})
		}
	}
	return w
}

func isHex(text string, width int) bool {
	return len(text) == width && strings.Trim(text, "0123456789abcdef") == ""
}

// Empty reports whether nothing had been done on the branch yet.
func (w Work) Empty() bool { return w.Tip == "" && len(w.Sample) == 0 }

func short(text string, width int) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // a hash takes every write
	sum := hex.EncodeToString(binary.BigEndian.AppendUint64(nil, h.Sum64()^h.Sum64()>>32))
	return sum[len(sum)-width:]
}

// Key is a short name for a written Work. It stays the same when the branch is
// pushed and when the landing is noted.
func Key(text string) string {
	branch, rest, _ := strings.Cut(text, " ")
	rest, _, _ = strings.Cut(rest, " @")
	return short(Alias(branch)+rest, 10)
}

// Current returns the work of the checked-out branch. Its Branch is empty on a
// trunk, where it starts no process, on a detached HEAD, and if there is no trunk.
func Current(ctx context.Context, p *project.Project) (Work, error) {
	if p.Bare || p.IsTrunk(p.Branch()) {
		return Work{}, nil
	}
	ctx = project.Offline(ctx)
	branches, err := p.Branches(ctx)
	if err != nil || branches.Current == "" || p.IsTrunk(branches.Current) {
		return Work{}, err
	}
	tip := branches.Tip(branches.Current)
	base, err := branches.Fork(ctx, tip)
	if err != nil || base == "" {
		return Work{}, err
	}
	files := &files{project: p}
	defer files.close()
	w, err := committed(ctx, files, publicName(ctx, p, branches.Current), base, tip)
	// Commits are the likeliest to land as they are, and untracked files the least.
	if err == nil && len(w.Sample) == 0 {
		err = w.sample(ctx, files, func() ([]project.Edit, error) { return p.Edits(ctx, base, "") })
	}
	if err == nil && w.Empty() {
		err = w.sample(ctx, files, func() ([]project.Edit, error) { return p.Untracked(ctx) })
	}
	return w, err
}

func committed(ctx context.Context, files *files, branch, base, tip string) (Work, error) {
	since, err := files.project.CommitTime(ctx, base)
	w := Work{Branch: branch, Since: since, Base: base[:commitWidth]}
	if err != nil || strings.HasPrefix(tip, base) {
		return w, err
	}
	w.Tip = tip[:commitWidth]
	err = w.sample(ctx, files, func() ([]project.Edit, error) { return files.project.Edits(ctx, base, tip) })
	return w, err
}

// sample takes the longest new lines of the files with the most of them: the
// lines that other work is least likely to add too.
func (w *Work) sample(ctx context.Context, f *files, list func() ([]project.Edit, error)) error {
	edits, err := list()
	if err != nil && f.project.Partial() {
		return ctx.Err() // it lacks the base's tree, and the tip must do
	} else if err != nil {
		return err
	}
	var added, removed []FileSample
	older := lineSet{} // the lines of all these files before the work
	for _, e := range edits[:min(len(edits), maxFiles)] {
		if setUpByGitmem(e.Path) {
			continue
		}
		before, known := f.lines(ctx, e.Path, e.Old)
		after, knownToo := f.lines(ctx, e.Path, e.New)
		if !known || !knownToo {
			continue
		}
		maps.Copy(older, before)
		file := short(e.Path, fileWidth)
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
	w.Sample, w.Original = sample, len(added) > 0 && len(edits) <= maxFiles
	for i, s := range sample {
		sample[i].Lines = s.Lines[:min(len(s.Lines), sampledLines)]
		moved := slices.ContainsFunc(sample[i].Lines, func(line string) bool { return older[line] > 0 })
		w.Original = w.Original && !moved
	}
	return f.err
}

// setUpByGitmem is true of the files that init leaves in a checkout, and of the
// agents' own folders. They are no work, and often stay uncommitted.
func setUpByGitmem(path string) bool {
	top, _, inFolder := strings.Cut(path, "/")
	return path == "gitmem.rules" || path == ".mcp.json" || path == "opencode.json" || inFolder && top[0] == '.' && top != ".github"
}
