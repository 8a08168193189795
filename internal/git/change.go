package git

import (
	"context"
	"slices"
	"strings"
)

// A Change is what happened to one file. Logs, diffs, patches and the status
// all list these, each with the fields that it knows.
type Change struct {
	Kind Kind
	Path string
	From string // the path before a rename

	// Old and New name the content on each side, or are "" where there is no
	// file. In a merge, Old is the first parent's. New may be [OnDisk].
	Old, New         string
	OldMode, NewMode Mode

	Hunks []Hunk // only from a patch, and none for a binary or large file
}

// OnDisk stands for the content of a file in the working tree that git has not hashed.
const OnDisk = "on disk"

// A Kind is the letter by which git tells one kind of change from another.
type Kind byte

// The kinds of change. Any other, such as a change of type, counts as Modified.
const (
	Added    Kind = 'A'
	Deleted  Kind = 'D'
	Modified Kind = 'M'
	Renamed  Kind = 'R'
)

// A Mode is a file's mode in a tree, such as "100644".
type Mode string

// IsRegular reports whether the mode is that of a file, and not of a link or a submodule.
func (m Mode) IsRegular() bool { return strings.HasPrefix(string(m), "100") }

// parseRaw reads the changes at the start of fields, which are the output of
// `--raw -z`, and returns the fields that follow them. Each change is
//
//	:MODE MODE OLD NEW STATUS, PATH
//
// with a second path for a rename. A merge has a colon, a mode and an old hash
// for each parent.
func parseRaw(fields []string) (changes []Change, rest []string) {
	for len(fields) > 1 {
		header, isChange := strings.CutPrefix(strings.TrimLeft(fields[0], "\n"), ":")
		words := strings.Fields(strings.TrimLeft(header, ":"))
		if !isChange || len(words) < 5 {
			break
		}
		sides := len(words) / 2
		c := Change{Kind: Modified, Path: fields[1]}
		c.OldMode, c.Old = parseSide(words[0], words[sides])
		c.NewMode, c.New = parseSide(words[sides-1], words[2*sides-1])
		fields = fields[2:]
		switch status := words[len(words)-1]; {
		case status[0] == 'R' && sides == 2 && len(fields) > 0:
			c.Kind, c.From, c.Path, fields = Renamed, c.Path, fields[0], fields[1:]
		case status[0] == 'A', status[0] == 'D':
			c.Kind = Kind(status[0])
		}
		changes = append(changes, c)
	}
	return changes, fields
}

func parseSide(mode, hash string) (Mode, string) {
	switch {
	case strings.Trim(mode, "0") == "":
		return "", ""
	case strings.Trim(hash, "0") == "":
		return Mode(mode), OnDisk
	}
	return Mode(mode), hash
}

// Status lists how the working tree and the index differ from HEAD, without
// renames and without hashes. An untracked file counts as added.
func (r Runner) Status(ctx context.Context) ([]Change, error) {
	entries, err := r.List(ctx, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=all")
	var changes []Change
	for _, entry := range entries {
		if len(entry) <= len("XY ") {
			continue
		}
		c := Change{Kind: Modified, Path: entry[len("XY "):]}
		if letters := entry[:len("XY")]; strings.Contains(letters, "D") {
			c.Kind = Deleted
		} else if strings.ContainsAny(letters, "A?") {
			c.Kind = Added
		}
		changes = append(changes, c)
	}
	return changes, err
}

// HasKind reports whether any of the changes is of a kind.
func HasKind(changes []Change, kind Kind) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Kind == kind })
}

// Paths lists the files of some changes. A renamed one is listed under its new name.
func Paths(changes []Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}
