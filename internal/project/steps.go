package project

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Step is a commit on the line of first parents. A merge stands for all that it brings.
type Step struct {
	Time    time.Time
	Commits []string // itself first
	Subject string
	// Messages holds those of all its commits.
	Messages string
	Merge    bool
	Edits    []Edit // from its first parent
	// First means that history starts here, as it does at the edge of a shallow clone.
	First bool
	// AllFiles means that Edits lists every file as a new one, and NoFiles that the
	// clone lacks the trees to list any.
	AllFiles, NoFiles bool
	// Summary marks the step that stands for no commit of its own; see [Project.Steps].
	Summary bool
}

// Steps returns the line that leads to tip, oldest first. It leaves out what the
// commit after has, unless that is "", and what is older than since. It fetches nothing.
//
// A partial clone has the files of few commits but the checked-out ones, so there
// one more step sums up what the others did.
func (p *Project) Steps(ctx context.Context, tip, after string, since time.Time) ([]Step, error) {
	ctx = Offline(ctx)
	var args []string
	if since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(since.Unix(), 10))
	}
	args = append(args, "--end-of-options", tip)
	if after != "" {
		args = append(args, "^"+after)
	}
	withFiles := slices.Concat([]string{"--raw", "--root", "--no-abbrev", "--diff-merges=first-parent"}, args)
	logged, err := readLog(ctx, p.git(), withFiles...)
	partial := p.Partial()
	treeless := err != nil && partial
	if treeless {
		logged, err = readLog(ctx, p.git(), args...)
	}
	commits := map[string]Commit{}
	for _, c := range logged {
		commits[c.Hash] = c
	}
	steps := lineOf(commits, tip)
	for i := range steps {
		steps[i].AllFiles, steps[i].NoFiles = steps[i].First && !treeless, treeless
	}
	if partial && len(steps) > 0 {
		steps = append(steps, p.summary(ctx, tip, after, steps[len(steps)-1].Time))
	}
	return steps, err
}

func (p *Project) summary(ctx context.Context, tip, after string, at time.Time) Step {
	step := Step{Time: at, Commits: []string{tip}, Summary: true}
	if after != "" {
		if edits, err := p.Edits(ctx, after, tip); err == nil {
			step.Edits = edits
			return step
		}
	}
	edits, err := p.AllFiles(ctx, tip)
	if err == nil {
		step.Edits, step.AllFiles = edits, true
	}
	return step
}

// lineOf empties commits into the steps that first reach them.
func lineOf(commits map[string]Commit, tip string) []Step {
	var line []string
	for at := tip; len(line) < len(commits); at = commits[at].parents[0] {
		if _, listed := commits[at]; !listed {
			break
		}
		line = append(line, at)
		if len(commits[at].parents) == 0 {
			break
		}
	}
	var steps []Step
	for _, hash := range slices.Backward(line) {
		first := commits[hash]
		step := Step{
			Time: first.Time, Subject: first.Subject(), Merge: len(first.parents) > 1, First: first.First,
			Edits: parseEdits(first.Files),
		}
		var messages []string
		for queue := []string{hash}; len(queue) > 0; queue = queue[1:] {
			if c, left := commits[queue[0]]; left {
				delete(commits, queue[0])
				step.Commits = append(step.Commits, queue[0])
				messages = append(messages, c.Message)
				queue = append(queue, c.parents...)
			}
		}
		step.Messages = strings.Join(messages, "\n")
		steps = append(steps, step)
	}
	return steps
}
