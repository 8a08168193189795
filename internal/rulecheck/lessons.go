package rulecheck

import (
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/recall"
)

// placeLessons gives each lesson that a diff's text calls up the line that does so.
func placeLessons(lessons []Lesson, decision recall.Decision, diffs []git.Change) {
	for i := range lessons {
		l := &lessons[i]
		note := slices.IndexFunc(decision.Matched, func(n recall.Note) bool { return n.Lesson != nil && n.Lesson.ID == l.ID && n.Derived() })
		if note < 0 || len(l.Files) == 0 {
			continue
		}
		if file := slices.IndexFunc(diffs, func(d git.Change) bool { return d.Path == l.Files[0] }); file >= 0 && diffs[file].Kind != git.Deleted {
			l.Line = lineOfCue(decision.Matched[note].Cue, diffs[file].Hunks)
		}
	}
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
