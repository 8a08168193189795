package rulecheck

import (
	"cmp"
	"context"
	"slices"

	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// A Replay says how often rules and lessons would have fired on past commits.
type Replay struct {
	Range    string          `json:"range"`
	Commits  int             `json:"commits"` // that changed a file; merges change none
	Rules    []Tally         `json:"rules"`
	Lessons  []Tally         `json:"lessons"`      // those whose paths covered a change, most often first
	Skipped  []string        `json:"not_replayed"` // rules without "on edit": commits record nothing else
	Problems []rules.Problem `json:"problems"`
}

// A Tally counts the firings of one rule or lesson.
type Tally struct {
	Name    string `json:"name"`
	Commits int    `json:"commits"`
	Files   int    `json:"files"`          // changes to files, summed over the commits
	Last    string `json:"last,omitempty"` // the newest such commit

	counted string // the commit last added
}

func (t *Tally) add(commit string) {
	t.Files++
	if t.counted != commit {
		t.Commits++
	}
	t.Last, t.counted = cmp.Or(t.Last, commit), commit
}

// Replay runs today's rules over the commits of a revision range.
func (c *Checker) Replay(ctx context.Context, revisions string) (*Replay, error) {
	commits, err := c.m.Project.Commits(ctx, revisions, 0)
	if err != nil {
		return nil, err
	}
	if c.m.Project.Shallow() {
		// Where the history is cut off, a commit seems to add every file.
		commits = slices.DeleteFunc(commits, func(commit project.Commit) bool { return commit.First })
	}
	replay := &Replay{Range: revisions, Rules: []Tally{}, Skipped: []string{}, Problems: c.compileProblems()}
	// Files change again and again, so each is matched only once.
	var files []string
	seen := map[string]bool{}
	for _, commit := range commits {
		replay.Commits += min(len(commit.Files), 1)
		for _, file := range commit.Files {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}

	decision, err := c.decideEdits(ctx, files)
	if err != nil {
		return nil, err
	}
	talliesOf := map[string][]*Tally{} // by file
	all := c.set.Rules()
	ruleTallies := make([]Tally, len(all))
	for _, hit := range decision.Hits {
		for i, r := range all {
			if r.Caused(hit.Firing) && !slices.Contains(talliesOf[hit.Path], &ruleTallies[i]) {
				talliesOf[hit.Path] = append(talliesOf[hit.Path], &ruleTallies[i])
			}
		}
	}
	decision.Matched = slices.DeleteFunc(decision.Matched, func(n recall.Note) bool { return n.Rule != "" })
	lessons := withLessons(nil, decision)
	replay.Lessons = make([]Tally, len(lessons))
	for i, l := range lessons {
		replay.Lessons[i].Name = l.ID
		for _, file := range l.Files {
			talliesOf[file] = append(talliesOf[file], &replay.Lessons[i])
		}
	}

	for _, commit := range commits {
		for _, file := range commit.Files {
			for _, tally := range talliesOf[file] {
				tally.add(commit.Hash)
			}
		}
	}
	for i, r := range all {
		ruleTallies[i].Name = r.Name
		if slices.Contains(r.Triggers, rules.Edit) {
			replay.Rules = append(replay.Rules, ruleTallies[i])
		} else {
			replay.Skipped = append(replay.Skipped, r.Name)
		}
	}
	slices.SortStableFunc(replay.Lessons, func(a, b Tally) int { return cmp.Or(b.Commits-a.Commits, cmp.Compare(a.Name, b.Name)) })
	return replay, nil
}
