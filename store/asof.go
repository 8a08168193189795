package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gitmem/internal/git"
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

// A graph is a whole history without its changes, children before their parents.
// A commit is known by its position.
type graph struct {
	commits []Commit
	parents [][]int
}

func (h *history) graph(ctx context.Context) (graph, error) {
	commits, err := h.readLog(ctx, git.LogQuery{Revisions: []string{branchRef}, Options: []string{"--date-order"}})
	g, position := graph{commits, make([][]int, len(commits))}, make(map[string]int, len(commits))
	for at, c := range slices.Backward(commits) {
		position[c.Hash] = at
		for _, parent := range c.Parents {
			if listed, ok := position[parent]; ok {
				g.parents[at] = append(g.parents[at], listed)
			}
		}
	}
	return g, err
}

// ancestors marks some commits, which are in order, and all that they descend from.
// tips are those of them that no other descends from.
func (g graph) ancestors(commits ...int) (marks []bool, tips []int) {
	marks = make([]bool, len(g.commits))
	for _, start := range commits {
		if !marks[start] {
			tips = append(tips, start)
		}
		for stack := []int{start}; len(stack) > 0; {
			at := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if !marks[at] {
				marks[at], stack = true, append(stack, g.parents[at]...)
			}
		}
	}
	return marks, tips
}

// A past is the part of a history that had been made by some time.
type past struct {
	graph
	inTime  []int
	late    []int // the commits that were not, although one in time descends from them
	tips    []int
	reached [][]bool // the ancestors of each tip
	history *history
}

// asOf returns the files as of t. lastWrite, if set, settles the commits of that very second.
func (h *history) asOf(ctx context.Context, t time.Time, lastWrite string) (map[string]string, error) {
	g, err := h.graph(ctx)
	if err != nil {
		return nil, err
	}
	p, now := past{graph: g, history: h}, time.Now().Unix()
	for at, c := range g.commits {
		// A commit that is here has been made by now, whatever its date.
		order := cmp.Compare(min(c.Time.Unix(), now), t.Unix())
		if order < 0 || order == 0 && (lastWrite == "" || c.Write <= lastWrite) {
			p.inTime = append(p.inTime, at)
		} else {
			p.late = append(p.late, at)
		}
	}
	var reached []bool
	reached, p.tips = g.ancestors(p.inTime...)
	p.late = slices.DeleteFunc(p.late, func(at int) bool { return !reached[at] })
	for _, tip := range p.tips {
		before, _ := g.ancestors(tip)
		p.reached = append(p.reached, before)
	}
	return p.files(ctx)
}

// files starts from the tree of the base, and compares the versions that were made after it.
func (p past) files(ctx context.Context) (map[string]string, error) {
	base, baseHash := p.base(), ""
	if base < len(p.commits) {
		baseHash = p.commits[base].Hash
	}
	files, err := p.history.blobs(baseHash)
	if err != nil {
		return nil, err
	}
	var since []Commit
	for _, at := range p.inTime {
		if at < base {
			since = append(since, p.commits[at])
		}
	}
	if since, err = p.history.withChanges(ctx, since); err != nil {
		return nil, err
	}
	versions := map[string]map[int]string{} // by path and commit
	for i, commit := range since {
		for _, c := range commit.Changes {
			if versions[c.Path] == nil {
				versions[c.Path] = map[int]string{}
			}
			versions[c.Path][p.inTime[i]] = c.New
		}
	}
	for path := range versions {
		if files[path], err = p.newest(path, versions[path]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// base returns the newest commit whose tree is a right answer for its own time: no ancestor of
// it is late, and every commit in time is its ancestor or its descendant. With one line of
// history and right clocks that is the last commit in time. If there is none, it is past the end.
func (p past) base() int {
	open := map[int]bool{} // the next commit of each line of history, walking back from the tips
	for _, tip := range p.tips {
		open[tip] = true
	}
	for at := range p.commits {
		if !open[at] {
			continue
		}
		if len(open) == 1 && (len(p.late) == 0 || at > p.late[len(p.late)-1]) {
			return at
		}
		if len(p.parents[at]) == 0 {
			break
		}
		delete(open, at)
		for _, parent := range p.parents[at] {
			open[parent] = true
		}
	}
	return len(p.commits)
}

// newest picks a file's version by ancestry. Between parallel versions a merge made in
// time decides, and failing that the later date.
func (p past) newest(path string, versions map[int]string) (string, error) {
	_, rivals := p.ancestors(slices.Sorted(maps.Keys(versions))...)
	for i, tip := range p.tips {
		before := p.reached[i]
		if slices.ContainsFunc(rivals, func(at int) bool { return !before[at] }) {
			continue
		}
		// The tip's own version may be from a late commit.
		merged, err := p.history.blobAt(p.commits[tip].Hash, path)
		if err != nil || !slices.ContainsFunc(p.late, func(at int) bool { return before[at] }) ||
			slices.ContainsFunc(rivals, func(at int) bool { return versions[at] == merged }) {
			return merged, err
		}
	}
	return versions[slices.MaxFunc(rivals, func(a, b int) int {
		return cmp.Or(p.commits[a].Time.Compare(p.commits[b].Time), cmp.Compare(p.commits[a].Hash, p.commits[b].Hash))
	})], nil
}
