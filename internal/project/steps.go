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
}

// Steps returns the line that leads to tip, oldest first. It leaves out what the
// commit after has, unless that is "", and what is older than since.
func (p *Project) Steps(ctx context.Context, tip, after string, since time.Time) ([]Step, error) {
	args := []string{"--raw", "--root", "--no-abbrev", "--diff-merges=first-parent"}
	if since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(since.Unix(), 10))
	}
	args = append(args, "--end-of-options", tip)
	if after != "" {
		args = append(args, "^"+after)
	}
	logged, err := readLog(ctx, p.offline(), args...)
	commits := map[string]Commit{}
	for _, c := range logged {
		commits[c.Hash] = c
	}
	return lineOf(commits, tip), err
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
		step := Step{Time: first.Time, Subject: first.Subject(), Merge: len(first.parents) > 1, Edits: parseEdits(first.Files)}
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
