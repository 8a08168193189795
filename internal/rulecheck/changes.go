package rulecheck

import (
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/memory/replay"
	"gitmem/rules"
)

// pathsOf lists the files of some changes, in order of name.
func pathsOf(changes []replay.Edit) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// lineOfRule returns the line of a change at which a rule about its text fires, or 0
// for a rule about the whole file.
func lineOfRule(set *rules.Set, c replay.Edit, firing rules.Firing) int {
	fires := func(added string) bool {
		subject := rules.AboutChange(rules.Change{Path: c.Path, Kind: c.Kind, Added: added})
		return slices.ContainsFunc(set.Match(subject), func(f rules.Firing) bool {
			return f.File == firing.File && f.Line == firing.Line
		})
	}
	if fires("") {
		return 0
	}
	return c.Line + max(0, slices.IndexFunc(strings.Split(c.Added, "\n"), fires))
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
