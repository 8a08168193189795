package store

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/git"
)

// A Commit is one recorded change.
type Commit struct {
	Hash    string
	Parents []string
	Time    time.Time // the author date
	Author  string
	Email   string
	Subject string
	Session string // empty if no agent session made it
	Client  string
	Action  Action // empty if plain git made it
	// Write is the same in both commits of a write that touched both histories.
	Write   string
	Private bool
	// WasShared marks a private commit that was made as a shared one, and moved when
	// a push left its versions behind. Their text was never private.
	WasShared bool
	// Changes of a merge are the files that differ from every parent.
	Changes []Change

	message string
}

// MadeAt returns when a commit was made, to the nanosecond if gitmem made it.
func (c Commit) MadeAt() time.Time {
	if nanoseconds, err := strconv.ParseInt(c.Write, 16, 64); err == nil && nanoseconds > 0 {
		return time.Unix(0, nanoseconds)
	}
	return c.Time
}

func (c Commit) trailers() trailers {
	return trailers{c.Session, c.Client, c.Write, c.Action, c.WasShared}
}

// isFirst reports whether c is the commit that a store starts with.
func (c Commit) isFirst() bool {
	return len(c.Parents) == 0 && len(c.Changes) == 1 && c.Changes[0].Path == formatFile
}

// A LogFilter narrows a log. Zero fields do not.
type LogFilter struct {
	Path string
	// Conflicts adds to Path the other sides of its conflicts.
	Conflicts bool
	Session   string // or the start of one
	Write     string
	Limit     int
}

// Log lists the commits of both histories that change the memory, newest first.
func (s *Store) Log(ctx context.Context, filter LogFilter) ([]Commit, error) {
	shared, err := s.shared.filteredLog(ctx, filter)
	if err != nil {
		return nil, err
	}
	private, err := s.private.filteredLog(ctx, filter)
	if err != nil {
		return nil, err
	}
	commits := interleave(shared, private)
	if filter.Limit > 0 && len(commits) > filter.Limit {
		commits = commits[:filter.Limit]
	}
	return commits, nil
}

// filteredLog returns at least filter.Limit commits, if there are so many.
func (h *history) filteredLog(ctx context.Context, filter LogFilter) ([]Commit, error) {
	// Without --full-history git hides the side of a merge that lost a conflict.
	q := git.LogQuery{
		Revisions: []string{branchRef},
		Options:   []string{"--date-order", "--full-history", "--min-parents=1", "--fixed-strings", "--all-match"},
	}
	if filter.Session != "" {
		q.Options = append(q.Options, "--grep="+sessionTrailer+": "+messageValue(filter.Session))
	}
	if filter.Write != "" {
		q.Options = append(q.Options, "--grep="+changeTrailer+": "+messageValue(filter.Write))
	}
	if filter.Path != "" {
		q.Paths = []string{filter.Path}
	}
	if filter.Conflicts {
		// git's path filters serve only a query for one path, and most files never had a conflict.
		sides := q
		sides.Paths, sides.Limit = []string{path.Dir(conflictPath(filter.Path, deletedSide))}, 1
		if found, err := h.readLog(ctx, sides); err != nil || len(found) > 0 {
			q.Paths = append(q.Paths, sides.Paths...)
		}
	}
	// git's own limit counts the commits that are left out here, so it may have to be raised.
	for q.Limit = 2 * max(0, filter.Limit); ; q.Limit *= 8 {
		commits, err := h.log(ctx, q)
		exhausted := q.Limit == 0 || len(commits) < q.Limit
		// The folder of a lesson's conflicts also holds those of the lessons below its name.
		for i := 0; i < len(commits) && filter.Conflicts; i++ {
			isOthers := func(c Change) bool { return subjectOf(c.Path) != filter.Path }
			commits[i].Changes = slices.DeleteFunc(commits[i].Changes, isOthers)
		}
		commits = slices.DeleteFunc(commits, Commit.isBookkeeping)
		if err != nil || exhausted || len(commits) >= filter.Limit {
			return commits, err
		}
	}
}

// isBookkeeping reports whether a commit changes nothing in the memory: a plain merge, a
// commit of files for hosts, or one that prepares a side branch; see [batch.keepDropped].
func (c Commit) isBookkeeping() bool {
	changesMemory := slices.ContainsFunc(c.Changes, func(change Change) bool { return !isHostFile(change.Path) })
	return !changesMemory || c.WasShared && c.Action == ActionTidy
}

// interleave merges two logs by date. It keeps each history's own order, which ancestry decides.
func interleave(a, b []Commit) []Commit {
	all := make([]Commit, 0, len(a)+len(b))
	aTimes, bTimes := orderlyTimes(a), orderlyTimes(b)
	for len(a) > 0 && len(b) > 0 {
		if cmp.Or(aTimes[0].Compare(bTimes[0]), cmp.Compare(a[0].Write, b[0].Write)) < 0 {
			a, b, aTimes, bTimes = b, a, bTimes, aTimes
		}
		all, a, aTimes = append(all, a[0]), a[1:], aTimes[1:]
	}
	return append(append(all, a...), b...)
}

