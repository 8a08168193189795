package shell

import "strings"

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
func PatchChanges(patch string) []Change {
	var r patchReader
	indent := "" // an unchanged line starts with a space, so only this much may go before a header
	for line := range strings.Lines(patch) {
		if before, _, ok := strings.Cut(line, "*** Begin Patch"); ok && strings.TrimSpace(before) == "" && r.changes == nil {
			indent = before
		}
		line = strings.TrimPrefix(line, indent)
		header, name, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		switch {
		case name == "" || !strings.HasPrefix(header, "*** "):
			r.line(line)
		case header == "*** Add File":
			r.start(name, Replace)
		case header == "*** Update File":
			r.start(name, Alter)
		case header == "*** Delete File":
			r.start(name, Remove)
		case header == "*** Move to":
			if n := len(r.changes); n > 0 {
				r.changes[n-1].Op = Remove
			}
			r.start(name, Write)
		}
	}
	return r.finish()
}

// DiffChanges reads a unified diff. Paths lose git's a/ and b/.
func DiffChanges(diff string) []Change {
	var r patchReader
	lines := strings.Split(diff, "\n")
	for i := 0; i < len(lines); i++ {
		if !strings.HasPrefix(lines[i], "--- ") || i+1 == len(lines) || !strings.HasPrefix(lines[i+1], "+++ ") {
			r.line(lines[i] + "\n")
			continue
		}
		from, to := diffPath(lines[i], "a/"), diffPath(lines[i+1], "b/")
		i++
		switch {
		case from == "/dev/null":
			r.start(to, Replace)
		case to == "/dev/null":
			r.start(from, Remove)
		case from == to:
			r.start(to, Alter)
		default:
			r.start(from, Remove)
			r.start(to, Write)
		}
	}
	return r.finish()
}

func diffPath(header, prefix string) string {
	name, _, _ := strings.Cut(header[len("--- "):], "\t")
	return strings.TrimPrefix(strings.TrimSpace(name), prefix)
}

// A patchReader gathers the removed and added lines of each file in turn.
type patchReader struct {
	changes        []Change
	removed, added strings.Builder
}

func (r *patchReader) start(path string, op Op) {
	r.changes = append(r.finish(), Change{Path: path, Op: op})
}

func (r *patchReader) line(line string) {
	if text, ok := strings.CutPrefix(line, "-"); ok {
		r.removed.WriteString(text)
	} else if text, ok := strings.CutPrefix(line, "+"); ok {
		r.added.WriteString(text)
	}
}

func (r *patchReader) finish() []Change {
	if n := len(r.changes); n > 0 {
		r.changes[n-1].Removed = r.removed.String()
		r.changes[n-1].Added = r.added.String()
	}
	r.removed.Reset()
	r.added.Reset()
	return r.changes
}

func (s *scope) patch(words []word, input string) {
	args := optionSpec{short: "pidorFBz", long: "strip input directory output"}.parse(words)
	s = s.in(args.values("-d", "--directory"))
	if args.has("--dry-run") {
		return
	}
	changes := DiffChanges(input)
	if len(args.operands) == 0 {
		s.apply(changes)
		return
	}
	named := Change{Path: args.operands[0].value, Op: Alter}
	if len(changes) > 0 {
		named.Removed = changes[len(changes)-1].Removed
		named.Added = changes[len(changes)-1].Added
	}
	s.apply([]Change{named})
}
