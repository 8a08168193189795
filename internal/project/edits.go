package project

import (
	"context"
	"strings"

	"gitmem/internal/git"
)

// An Edit is one file going from one blob to another. An empty blob is no file.
type Edit struct{ Path, Old, New string }

// OnDisk as an [Edit]'s New stands for the file in the checkout.
const OnDisk = "on disk"

// Edits lists how a commit differs from base or, if to is "", how the tracked files do.
func (p *Project) Edits(ctx context.Context, base, to string) ([]Edit, error) {
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--end-of-options", base, to, "--"}
	if to == "" {
		args = []string{"diff-index", "-z", "--no-renames", "--ignore-submodules", "--end-of-options", base, "--"}
	}
	out, err := p.offline().Run(ctx, nil, args...)
	return parseEdits(git.Fields(out)), err
}

// AllFiles lists the regular files of a commit, as new ones.
func (p *Project) AllFiles(ctx context.Context, commit string) ([]Edit, error) {
	out, err := p.offline().Run(ctx, nil, "ls-tree", "-r", "-z", "--end-of-options", commit)
	var edits []Edit
	for _, entry := range git.Fields(out) {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && strings.HasPrefix(fields[0], "100") { // mode, type, hash
			edits = append(edits, Edit{Path: path, New: fields[2]})
		}
	}
	return edits, err
}

// Untracked lists the files that git neither tracks nor ignores, as new ones.
func (p *Project) Untracked(ctx context.Context) ([]Edit, error) {
	paths, err := p.Others(ctx, false)
	var edits []Edit
	for _, path := range paths {
		edits = append(edits, Edit{Path: path, New: OnDisk})
	}
	return edits, err
}

// parseEdits reads pairs of ":MODE MODE OLD NEW STATUS" and a path, and keeps the regular files.
func parseEdits(fields []string) (edits []Edit) {
	for ; len(fields) > 1; fields = fields[2:] {
		parts := strings.Fields(strings.TrimLeft(fields[0], ":\n"))
		if len(parts) < 5 {
			continue
		}
		e := Edit{Path: fields[1]}
		if strings.HasPrefix(parts[0], "100") {
			e.Old = parts[2]
		}
		if strings.HasPrefix(parts[1], "100") {
			e.New = parts[3]
			if strings.Trim(e.New, "0") == "" {
				e.New = OnDisk
			}
		}
		if e.Old != e.New {
			edits = append(edits, e)
		}
	}
	return edits
}
