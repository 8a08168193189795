package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gitmem/internal/git"
)

// Without path filters, `git log -- PATH` compares the lessons folder with its
// parent's at every commit. Looking the one file up in each costs a third of
// that, and can be spread over the cores.

// commitsPerProcess is enough work to be worth starting git for.
const commitsPerProcess = 2000

// touching keeps the commits in which path differs from every parent.
func (h *history) touching(ctx context.Context, g commitGraph, commits []int, path string) ([]int, error) {
	needed := slices.Clone(commits)
	for _, at := range commits {
		needed = append(needed, g[at].parents...)
	}
	slices.Sort(needed)
	needed = slices.Compact(needed)

	if len(needed) > commitsPerProcess {
		h.wantsFilters.Store(true)
	}

	blobs := make([]string, len(g))
	var group sync.WaitGroup
	errs := make([]error, min(runtime.GOMAXPROCS(0), 1+len(needed)/commitsPerProcess))
	for i := range errs {
		part := needed[i*len(needed)/len(errs) : (i+1)*len(needed)/len(errs)]
		group.Go(func() { errs[i] = h.lookUp(ctx, g, part, path, blobs) })
	}
	group.Wait()
	return slices.DeleteFunc(slices.Clone(commits), func(at int) bool {
		return len(g[at].parents) == 0 && blobs[at] == "" ||
			slices.ContainsFunc(g[at].parents, func(parent int) bool { return blobs[parent] == blobs[at] })
	}), errors.Join(errs...)
}

// lookUp sets the version of path in each of the commits.
func (h *history) lookUp(ctx context.Context, g commitGraph, commits []int, path string, blobs []string) error {
	var input []byte
	for _, at := range commits {
		input = fmt.Appendf(input, "%s:%s\n", g[at].hash, path)
	}
	runner := h.git
	// Neighbouring commits are read in turn, so a small cache does as well.
	runner.Config = append(slices.Clone(runner.Config), git.Setting{Key: "core.deltaBaseCacheLimit", Value: "32m"})
	out, err := runner.Run(ctx, input, "cat-file", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return err
	}
	lines := strings.Fields(strings.ReplaceAll(string(out), ":"+path+" missing\n", ":\n"))
	if len(lines) != len(commits) {
		return fmt.Errorf("git cat-file gave %d answers about %q for %d commits", len(lines), path, len(commits))
	}
	for i, at := range commits {
		blobs[at] = nonZero(lines[i])
	}
	return nil
}

// logOf returns the given commits, in that order, with their changes to paths.
func (h *history) logOf(ctx context.Context, g commitGraph, commits []int, args, paths []string) ([]Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	var input []byte
	for _, at := range commits {
		input = append(append(input, g[at].hash...), '\n')
	}
	return h.logWithInput(ctx, input, slices.Concat(args, []string{"--full-history", "--no-walk=unsorted", "--stdin", "--"}, paths)...)
}
