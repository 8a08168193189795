package git

import (
	"slices"
	"strconv"
	"strings"
)

// A Hunk is the lines that a patch removes and adds at one place, without line ends.
type Hunk struct {
	// NewLine is the number at which the hunk starts in the new file, or zero if
	// the patch does not say. If it only removes, that is the line before.
	NewLine        int
	Removed, Added []string
}

// ParsePatch reads a unified diff, as git prints it or as someone typed it:
//
//	diff --git a/OLD b/NEW     only from git, with lines such as "rename from OLD"
//	--- a/OLD                  or /dev/null
//	+++ b/NEW
//	@@ -1,2 +1,2 @@
//	-removed
//	+added
//
// Paths lose their a/ and b/, and two different ones make a rename. Other text
// is passed over. The numbers of lines are not checked, because an agent's patch
// often has them wrong or leaves them out, and is applied all the same.
func ParsePatch(patch string) []Change {
	var p patchParser
	lines := strings.Split(patch, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimRight(lines[i], "\r")
		names, isGitHeader := strings.CutPrefix(line, "diff --git ")
		switch {
		case isGitHeader:
			p.startGitFile(names)
		case p.isPairOfNames(lines[i:]):
			p.setNames(patchPath(line[len("--- "):], "a/"), patchPath(lines[i+1][len("+++ "):], "b/"))
			i++
		case len(p.changes) == 0:
		case strings.HasPrefix(line, "@@"):
			p.startHunk(line)
		case p.inGitHeader:
			p.readGitHeader(line)
		default:
			p.readHunkLine(line)
		}
	}
	return joinTypeChanges(p.changes)
}

type patchParser struct {
	changes     []Change
	inGitHeader bool
	// oldLeft and newLeft count the lines that the hunk of a patch from git still has to bring.
	oldLeft, newLeft int
	fromGit          bool
}

func (p *patchParser) file() *Change { return &p.changes[len(p.changes)-1] }

// startGitFile takes the path from "a/PATH b/PATH". If the two differ, later lines name them.
func (p *patchParser) startGitFile(names string) {
	path := patchPath(names[len(names)/2:], "b/")
	*p = patchParser{changes: append(p.changes, Change{Kind: Modified, Path: path}), inGitHeader: true, fromGit: true}
}

// isPairOfNames tells the two lines that name a file from a removed "-- x" and an added "++ y".
func (p *patchParser) isPairOfNames(lines []string) bool {
	return len(lines) > 1 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") &&
		(!p.fromGit || p.oldLeft <= 0 || p.newLeft <= 0)
}

func (p *patchParser) setNames(from, to string) {
	if !p.inGitHeader {
		*p = patchParser{changes: append(p.changes, Change{})}
	}
	p.inGitHeader = false
	switch file := p.file(); {
	case from == "/dev/null":
		file.Kind, file.Path = Added, to
	case to == "/dev/null":
		file.Kind, file.Path = Deleted, from
	case file.Kind == Added: // a copy
	case from == to:
		file.Kind, file.Path = Modified, to
	default:
		file.Kind, file.From, file.Path = Renamed, from, to
	}
}

func (p *patchParser) readGitHeader(line string) {
	file := p.file()
	if from, ok := strings.CutPrefix(line, "rename from "); ok {
		file.Kind, file.From = Renamed, unquote(from)
	} else if to, ok := strings.CutPrefix(line, "rename to "); ok {
		file.Path = unquote(to)
	} else if to, ok := strings.CutPrefix(line, "copy to "); ok {
		file.Kind, file.Path = Added, unquote(to)
	} else if strings.HasPrefix(line, "new file mode ") {
		file.Kind = Added
	} else if strings.HasPrefix(line, "deleted file mode ") {
		file.Kind = Deleted
	}
}

// startHunk reads "@@ -START,COUNT +START,COUNT @@", in which a count of one is left out.
func (p *patchParser) startHunk(header string) {
	var hunk Hunk
	p.inGitHeader, p.oldLeft, p.newLeft = false, 0, 0
	if words := strings.SplitN(header, " ", 4); len(words) > 2 {
		_, p.oldLeft = parseRange(words[1])
		hunk.NewLine, p.newLeft = parseRange(words[2])
	}
	p.file().Hunks = append(p.file().Hunks, hunk)
}

func parseRange(text string) (start, count int) {
	first, length, hasCount := strings.Cut(strings.TrimLeft(text, "-+"), ",")
	start, _ = strconv.Atoi(first)
	if !hasCount {
		return start, 1
	}
	count, _ = strconv.Atoi(length)
	return start, count
}

func (p *patchParser) readHunkLine(line string) {
	if line == "" || line[0] == ' ' {
		p.oldLeft, p.newLeft = p.oldLeft-1, p.newLeft-1
		return
	}
	if line[0] != '-' && line[0] != '+' {
		return
	}
	file := p.file()
	if len(file.Hunks) == 0 {
		file.Hunks = []Hunk{{}}
	}
	if hunk := &file.Hunks[len(file.Hunks)-1]; line[0] == '-' {
		hunk.Removed, p.oldLeft = append(hunk.Removed, line[1:]), p.oldLeft-1
	} else {
		hunk.Added, p.newLeft = append(hunk.Added, line[1:]), p.newLeft-1
	}
}

// joinTypeChanges makes one change of the two that git prints when a file becomes a link.
func joinTypeChanges(changes []Change) []Change {
	for i := len(changes) - 1; i > 0; i-- {
		if old, now := &changes[i-1], changes[i]; old.Kind == Deleted && now.Kind == Added && old.Path == now.Path {
			old.Kind, old.Hunks = Modified, append(old.Hunks, now.Hunks...)
			changes = slices.Delete(changes, i, i+1)
		}
	}
	return changes
}

// patchPath reads a file's name, which a tab and a date may follow.
func patchPath(text, prefix string) string {
	name, _, hasTab := strings.Cut(strings.TrimLeft(text, " "), "\t")
	if !hasTab {
		name = strings.TrimRight(name, " \r")
	}
	return strings.TrimPrefix(unquote(name), prefix)
}

// unquote undoes git's quoting of unusual names, which is that of C.
func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
