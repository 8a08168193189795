package project

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/textutil"
)

// maxAddedTogether is the most of the given files that one commit may add and
// still be the work behind each of them.
const maxAddedTogether = 3

// An Arrival is how a file came into the project.
type Arrival struct {
	// Companions are the other files that were changed by the commit which added it,
	// as far as the remote has them. It has none if it came with the first commit, or in bulk.
	Companions  []string
	FormerNames []string // the latest first
}

// Arrivals follows each of some files back to the commit that added it. With an
// error it still returns what git had found.
func (p *Project) Arrivals(ctx context.Context, files []string) (map[string]Arrival, error) {
	if len(files) == 0 || p.Head(ctx) == "" {
		return nil, nil
	}
	pushed, err := p.Pushed(ctx)
	if err != nil {
		return nil, err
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
	arrivals := map[string]Arrival{}
	for commit := range strings.SplitSeq(string(out), "\x1e") {
		var added, others []string
		changes := parseChanges(git.Fields([]byte("\x1e" + commit)))
		for _, c := range changes {
			file, isWanted := wanted[c.Path]
			switch {
			case isWanted && c.Kind == 'A':
				added = append(added, file)
				delete(wanted, c.Path)
			case isWanted && c.Kind == 'R':
				delete(wanted, c.Path)
				wanted[c.From] = file
				arrivals[file] = Arrival{FormerNames: append(arrivals[file].FormerNames, c.From)}
			case !isWanted && c.Kind != 'D' && !slices.Contains(files, c.Path):
				others = append(others, c.Path)
			}
		}
		if len(added) == 0 || len(others) == 0 || len(added) > maxAddedTogether {
			continue
		}
		if pushed.Lacks(changes[0].Commit) {
			others, _ = pushed.Files(ctx, others) // none, if git cannot say
		}
		for _, file := range added {
			arrivals[file] = Arrival{others, arrivals[file].FormerNames}
		}
	}
	return arrivals, err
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
	return textutil.Unique(tops)
}
