package store

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/local"
)

// A store lists the change ids of its last writes, oldest first. Neither dates nor names
// can tell those from a teammate's: clocks are wrong, and one person has several machines.
const (
	// listedWrites is how many. Only a purge makes any but the last matter.
	listedWrites = 20
	// recentCommits is how far back a commit that was made with plain git is looked for.
	recentCommits = 200
)

func (s *Store) noteOwnWrite(change string) error {
	known := local.Load[[]string](s.local, local.OwnWrites)
	return s.local.Save(local.OwnWrites, append(known[max(0, len(known)-listedWrites):], change))
}

// LastOwnWrite returns the commits of the last change that was made in this
// store and did not arrive by sync, or nil. What gitmem tidies or archives unasked does not count,
// but if it has since archived text of the same files, those commits come first.
func (s *Store) LastOwnWrite(ctx context.Context) (last []Commit, err error) {
	var made time.Time
	for _, change := range slices.Backward(local.Load[[]string](s.local, local.OwnWrites)) {
		if last, err = s.Log(ctx, LogFilter{Write: change}); err != nil {
			return nil, err
		}
		if len(last) > 0 {
			made = last[0].MadeAt().Truncate(time.Second)
			break
		}
	}
	// The list cannot know of a later commit that the user made with plain git.
	_, email, err := s.Author(ctx)
	if err != nil {
		return nil, err
	}
	recent, err := s.Log(ctx, LogFilter{Limit: recentCommits})
	for i, c := range recent {
		if len(last) > 0 && c.Write == last[0].Write {
			return append(archivingOf(last, recent[:i]), last...), err
		}
		if c.Write == "" && c.Email == email && len(c.Parents) == 1 && !c.Time.Before(made) {
			return []Commit{c}, nil
		}
	}
	return last, err
}

// archivingOf returns those of the later commits that archived old text of a write's files.
func archivingOf(write, later []Commit) []Commit {
	changed := map[string]bool{}
	for _, commit := range write {
		for _, c := range commit.Changes {
			changed[c.Path] = true
		}
	}
	return slices.DeleteFunc(later, func(commit Commit) bool {
		return commit.Action != ActionArchive ||
			!slices.ContainsFunc(commit.Changes, func(c Change) bool { return changed[c.Path] })
	})
}
