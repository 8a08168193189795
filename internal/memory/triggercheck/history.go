package triggercheck

import (
	"context"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/glob"
	"gitmem/internal/memory/replay"
	"gitmem/rules"
)

// This file tries triggers on recent commits and commands.

const (
	recentCommits = 100
	// minCommits are read however late it is, so that there is always a verdict.
	minCommits = 50
	// A commit of more files than this imports, generates or reformats code. It is no ordinary work, and slow to read.
	maxFilesInCommit = 300
	// commitsAtOnce is small so that a check can stop soon after its time is up.
	commitsAtOnce = 25
)

// replayCommits notes on which of the recent commits each line about edits would have fired. The
// names of the changed files are cheap to get, so patches are read only for files whose text matters.
func (c *checker) replayCommits(ctx context.Context, lines []*line) error {
	if c.Project.Head() == "" {
		return nil
	}
	commits, err := replay.Commits(ctx, c.Project, "HEAD", recentCommits)
	if err != nil && !c.Project.Partial() { // which may lack the trees
		return err
	}
	commits = only(commits, func(commit git.Commit) bool {
		return len(commit.Changes) > 0 && len(commit.Changes) <= maxFilesInCommit
	})
	c.commits = len(commits)
	byPlace := only(lines, func(l *line) bool { return !l.needsText() })
	for _, commit := range commits {
		c.tally(byPlace, commit.Changes)
	}
	byText, done := only(lines, (*line).needsText), 0
	var wanted glob.Pattern
	for _, l := range byText {
		wanted = append(wanted, l.globs...)
		if companion := l.trigger.Without(); companion != nil {
			wanted = append(wanted, c.globsOf(companion)...)
		}
	}
	for batch := range slices.Chunk(commits, commitsAtOnce) {
		if done >= minCommits && c.late() {
			break
		}
		diffs, err := replay.Patches(ctx, c.Project, batch, func(file string) bool {
			return wanted.Match(c.Case.Name(file))
		})
		if err != nil && c.Project.Partial() { // it lacks old versions of the files
			break
		} else if err != nil {
			return err
		}
		for _, changes := range diffs {
			c.tally(byText, changes)
		}
		done += len(batch)
	}
	return nil
}

// tally adds one commit to the lines' records.
func (c *checker) tally(lines []*line, diffs []git.Change) {
	edits := replay.Edits(diffs)
	fired := map[*line]bool{}
	var covering []*line
	for i, subject := range rules.AboutChanges(replay.Changes(edits)) {
		if i == 0 || edits[i].Path != edits[i-1].Path {
			covering = c.covering(lines, edits[i].Path)
		}
		for _, l := range covering {
			fired[l] = fired[l] || c.fires(l, subject)
		}
	}
	for _, l := range lines {
		l.firedOn = append(l.firedOn, fired[l])
	}
}

// replayCommands notes on which of this machine's recent commands each line about commands would have fired.
func (c *checker) replayCommands(lines []*line) {
	if len(lines) == 0 || c.Work.Commands == nil {
		return
	}
	for _, command := range c.Work.Commands() {
		subject := rules.About(rules.Command, command)
		for _, l := range lines {
			l.firedOn = append(l.firedOn, c.fires(l, subject))
		}
	}
}
