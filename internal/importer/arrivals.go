package importer

import (
	"context"

	"gitmem/internal/git"
	"gitmem/internal/project"
)

// maxAddedTogether is the most of the given files that one commit may add and
// still be the work behind each of them.
const maxAddedTogether = 3

// An arrival is how a file came into the project.
type arrival struct {
	// Companions are the other files that were changed by the commit which added it,
	// as far as the remote has them. It has none if it came with the first commit, or in bulk.
	Companions  []string
	FormerNames []string // the latest first
}

// arrivalsOf follows each of some files back to the commit that added it. With an
// error it still returns what git had found.
func arrivalsOf(ctx context.Context, p *project.Project, files []string) (map[string]arrival, error) {
	ctx = git.Offline(ctx)
	pushed, err := p.Pushed(ctx)
	if err != nil {
		return nil, err
	}
	// A commit without parents, as at a shallow clone's edge, only seems to add its files.
	args := []string{"--no-merges", "--min-parents=1", "HEAD", "--"}
	commits, err := p.Git().RevList(ctx, append(args, project.Covering(files)...)...)
	if err != nil {
		return nil, err
	}
	changes, err := p.Git().DiffCommits(ctx, commits, git.DiffOptions{Renames: true})
	wanted, isGiven := map[string]string{}, map[string]bool{} // going back in time, by each file's name then
	for _, file := range files {
		wanted[file], isGiven[file] = file, true
	}
	arrivals := map[string]arrival{}
	for _, commit := range commits {
		var added, others []string
		for _, c := range changes[commit] {
			switch file, isWanted := wanted[c.Path]; {
			case isWanted && c.Kind == git.Added:
				added = append(added, file)
				delete(wanted, c.Path)
			case isWanted && c.Kind == git.Renamed:
				delete(wanted, c.Path)
				wanted[c.From] = file
				arrivals[file] = arrival{FormerNames: append(arrivals[file].FormerNames, c.From)}
			case !isWanted && c.Kind != git.Deleted && !isGiven[c.Path]:
				others = append(others, c.Path)
			}
		}
		if len(added) == 0 || len(others) == 0 || len(added) > maxAddedTogether {
			continue
		}
		if pushed.Lacks(commit) {
			others, _ = pushed.Files(ctx, others) // none, if git cannot say
		}
		for _, file := range added {
			arrivals[file] = arrival{others, arrivals[file].FormerNames}
		}
	}
	return arrivals, err
}