// orderlyTimes dates no commit before those that are listed after it, so that one
// from a slow clock does not hold all of those back.
func orderlyTimes(commits []Commit) []time.Time {
	times, now := make([]time.Time, len(commits)), time.Now()
	var floor time.Time
	for i, c := range slices.Backward(commits) {
		times[i] = c.Time
		if c.Time.Before(floor) {
			times[i] = floor
		} else if !c.Time.After(now) {
			floor = c.Time
		}
	}
	return times
}

// Commit returns the commit that a revision such as a short hash or HEAD~2 names, looking
// in the shared history first. A lesson's rev stands for the commit that recorded it.
func (s *Store) Commit(ctx context.Context, revision string) (Commit, error) {
	for _, kind := range []string{"commit", "blob"} {
		for _, h := range s.histories() {
			hash := h.git.Resolve(ctx, revision, kind)
			if hash == "" {
				continue
			}
			q := git.LogQuery{Revisions: []string{hash}, Limit: 1}
			if kind == "blob" {
				q.Revisions, q.Options, q.Limit = []string{branchRef}, []string{"--reverse", "--find-object=" + hash}, 0
			}
			if commits, err := h.log(ctx, q); err != nil {
				return Commit{}, err
			} else if len(commits) > 0 {
				return commits[0], nil
			}
		}
	}
	return Commit{}, fmt.Errorf("%q is not a revision of the memory", revision)
}

// VersionAt returns the version of a file in a commit of either history, or "".
func (s *Store) VersionAt(c Commit, path string) (string, error) {
	return s.history(c.Private).blobAt(c.Hash, path)
}

// ResolveBlob returns the full hash of a file version given by a short one.
func (s *Store) ResolveBlob(ctx context.Context, short string) (string, error) {
	for _, h := range s.histories() {
		if blob := h.git.Resolve(ctx, short, "blob"); blob != "" {
			return blob, nil
		}
	}
	return "", fmt.Errorf("%q is not a version of a lesson; `gitmem show ID --json` gives the rev", short)
}

// log lists commits with their changes.
func (h *history) log(ctx context.Context, q git.LogQuery) ([]Commit, error) {
	q.Changes, q.Options = true, append([]string{"-c"}, q.Options...)
	return h.readLog(ctx, q)
}

func (h *history) readLog(ctx context.Context, q git.LogQuery) ([]Commit, error) {
	entries, err := h.git.Log(ctx, q)
	if err != nil {
		return nil, err
	}
	commits := make([]Commit, len(entries))
	for i, entry := range entries {
		commits[i] = commitOf(entry, h.private)
	}
	return commits, nil
}

func commitOf(entry git.Commit, private bool) Commit {
	c := Commit{
		Hash: entry.Hash, Parents: entry.Parents, Time: entry.AuthorTime, Author: entry.Author, Email: entry.Email,
		Subject: entry.Subject(), Private: private, Changes: changesOf(entry.Changes, private), message: entry.Message,
		Session:   entry.Trailer(sessionTrailer),
		Client:    entry.Trailer(clientTrailer),
		Write:     entry.Trailer(changeTrailer),
		Action:    Action(entry.Trailer(actionTrailer)),
		WasShared: entry.Trailer(wasSharedTrailer) != "",
	}
	if c.Session == noSession {
		c.Session = ""
	}
	if c.Action == "" && c.Write != "" {
		c.Action = actionOfSubject(c.Subject)
	}
	return c
}

func changesOf(raw []git.Change, private bool) (changes []Change) {
	for _, c := range raw {
		changes = append(changes, Change{c.Path, c.Old, c.New, private})
	}
	return changes
}

// logSince lists the commits that tip has and known lacks, children first. known may be "".
func (h *history) logSince(ctx context.Context, tip, known string) ([]Commit, error) {
	q := git.LogQuery{Revisions: []string{tip}, Options: []string{"--topo-order"}}
	if known == "" {
		return h.log(ctx, q)
	}
	q.Revisions = append(q.Revisions, "^"+known)
	commits, err := h.log(ctx, q)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	isMerge := func(c Commit) bool { return len(c.Parents) > 1 }
	if slices.Equal(commits[len(commits)-1].Parents, []string{known}) && !slices.ContainsFunc(commits, isMerge) {
		return commits, nil
	}
	// git ends its walk by dates. After a few commits from a slow clock it lists some that known has.
	ancestors, err := h.git.RevList(ctx, known)
	slices.Sort(ancestors)
	return slices.DeleteFunc(commits, func(c Commit) bool { return inSorted(ancestors, c.Hash) }), err
}

// withChanges reads the changes of some commits, in the same order.
func (h *history) withChanges(ctx context.Context, commits []Commit) ([]Commit, error) {
	q := git.LogQuery{Options: []string{"--no-walk=unsorted"}}
	for _, c := range commits {
		q.Revisions = append(q.Revisions, c.Hash)
	}
	return h.log(ctx, q)
}
