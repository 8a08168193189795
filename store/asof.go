package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// FilesAsOf lists the files as they had been recorded by t: for each, the
// newest version by ancestry among those with an author date up to t. The
// answer is the same on every synced clone, and a wrong clock spoils only the
// commit that it dated.
func (s *Store) FilesAsOf(ctx context.Context, t time.Time) ([]File, error) {
	return s.filesBy(func(h *history) (map[string]string, error) { return h.asOf(ctx, t, "") })
}

// FilesAt lists the files of one commit, with those of the other history as
// they were when it was made.
func (s *Store) FilesAt(ctx context.Context, c Commit) ([]File, error) {
	return s.filesBy(func(h *history) (map[string]string, error) {
		if h.private == c.Private {
			return h.blobs(c.Hash)
		}
		return h.asOf(ctx, c.Time, c.Write)
	})
}

func (s *Store) filesBy(blobsOf func(*history) (map[string]string, error)) ([]File, error) {
	byPath := map[string]File{}
	for _, h := range s.histories() {
		blobs, err := blobsOf(h)
		if err != nil {
			return nil, err
		}
		for path, blob := range blobs {
			if blob != "" && h.owns(path) {
				byPath[path] = File{path, blob, h.private}
			}
		}
	}
	files := make([]File, 0, len(byPath))
	for _, path := range sortedKeys(byPath) {
		files = append(files, byPath[path])
	}
	return files, nil
}

func (h *history) blobs(commit string) (map[string]string, error) {
	changes, err := h.diff("", commit)
	blobs := make(map[string]string, len(changes))
	for _, c := range changes {
		blobs[c.Path] = c.New
	}
	return blobs, err
}

// A node is a commit in a graph that lists children before their parents.
type node struct {
	hash    string
	date    int64
	parents []int
	inTime  bool
}

type commitGraph []node

// graph marks the commits made by t. lastWrite, if set, settles those made
// within that very second.
func (h *history) graph(ctx context.Context, t time.Time, lastWrite string) (commitGraph, error) {
	format := "--format=%at %H %P"
	if lastWrite != "" {
		format += "%x09%(trailers:key=" + changeTrailer + ",valueonly,separator=)"
	}
	out, err := h.git.Text(ctx, "log", "--date-order", format, branchRef, "--")
	if err != nil {
		return nil, err
	}
	lines, now := strings.Split(out, "\n"), time.Now().Unix()
	g, position := make(commitGraph, len(lines)), make(map[string]int, len(lines))
	for i, line := range slices.Backward(lines) {
		line, write, _ := strings.Cut(line, "\t")
		seconds, hashes, _ := strings.Cut(line, " ")
		n := &g[i]
		n.date, _ = strconv.ParseInt(seconds, 10, 64)
		// A commit that is here has been made by now, whatever its date.
		n.inTime = cmp.Or(cmp.Compare(min(n.date, now), t.Unix()), cmp.Compare(write, lastWrite)) <= 0
		for hash := range strings.FieldsSeq(hashes) {
			if n.hash == "" {
				n.hash, position[hash] = hash, i
			} else if parent, known := position[hash]; known {
				n.parents = append(n.parents, parent)
			}
		}
	}
	return g, nil
}

// where lists commits in graph order.
func (g commitGraph) where(keep func(at int) bool) (commits []int) {
	for at := range g {
		if keep(at) {
			commits = append(commits, at)
		}
	}
	return commits
}

// bestStart returns the commit in time that has the fewest late commits listed
// after it and commits in time before it, or -1. That passes over a recent
// commit which a slow clock dated far back.
func (g commitGraph) bestStart() int {
	best, bestCost, cost := -1, 0, 0
	for at, n := range g {
		if !n.inTime {
			cost--
			continue
		}
		if best < 0 || cost < bestCost {
			best, bestCost = at, cost
		}
		cost++
	}
	return best
}

// ancestors marks a commit and everything before it.
func (g commitGraph) ancestors(of int) []bool {
	marks := make([]bool, len(g))
	g.mark(marks, of)
	return marks
}

func (g commitGraph) mark(marks []bool, from int) {
	for stack := []int{from}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !marks[at] {
			marks[at] = true
			stack = append(stack, g[at].parents...)
		}
	}
}

// newest drops from commits, which are in graph order, those that another descends from.
func (g commitGraph) newest(commits []int) (tips []int) {
	covered := make([]bool, len(g))
	for _, at := range commits {
		if !covered[at] {
			tips = append(tips, at)
			g.mark(covered, at)
		}
	}
	return tips
}

