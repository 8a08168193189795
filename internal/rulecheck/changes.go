package rulecheck

import (
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/rules"
)

// A change is an edit that a diff records, with the line of the new file at which it starts, or 0.
type change struct {
	rules.Change
	line int
}

// changesOf turns a file's diff into the edits that an agent would have made:
// one for each hunk, and for a move, a deletion and a creation.
func changesOf(diff git.Change) []change {
	var changes []change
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

// lineOf returns the line of a change at which a rule about its text fires, or 0
// for a rule about the whole file.
func lineOf(set *rules.Set, c change, firing rules.Firing) int {
	fires := func(removed, added string) bool {
		subject := rules.AboutChange(rules.Change{Path: c.Path, Kind: c.Kind, Removed: removed, Added: added})
		return slices.ContainsFunc(set.Match(subject), func(f rules.Firing) bool {
			return f.File == firing.File && f.Line == firing.Line
		})
	}
	if fires("", "") {
		return 0
	}
	for i, line := range strings.Split(c.Added, "\n") {
		if fires("", line) {
			return c.line + i
		}
	}
	return c.line
}
