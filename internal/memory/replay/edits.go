package replay

import (
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/rules"
)

// An Edit is one that a diff records.
type Edit struct {
	rules.Change
	Line int // of the new file, at which it starts, or 0
}

// Edits turns diffs into the edits that an agent would have made.
func Edits(diffs []git.Change) (edits []Edit) {
	for _, diff := range diffs {
		edits = append(edits, editsOfFile(diff)...)
	}
	return edits
}

// Changes returns edits without their lines, as triggers take them.
func Changes(edits []Edit) []rules.Change {
	changes := make([]rules.Change, len(edits))
	for i, e := range edits {
		changes[i] = e.Change
	}
	return changes
}

// editsOfFile gives one edit for each hunk, and for a move, a deletion and a creation.
func editsOfFile(diff git.Change) (edits []Edit) {
	kind := rules.Modify
	switch diff.Kind {
	case git.Renamed:
		edits = append(edits, Edit{Change: rules.Change{Path: diff.From, Kind: rules.Delete}})
		kind = rules.Create
	case git.Added:
		kind = rules.Create
	case git.Deleted:
		kind = rules.Delete
	}
	if len(diff.Hunks) == 0 {
		return append(edits, Edit{Change: rules.Change{Path: diff.Path, Kind: kind}})
	}
	// A line that only moves within its file is neither removed nor added.
	mayMove := kind == rules.Modify || diff.Kind == git.Renamed
	removed, added := map[string]int{}, map[string]int{}
	for _, hunk := range diff.Hunks {
		if mayMove {
			countLines(removed, hunk.Removed)
			countLines(added, hunk.Added)
		}
	}
	for _, hunk := range diff.Hunks {
		before, after := hunk.Removed, hunk.Added
		if mayMove {
			before, after = withMoved(hunk, removed, added)
		}
		change := rules.Change{
			Path: diff.Path, Kind: kind, Removed: strings.Join(before, "\n"), Added: strings.Join(after, "\n"),
		}
		edits = append(edits, Edit{change, hunk.NewLine})
	}
	return edits
}

func countLines(counts map[string]int, lines []string) {
	for _, line := range lines {
		counts[strings.TrimSpace(line)]++
	}
}

// withMoved returns a hunk's lines. Each line that the file's other side also
// has is put on both sides, where a rule sees it as carried over.
func withMoved(hunk git.Hunk, allRemoved, allAdded map[string]int) (before, after []string) {
	inHunk := map[string]int{} // added less removed
	countLines(inHunk, hunk.Added)
	for _, line := range hunk.Removed {
		inHunk[strings.TrimSpace(line)]--
	}
	before, after = slices.Clone(hunk.Removed), slices.Clone(hunk.Added)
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
	return before, after
}
