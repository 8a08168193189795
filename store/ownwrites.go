package store

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/fsutil"
)

// ownWritesFile lists the change ids of the last writes that were made in this
// store, oldest first. Neither dates nor names can tell those from a teammate's:
// clocks are wrong, and one person has several machines.
const ownWritesFile = "own-writes.json"

// ownWrites is how many are remembered. Only a purge makes any but the last matter.
const ownWrites = 20

func (s *Store) noteOwnWrite(change string) error {
	known := fsutil.ReadState[[]string](s.Local(ownWritesFile))
	return fsutil.WriteJSON(s.Local(ownWritesFile), append(known[max(0, len(known)-ownWrites):], change))
}

// LastOwnWrite returns the commits of the last change that was made in this
// store and did not arrive by sync, or nil. gitmem's own tidying does not count.
func (s *Store) LastOwnWrite(ctx context.Context) ([]Commit, error) {
	var last []Commit
	var made time.Time
	for _, change := range slices.Backward(fsutil.ReadState[[]string](s.Local(ownWritesFile))) {
		commits, err := s.Log(ctx, LogFilter{Write: change})
		if err != nil {
			return nil, err
		}
		if len(commits) > 0 {
			last, made = commits, commits[0].madeAt().Truncate(time.Second)
			break
		}
	}
	unlisted, err := s.lastUnlistedWrite(ctx, last, made)
	switch {
	case err != nil || unlisted == nil:
		return last, err
	case unlisted.Write == "":
		return []Commit{*unlisted}, nil
	}
	return s.Log(ctx, LogFilter{Write: unlisted.Write})
}

// lastUnlistedWrite finds a later commit by the user's own address that the list
// cannot know: one made with plain git, or before there was a list.
func (s *Store) lastUnlistedWrite(ctx context.Context, listed []Commit, since time.Time) (*Commit, error) {
	email, err := s.AuthorEmail(ctx)
	if err != nil {
		return nil, err
	}
	recent, err := s.Log(ctx, LogFilter{Limit: 200})
	hasList := fsutil.Exists(s.Local(ownWritesFile))
	for _, c := range recent {
		if slices.ContainsFunc(listed, func(own Commit) bool { return own.Hash == c.Hash }) {
			break
		}
		isOwn := c.Email == email && len(c.Parents) == 1 && c.Action != ActionTidy
		if isOwn && (c.Write == "" || !hasList) && !c.Time.Before(since) {
			return &c, nil
		}
	}
	return nil, err
}
