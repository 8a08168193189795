// Package landing tells whether a checkout has the work that a lesson came from.
//
// Call [Current] when a lesson is written, and keep the [Work] in it. Later, in any
// clone, [Progress.Judge] gives its fate. A squash or a rebase leaves none of the
// work's commits, and a teammate may never have had them, so work is also known by
// a sample of the lines that it added.
package landing

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"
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

// The lengths of a written Work's hashes, in hex digits, and the size of its sample.
// Lessons store them, so they cannot change.
const (
	commitWidth = 12
	fileWidth   = 6
	lineWidth   = 5
	aliasWidth  = 8

	sampledFiles = 3
	sampledLines = 3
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

// BranchOf returns the branch of a written Work: a name or an [Alias].
func BranchOf(text string) string {
	branch, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return branch
}

// IsFrom reports whether the branch of a written Work had this name or alias.
func IsFrom(text, branch string) bool { return Alias(BranchOf(text)) == Alias(branch) }

// parseWork reads as much of a written Work as makes sense. The text may come from
// anyone, so only hashes are taken for hashes.
func parseWork(text string) Work {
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
		isNoHash := func(line string) bool { return !isHex(line, lineWidth) }
		if isHex(file, fileWidth) && !slices.ContainsFunc(lines, isNoHash) {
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

// short returns a hash of text with so many hex digits.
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
