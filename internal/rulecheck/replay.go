package rulecheck

import (
	"cmp"
	"context"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A Replay says how often rules and lessons would have fired on past commits.
type Replay struct {
	Range    string          `json:"range"`
	Commits  int             `json:"commits"` // that changed a file; merges change none
	Rules    []Tally         `json:"rules"`
	Lessons  []Tally         `json:"lessons"`      // those that a changed file called up, most often first
	Skipped  []string        `json:"not_replayed"` // rules that are not about edits: commits record nothing else
	Problems []rules.Problem `json:"problems"`
}

// A Tally counts the firings of one rule or lesson.
type Tally struct {
	Name    string `json:"name"`
	Commits int    `json:"commits"`
	Files   int    `json:"files"`          // changes to files, summed over the commits
	Last    string `json:"last,omitempty"` // the newest such commit

	commit, file string // last added
}

func (t *Tally) add(commit, file string) {
	if t.commit != commit {
		t.Commits++
	}
	if t.commit != commit || t.file != file {
		t.Files++
	}
	t.Last = cmp.Or(t.Last, commit)
	t.commit, t.file = commit, file
}

// Replay runs today's rules over the commits of a revision range.
func (c *Checker) Replay(ctx context.Context, revisions string) (*Replay, error) {
	commits, err := c.lib.Project.Commits(ctx, revisions, 0)
	if err != nil {
		return nil, err
	}
	if c.lib.Project.Shallow() {
		// Where the history is cut off, a commit seems to add every file.
		commits = slices.DeleteFunc(commits, func(commit git.Commit) bool { return len(commit.Parents) == 0 })
	}
	replay := &Replay{Range: revisions, Rules: []Tally{}, Skipped: []string{}, Problems: c.compileProblems()}
	for _, commit := range commits {
		replay.Commits += min(len(commit.Changes), 1)
	}
	tallies, err := c.replayRules(ctx, commits)
	if err != nil {
		return nil, err
	}
	for i, r := range c.set.Rules() {
		if tallies[i].Name = r.Name; slices.ContainsFunc(r.Kinds, rules.Kind.IsChange) {
			replay.Rules = append(replay.Rules, tallies[i])
		} else {
			replay.Skipped = append(replay.Skipped, r.Name)
		}
	}
	replay.Lessons, err = c.replayLessons(ctx, commits)
	return replay, err
}

// commitsAtOnce bounds the patches in memory, since those of a whole history may not fit.
const commitsAtOnce = 100

// replayRules returns a tally for each rule.
func (c *Checker) replayRules(ctx context.Context, commits []git.Commit) ([]Tally, error) {
	all := c.set.Rules()
	tallies := make([]Tally, len(all))
	withText := slices.ContainsFunc(all, func(r rules.Rule) bool { return r.NeedsText })
	for batch := range slices.Chunk(commits, commitsAtOnce) {
		var hashes []string
		for _, commit := range batch {
			hashes = append(hashes, commit.Hash)
		}
		diffs, err := c.lib.Project.Git().DiffCommits(ctx, hashes, git.DiffOptions{Patch: withText, Renames: withText})
		if err != nil {
			return nil, err
		}
		for _, hash := range hashes {
			for _, change := range rules.AboutChanges(editsOf(changesOf(diffs[hash]))) {
				firings := c.set.Match(change)
				for i, r := range all {
					if slices.ContainsFunc(firings, r.Caused) {
						tallies[i].add(hash, change.Path())
					}
				}
			}
		}
	}
	return tallies, nil
}

// replayLessons returns a tally for each lesson that is about a changed file, most often first.
func (c *Checker) replayLessons(ctx context.Context, commits []git.Commit) ([]Tally, error) {
	var changes []change
	for _, commit := range commits {
		changes = append(changes, changesOf(commit.Changes)...)
	}
	decision, err := c.decideChanges(ctx, textutil.Unique(changes))
	decision.Matched = slices.DeleteFunc(decision.Matched, func(n recall.Note) bool {
		return n.Rule != "" || n.Caught // these depend on each commit's text or other files
	})
	lessons := withLessons(nil, decision)
	tallies, ofFile := make([]Tally, len(lessons)), map[string][]*Tally{}
	for i, l := range lessons {
		tallies[i].Name = l.ID
		for _, file := range l.Files {
			ofFile[file] = append(ofFile[file], &tallies[i])
		}
	}
	for _, commit := range commits {
		for _, file := range commit.Paths() {
			for _, tally := range ofFile[file] {
				tally.add(commit.Hash, file)
			}
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(b.Commits-a.Commits, cmp.Compare(a.Name, b.Name)) })
	return tallies, err
}
