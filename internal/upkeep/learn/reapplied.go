package learn

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

const (
	// Of a revert, so many files are compared, each of at most so many bytes.
	maxCompared, maxComparedSize = 8, 1 << 20
	// shortLine is the length of a line that many changes have, such as "return nil".
	shortLine = 12
)

// withoutReapplied leaves out the reverts whose change is back at a commit, whatever the
// message that brought it back says.
func withoutReapplied(ctx context.Context, p *project.Project, tip string, reverts []*change) []*change {
	if p.Partial() {
		return reverts // old files would have to be fetched
	}
	objects := p.Git().Objects(ctx)
	defer objects.Close()
	return slices.DeleteFunc(reverts, func(c *change) bool { return isReapplied(objects, tip, c.Changes) })
}

// isReapplied reports whether the files that a revert changed are again as they were before it,
// or have most of the lines that it took out.
func isReapplied(objects *git.ObjectReader, tip string, revert []git.Change) bool {
	read := func(name string) string {
		if name == "" {
			return ""
		}
		_, data, _ := objects.Read(name, maxComparedSize) // a file that is gone or too large has no lines
		return string(data)
	}
	removed, back, compared, same := 0, 0, 0, 0
	for _, file := range revert {
		if compared == maxCompared || isBookkeeping(file.Path) {
			continue
		}
		compared++
		before, after, now := read(file.Old), read(file.New), read(tip+":"+file.Path)
		if now == before && now != after {
			same++
		}
		linesAfter, linesNow := tellingLines(after), tellingLines(now)
		for line := range tellingLines(before) {
			if !linesAfter[line] {
				removed++
				if linesNow[line] {
					back++
				}
			}
		}
	}
	return compared > 0 && same == compared || removed > 0 && 3*back >= 2*removed
}

func tellingLines(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) > shortLine {
			lines[line] = true
		}
	}
	return lines
}
