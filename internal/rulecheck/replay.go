package rulecheck

import (
	"cmp"
	"context"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/memory/replay"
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
	commits, err := replay.Commits(ctx, c.lib.Project, revisions, 0)
	if err != nil {
		return nil, err
	}
	report := &Replay{Range: revisions, Rules: []Tally{}, Skipped: []string{}, Problems: c.compileProblems()}
	for _, commit := range commits {
		report.Commits += min(len(commit.Changes), 1)
	}
	tallies, err := c.replayRules(ctx, commits)
	if err != nil {
		return nil, err
	}
	for i, r := range c.set.Rules() {
		if tallies[i].Name = r.Name; slices.ContainsFunc(r.Kinds, rules.Kind.IsChange) {
			report.Rules = append(report.Rules, tallies[i])
		} else {
			report.Skipped = append(report.Skipped, r.Name)
		}
	}
	report.Lessons, err = c.replayLessons(ctx, commits)
	return report, err
}

// commitsAtOnce bounds the patches in memory, since those of a whole history may not fit.
const commitsAtOnce = 100

// replayRules returns a tally for each rule.
func (c *Checker) replayRules(ctx context.Context, commits []git.Commit) ([]Tally, error) {
	all := c.set.Rules()
	tallies := make([]Tally, len(all))
	withText := slices.ContainsFunc(all, func(r rules.Rule) bool { return r.NeedsText })
	for batch := range slices.Chunk(commits, commitsAtOnce) {
		diffs, err := replay.Patches(ctx, c.lib.Project, batch, func(string) bool { return withText })
		if err != nil {
			return nil, err
		}
		for n, commit := range batch {
			if withText {
				commit.Changes = diffs[n]
			}
			for _, change := range rules.AboutChanges(replay.Changes(replay.Edits(commit.Changes))) {
				firings := c.set.Match(change)
				for i, r := range all {
					if slices.ContainsFunc(firings, r.Caused) {
						tallies[i].add(commit.Hash, change.Path())
					}
				}
			}
		}
	}
	return tallies, nil
}

// replayLessons returns a tally for each lesson that is about a changed file, most often first.
func (c *Checker) replayLessons(ctx context.Context, commits []git.Commit) ([]Tally, error) {
	var changes []replay.Edit
	for _, commit := range commits {
		changes = append(changes, replay.Edits(commit.Changes)...)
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
