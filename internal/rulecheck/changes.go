package rulecheck

import (
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/rules"
)

// A change is an edit that a diff records, with the line of the new file at which it starts, or 0.
type change struct {
	rules.Change
	line int
}

// changesOf turns diffs into the edits that an agent would have made.
func changesOf(diffs []git.Change) (changes []change) {
	for _, diff := range diffs {
		changes = append(changes, changesOfFile(diff)...)
	}
	return changes
}

func editsOf(changes []change) []rules.Change {
	edits := make([]rules.Change, len(changes))
	for i, c := range changes {
		edits[i] = c.Change
	}
	return edits
}

// pathsOf lists the files of some changes, in order of name.
func pathsOf(changes []change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// changesOfFile gives one edit for each hunk, and for a move, a deletion and a creation.
func changesOfFile(diff git.Change) (changes []change) {
	kind := rules.Modify
	switch diff.Kind {
	case git.Renamed:
		changes = append(changes, change{Change: rules.Change{Path: diff.From, Kind: rules.Delete}})
		kind = rules.Create
	case git.Added:
		kind = rules.Create
	case git.Deleted:
		kind = rules.Delete
	}
	if len(diff.Hunks) == 0 {
		return append(changes, change{Change: rules.Change{Path: diff.Path, Kind: kind}})
	}
	// A line that only moves within its file is neither removed nor added.
	removed, added := map[string]int{}, map[string]int{}
	for _, hunk := range diff.Hunks {
		countLines(removed, hunk.Removed)
		countLines(added, hunk.Added)
	}
	for _, hunk := range diff.Hunks {
		c := change{Change: rules.Change{Path: diff.Path, Kind: kind}, line: hunk.NewLine}
		c.Removed, c.Added = withoutMoved(hunk, removed, added)
		changes = append(changes, c)
	}
	return changes
}

func countLines(counts map[string]int, lines []string) {
	for _, line := range lines {
		counts[strings.TrimSpace(line)]++
	}
}

// withoutMoved returns a hunk's text. Each line that the file's other side also
// has is put on both sides, where a rule sees it as carried over.
func withoutMoved(hunk git.Hunk, allRemoved, allAdded map[string]int) (removed, added string) {
	inHunk := map[string]int{} // added less removed
	countLines(inHunk, hunk.Added)
	for _, line := range hunk.Removed {
		inHunk[strings.TrimSpace(line)]--
	}
	before, after := slices.Clone(hunk.Removed), slices.Clone(hunk.Added)
	for _, line := range hunk.Added {
		if key := strings.TrimSpace(line); inHunk[key] > 0 && allAdded[key] <= allRemoved[key] {
			inHunk[key]--
			before = append(before, line)
		}
	}
	for _, line := range hunk.Removed {
		if key := strings.TrimSpace(line); inHunk[key] < 0 && allRemoved[key] <= allAdded[key] {
			inHunk[key]++
			after = append(after, line)
		}
	}
	return strings.Join(before, "\n"), strings.Join(after, "\n")
}

// lineOfRule returns the line of a change at which a rule about its text fires, or 0
// for a rule about the whole file.
func lineOfRule(set *rules.Set, c change, firing rules.Firing) int {
	fires := func(added string) bool {
		subject := rules.AboutChange(rules.Change{Path: c.Path, Kind: c.Kind, Added: added})
		return slices.ContainsFunc(set.Match(subject), func(f rules.Firing) bool {
			return f.File == firing.File && f.Line == firing.Line
		})
	}
	if fires("") {
		return 0
	}
	return c.line + max(0, slices.IndexFunc(strings.Split(c.Added, "\n"), fires))
}

// lineOfCue returns the added line that has a cue's text, or the place where a
// removed one had it. A cue about the whole file goes on its first change.
func lineOfCue(m cue.Match, hunks []git.Hunk) int {
	if len(hunks) == 0 {
		return 0
	}
	text, _, _ := strings.Cut(m.Text, ", ") // the most telling word
	has := func(line string) bool { return strings.Contains(line, text) }
	for _, hunk := range hunks {
		if at := slices.IndexFunc(hunk.Added, has); at >= 0 && m.Fate != cue.Removed {
			return hunk.NewLine + at
		}
		if slices.ContainsFunc(hunk.Removed, has) {
			return max(1, hunk.NewLine)
		}
	}
	return max(1, hunks[0].NewLine)
}
