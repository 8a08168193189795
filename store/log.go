package store

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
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
	// Draft marks a private commit that was made as a shared one, and moved when
	// a push left its versions behind.
	Draft bool
	// Changes of a merge are the files that differ from every parent.
	Changes []Change

	message string
}

// madeAt returns when a commit was made, to the nanosecond if gitmem made it.
func (c Commit) madeAt() time.Time {
	if nanoseconds, err := strconv.ParseInt(c.Write, 16, 64); err == nil && nanoseconds > 0 {
		return time.Unix(0, nanoseconds)
	}
	return c.Time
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

// Log lists the commits of both histories, newest first.
func (s *Store) Log(ctx context.Context, filter LogFilter) ([]Commit, error) {
	// Leave out the first commit, which holds only FORMAT.
	args := []string{"--min-parents=1"}
	if filter.Session != "" {
		args = append(args, "--fixed-strings", "--grep="+sessionTrailer+": "+oneLine(filter.Session))
	}
	if filter.Write != "" {
		args = append(args, "--fixed-strings", "--all-match", "--grep="+changeTrailer+": "+oneLine(filter.Write))
	}
	shared, err := s.shared.changingCommits(ctx, filter, args)
	if err != nil {
		return nil, err
	}
	private, err := s.private.changingCommits(ctx, filter, args)
	if err != nil {
		return nil, err
	}
	commits := interleave(shared, private)
	if filter.Limit > 0 && len(commits) > filter.Limit {
		commits = commits[:filter.Limit]
	}
	return commits, nil
}

// changingCommits returns at least filter.Limit commits that change something, if
// there are so many. git's own limit counts the merges that do not.
func (h *history) changingCommits(ctx context.Context, filter LogFilter, args []string) ([]Commit, error) {
	paths := []string{filter.Path}
	if filter.Conflicts {
		paths = append(paths, path.Dir(conflictPath(filter.Path, deletedSide)))
	}
	relevant := func(commits []Commit) []Commit {
		// The folder of a lesson's conflicts also holds those of the lessons below its name.
		for i := 0; i < len(commits) && filter.Conflicts; i++ {
			commits[i].Changes = slices.DeleteFunc(commits[i].Changes, func(c Change) bool { return !about(map[string]bool{filter.Path: true}, c.Path) })
		}
		return slices.DeleteFunc(commits, changesNothing)
	}
	if safePath(filter.Path) && !h.hasPathFilters() {
		g, err := h.graph(ctx, time.Time{}, "")
		if err != nil {
			return nil, err
		}
		var touching []int
		for _, name := range paths {
			more, err := h.touching(ctx, g, g.where(func(int) bool { return true }), name)
			if err != nil {
				return nil, err
			}
			touching = append(touching, more...)
		}
		slices.Sort(touching)
		commits, err := h.logOf(ctx, g, slices.Compact(touching), args, paths)
		return relevant(commits), err
	}
	limit := filter.Limit
	// Without --full-history git hides the side of a merge that lost a conflict.
	args = slices.Concat(args, []string{"--date-order", "--full-history", branchRef, "--"})
	if filter.Path != "" {
		args = append(args, paths...)
	}
	for count := 2*limit + 50; ; count *= 8 {
		if limit <= 0 {
			count = -1
		}
		commits, err := h.log(ctx, append([]string{"--max-count=" + strconv.Itoa(count)}, args...)...)
		exhausted := len(commits) != count
		commits = relevant(commits)
		if err != nil || exhausted || len(commits) >= limit {
			return commits, err
		}
	}
}

// changesNothing also holds for the commits that only prepare a side branch for
// the drafts that are replayed there.
func changesNothing(c Commit) bool { return onlyHostFiles(c) || c.Draft && c.Action == ActionTidy }

// interleave keeps each history's own order, which ancestry decides.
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

// Commit returns the commit that a revision such as a short hash or HEAD~2
// names, looking in the shared history first.
func (s *Store) Commit(ctx context.Context, revision string) (Commit, error) {
	for _, h := range s.histories() {
		if hash := h.resolve(ctx, revision, "commit"); hash != "" {
			commits, err := h.log(ctx, "--max-count=1", hash, "--")
			if err != nil || len(commits) > 0 {
				return slices.Concat(commits, []Commit{{}})[0], err
			}
		}
	}
	// A lesson's rev is a blob; it stands for the commit that recorded it.
	for _, h := range s.histories() {
		if blob := h.resolve(ctx, revision, "blob"); blob != "" {
			commits, err := h.log(ctx, "--reverse", "--find-object="+blob, branchRef, "--")
			if err != nil || len(commits) > 0 {
				return slices.Concat(commits, []Commit{{}})[0], err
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
		if blob := h.resolve(ctx, short, "blob"); blob != "" {
			return blob, nil
		}
	}
	return "", fmt.Errorf("%q is not a version of a lesson; `gitmem show ID --json` gives the rev", short)
}

// The fields of a commit, each ended by a NUL, which none of them can hold.
const (
	logFormat = "--format=%x00commit%x00%H%x00%P%x00%aI%x00%an%x00%ae%x00%B"
	logFields = 6
)

func (h *history) log(ctx context.Context, args ...string) ([]Commit, error) {
	return h.logWithInput(ctx, nil, args...)
}

// logSince lists the commits that tip has and known lacks, children first. known may be "".
func (h *history) logSince(ctx context.Context, tip, known string) ([]Commit, error) {
	if known == "" {
		return h.log(ctx, "--topo-order", tip, "--")
	}
	commits, err := h.log(ctx, "--topo-order", tip, "^"+known, "--")
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	isMerge := func(c Commit) bool { return len(c.Parents) > 1 }
	if slices.Equal(commits[len(commits)-1].Parents, []string{known}) && !slices.ContainsFunc(commits, isMerge) {
		return commits, nil
	}
	// git ends its walk by dates. After a few commits from a slow clock it lists some that known has.
	ancestors, err := h.git.Text(ctx, "rev-list", known, "--")
	has := map[string]bool{}
	for hash := range strings.FieldsSeq(ancestors) {
		has[hash] = true
	}
	return slices.DeleteFunc(commits, func(c Commit) bool { return has[c.Hash] }), err
}

func (h *history) logWithInput(ctx context.Context, stdin []byte, args ...string) ([]Commit, error) {
	out, err := h.git.Run(ctx, stdin, append([]string{"log", "-z", "--raw", "-c", "--root", "--no-abbrev", "--no-renames",
		"--no-color", "--no-follow", "--no-notes", "--encoding=UTF-8", logFormat}, args...)...)
	if err != nil {
		return nil, err
	}
	return parseLog(string(out), h.private), nil
}

func parseLog(out string, private bool) []Commit {
	var commits []Commit
	for fields := strings.Split(out, "\x00"); len(fields) > 0; {
		switch first := strings.TrimLeft(fields[0], "\n"); {
		case first == "commit" && len(fields) > logFields:
			commits = append(commits, parseCommit(fields[1:1+logFields], private))
			fields = fields[1+logFields:]
		case strings.HasPrefix(first, ":") && len(fields) > 1 && len(commits) > 0:
			last := &commits[len(commits)-1]
			last.Changes = append(last.Changes, parseRawChanges([]string{first, fields[1]}, private)...)
			fields = fields[2:]
		default:
			fields = fields[1:]
		}
	}
	return commits
}

func parseCommit(fields []string, private bool) Commit {
	c := Commit{Hash: fields[0], Parents: strings.Fields(fields[1]), Author: fields[3], Email: fields[4], Private: private, message: fields[5]}
	c.Time, _ = time.Parse(time.RFC3339, fields[2])
	c.Subject, _, _ = strings.Cut(c.message, "\n")
	for line := range strings.Lines(c.message) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case key == sessionTrailer && value != noSession:
			c.Session = value
		case key == clientTrailer:
			c.Client = value
		case key == changeTrailer:
			c.Write = value
		case key == draftTrailer:
			c.Draft = true
		case key == actionTrailer:
			c.Action = Action(value)
		}
	}
	if c.Action == "" && c.Write != "" {
		c.Action = actionOfSubject(c.Subject)
	}
	return c
}

// parseRawChanges reads pairs of ":MODE MODE OLD NEW STATUS" and a path. A merge
// has a colon, a mode and an old hash for each parent.
func parseRawChanges(fields []string, private bool) []Change {
	var changes []Change
	for ; len(fields) > 1; fields = fields[2:] {
		parts := strings.Fields(fields[0])
		if len(parts) < 5 {
			continue
		}
		hashes := parts[len(parts)/2 : len(parts)-1]
		changes = append(changes, Change{fields[1], nonZero(hashes[0]), nonZero(hashes[len(hashes)-1]), private})
	}
	return changes
}

func nonZero(hash string) string {
	if !git.IsHash(hash) || strings.Trim(hash, "0") == "" {
		return ""
	}
	return hash
}