// asOf starts from the tree of one commit in time, which is usually the
// whole answer. Only files that parallel or misdated commits touched need their
// versions compared.
func (h *history) asOf(ctx context.Context, t time.Time, lastWrite string) (map[string]string, error) {
	g, err := h.graph(ctx, t, lastWrite)
	if err != nil {
		return nil, err
	}
	start := g.bestStart()
	if start < 0 {
		return nil, nil
	}
	blobs, err := h.blobs(g[start].hash)
	if err != nil {
		return nil, err
	}
	inTime, beforeStart := g.where(func(at int) bool { return g[at].inTime }), g.ancestors(start)
	doubtful := g.where(func(at int) bool { return g[at].inTime != beforeStart[at] })
	if len(doubtful) == 0 {
		return blobs, nil
	}
	touched, err := h.versions(ctx, g, doubtful, nil)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(touched, func(path string, _ map[int]string) bool { return !h.owns(path) })
	tips := g.newest(inTime)
	since, baseHash := inTime, ""
	if base := g.soundBase(start, doubtful); base >= 0 {
		old := g.ancestors(base)
		since, baseHash = slices.DeleteFunc(since, func(at int) bool { return old[at] }), g[base].hash
	}
	if len(touched) == 0 {
		return blobs, nil
	}
	versions, err := h.versions(ctx, g, since, sortedKeys(touched))
	if err != nil {
		return nil, err
	}
	for path := range touched {
		if len(versions[path]) == 0 {
			blobs[path], err = h.blobAt(baseHash, path)
		} else {
			blobs[path], err = h.newestVersion(g, tips, path, versions[path])
		}
		if err != nil {
			return nil, err
		}
	}
	return blobs, nil
}

// soundBase returns a commit whose tree can be trusted and that start and every
// doubtful commit descends from, or -1.
func (g commitGraph) soundBase(start int, doubtful []int) int {
	// Walking back, a commit at which only one line of history is open is an
	// ancestor of everything walked so far.
	open := map[int]bool{start: true}
	for _, at := range doubtful {
		open[at] = true
	}
	for at := range g {
		if !open[at] {
			continue
		}
		if len(open) == 1 && at >= start && at > doubtful[len(doubtful)-1] {
			return at
		}
		delete(open, at)
		for _, parent := range g[at].parents {
			open[parent] = true
		}
	}
	return -1
}

// maxPathspecs is where matching paths costs git more than it saves.
const maxPathspecs = 100

// versions maps each path to what the given commits made of it.
func (h *history) versions(ctx context.Context, g commitGraph, commits []int, paths []string) (map[string]map[int]string, error) {
	if len(paths) == 1 && len(commits) > commitsPerProcess && !h.hasPathFilters() {
		var err error
		commits, err = h.touching(ctx, g, commits, paths[0])
		if err != nil {
			return nil, err
		}
	}
	if len(paths) > maxPathspecs {
		paths = nil
	}
	versions, position := map[string]map[int]string{}, map[string]int{}
	for _, at := range commits {
		position[g[at].hash] = at
	}
	log, err := h.logOf(ctx, g, commits, nil, paths)
	for _, commit := range log {
		for _, c := range commit.Changes {
			if versions[c.Path] == nil {
				versions[c.Path] = map[int]string{}
			}
			versions[c.Path][position[commit.Hash]] = c.New
		}
	}
	return versions, err
}

// newestVersion picks by ancestry. Between parallel versions a merge made in
// time decides, and failing that the later date.
func (h *history) newestVersion(g commitGraph, tips []int, path string, versions map[int]string) (string, error) {
	commits := make([]int, 0, len(versions))
	for at := range versions {
		commits = append(commits, at)
	}
	slices.Sort(commits)
	rivals := commits
	if len(commits) > 1 {
		rivals = g.newest(commits)
	}
	if len(rivals) > 1 {
		for _, tip := range tips {
			before := g.ancestors(tip)
			if slices.ContainsFunc(rivals, func(at int) bool { return !before[at] }) {
				continue
			}
			merged, err := h.blobAt(g[tip].hash, path)
			if err != nil || slices.ContainsFunc(rivals, func(at int) bool { return versions[at] == merged }) {
				return merged, err
			}
		}
	}
	return versions[slices.MaxFunc(rivals, func(a, b int) int {
		return cmp.Or(cmp.Compare(g[a].date, g[b].date), cmp.Compare(g[a].hash, g[b].hash))
	})], nil
}
