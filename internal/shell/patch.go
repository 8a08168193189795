package shell

import (
	"strings"

	"gitmem/internal/git"
)

// PatchChanges reads a patch in the format of Codex's apply_patch:
//
//	*** Begin Patch
//	*** Update File: old.go
//	*** Move to: new.go
//	@@
//	-a
//	+b
//	*** End Patch
//
// Paths are as written. A move removes one file and writes another. The patch
// may stand inside other text, such as a shell command.
func PatchChanges(patch string) (changes []Change) {
	var removed, added []string
	endFile := func() {
		if n := len(changes); n > 0 {
			changes[n-1].Removed, changes[n-1].Added = strings.Join(removed, ""), strings.Join(added, "")
		}
		removed, added = nil, nil
	}
	indent := "" // an unchanged line starts with a space, so only this much may go before a header
	for line := range strings.Lines(patch) {
		before, _, begins := strings.Cut(line, "*** Begin Patch")
		if begins && strings.TrimSpace(before) == "" && changes == nil {
			indent = before
		}
		line = strings.TrimPrefix(line, indent)
		header, name, _ := strings.Cut(line, ":")
		if op, isHeader := patchOp(header); isHeader && strings.TrimSpace(name) != "" {
			endFile()
			if op == Write && len(changes) > 0 {
				changes[len(changes)-1].Op = Remove
			}
			changes = append(changes, Change{Path: strings.TrimSpace(name), Op: op})
		} else if text, ok := strings.CutPrefix(line, "-"); ok {
			removed = append(removed, text)
		} else if text, ok := strings.CutPrefix(line, "+"); ok {
			added = append(added, text)
		}
	}
	endFile()
	return changes
}

func patchOp(header string) (op Op, isHeader bool) {
	switch header {
	case "*** Add File":
		return Replace, true
	case "*** Update File":
		return Alter, true
	case "*** Delete File":
		return Remove, true
	}
	return Write, header == "*** Move to"
}

// DiffChanges reads a unified diff. Paths lose git's a/ and b/.
func DiffChanges(diff string) (changes []Change) {
	for _, file := range git.ParsePatch(diff) {
		var removed, added []string
		for _, hunk := range file.Hunks {
			removed, added = append(removed, hunk.Removed...), append(added, hunk.Added...)
		}
		change := Change{Path: file.Path, Op: Alter}
		change.Removed, change.Added = strings.Join(append(removed, ""), "\n"), strings.Join(append(added, ""), "\n")
		switch file.Kind {
		case git.Added:
			change.Op = Replace
		case git.Deleted:
			change.Op = Remove
		case git.Renamed:
			changes, change.Op = append(changes, Change{Path: file.From, Op: Remove}), Write
		}
		changes = append(changes, change)
	}
	return changes
}

// apply records the changes of a patch, whose paths are as written.
func (s *scope) apply(changes []Change) {
	for _, change := range changes {
		s.change(change, plainWord(change.Path))
	}
}

func appliesPatch(s *scope, c *call) { s.apply(PatchChanges(joinText(c.args) + "\n" + known(c.input))) }

// appliesDiff is for patch, which may be told the file to change.
func appliesDiff(s *scope, c *call) {
	s = s.in(c.values("-d --directory"))
	changes := DiffChanges(known(c.input))
	if len(c.operands) == 0 {
		s.apply(changes)
		return
	}
	named := Change{Op: Alter}
	if n := len(changes); n > 0 {
		named.Removed, named.Added = changes[n-1].Removed, changes[n-1].Added
	}
	s.change(named, c.operands[0])
}
