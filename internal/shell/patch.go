package shell

import (
	"strings"

	"gitmem/internal/text/dedupe"
)

// PatchPaths returns the files, as written, that a patch in the format of
// Codex's apply_patch adds, updates, deletes, or moves from or to:
//
//	*** Begin Patch
//	*** Update File: old.go
//	*** Move to: new.go
//	@@
//	-a
//	+b
//	*** End Patch
//
// The patch may stand inside other text, such as a shell command.
func PatchPaths(patch string) []string {
	var paths []string
	indent := "" // an unchanged line starts with a space, so only this much may go before a header
	for line := range strings.Lines(patch) {
		if before, _, ok := strings.Cut(line, "*** Begin Patch"); ok && strings.TrimSpace(before) == "" && paths == nil {
			indent = before
		}
		line = strings.TrimPrefix(line, indent)
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if name, ok := strings.CutPrefix(line, header); ok && strings.TrimSpace(name) != "" {
				paths = append(paths, strings.TrimSpace(name))
			}
		}
	}
	return dedupe.Values(paths)
}

// diffPaths returns the files of a unified diff, without git's a/ and b/.
func diffPaths(diff string) []string {
	var paths []string
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			for _, name := range []string{strings.TrimPrefix(previous[4:], "a/"), strings.TrimPrefix(line[4:], "b/")} {
				name, _, _ = strings.Cut(name, "\t")
				paths = append(paths, strings.TrimSpace(name))
			}
		}
		previous = line
	}
	return paths
}
