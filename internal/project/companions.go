package project

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/gitcmd"
	"gitmem/internal/text/dedupe"
)

// maxAddedTogether is the most of the given files that one commit may add and
// still be the work behind each of them.
const maxAddedTogether = 3

// Companions returns, for each of some files, the other files that were changed
// by the commit which added it, under whatever name. It leaves out a file that
// came with the first commit, or in bulk.
func (p *Project) Companions(ctx context.Context, files []string) (map[string][]string, error) {
	if len(files) == 0 || p.Head(ctx) == "" {
		return nil, nil
	}
	// Without parents a commit shows no changes, which also covers a shallow clone's edge.
	log := []string{
		"-c", "log.showRoot=false", "-c", "log.follow=false", "log", "-z", "--no-show-signature",
		"--no-ext-diff", "--no-merges", "--full-diff", "-M", "--name-status", "--format=%x1e%H", "HEAD", "--",
	}
	out, err := p.offline().Run(ctx, nil, append(log, placesOf(files)...)...)
	// Going back in time, each file is followed through its renames.
	wanted := map[string]string{}
	for _, file := range files {
		wanted[file] = file
	}
	companions := map[string][]string{}
	for commit := range strings.SplitSeq(string(out), "\x1e") {
		var added, others []string
		for _, c := range parseChanges(gitcmd.Fields([]byte("\x1e" + commit))) {
			file, isWanted := wanted[c.Path]
			switch {
			case isWanted && c.Kind == 'A':
				added = append(added, file)
				delete(wanted, c.Path)
			case isWanted && c.Kind == 'R':
				delete(wanted, c.Path)
				wanted[c.From] = file
			case !isWanted && c.Kind != 'D' && !slices.Contains(files, c.Path):
				others = append(others, c.Path)
			}
		}
		for _, file := range added {
			if len(added) <= maxAddedTogether && len(others) > 0 {
				companions[file] = others
			}
		}
	}
	return companions, err
}

// placesOf returns few paths that cover the files and leave out most of the
// project: the folder that has them all, or else the first part of each path.
func placesOf(files []string) []string {
	folder := path.Dir(files[0])
	var tops []string
	for _, file := range files {
		for folder != "." && !strings.HasPrefix(file, folder+"/") {
			folder = path.Dir(folder)
		}
		top, _, _ := strings.Cut(file, "/")
		tops = append(tops, top)
	}
	if folder != "." {
		return []string{folder}
	}
	return dedupe.Values(tops)
}
