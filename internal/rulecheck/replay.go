package rulecheck

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// A Replay says how often rules and lessons would have fired on past commits.
type Replay struct {
	Range    string          `json:"range"`
	Commits  int             `json:"commits"` // that changed a file; merges change none
	Rules    []Tally         `json:"rules"`
	Lessons  []Tally         `json:"lessons"`      // those whose paths covered a change, most often first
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
	commits, err := c.m.Project.Commits(ctx, revisions, 0)
	if err != nil {
		return nil, err
	}
	if c.m.Project.Shallow() {
		// Where the history is cut off, a commit seems to add every file.
		commits = slices.DeleteFunc(commits, func(commit git.Commit) bool { return len(commit.Parents) == 0 })
	}
	replay := &Replay{Range: revisions, Rules: []Tally{}, Skipped: []string{}, Problems: c.compileProblems()}
	all := c.set.Rules()
	changes, err := c.changesByCommit(ctx, commits)
	if err != nil {
		return nil, err
	}
	// Files change again and again, so each distinct change is matched only once.
	var distinct []change
	talliesOfChange := map[rules.Change][]*Tally{}
	for _, commit := range commits {
		replay.Commits += min(len(commit.Changes), 1)
		for _, change := range changes[commit.Hash] {
			if _, seen := talliesOfChange[change.Change]; !seen {
				talliesOfChange[change.Change] = nil
				distinct = append(distinct, change)
			}
		}
	}

	decision, err := c.decideCall(ctx, callOf(distinct))
	if err != nil {
		return nil, err
	}
	ruleTallies := make([]Tally, len(all))
	for _, hit := range decision.Hits {
		change := distinct[hit.Change].Change
		for i, r := range all {
			if r.Caused(hit.Firing) {
				talliesOfChange[change] = append(talliesOfChange[change], &ruleTallies[i])
			}
		}
	}
	talliesOfFile := map[string][]*Tally{}
	decision.Matched = slices.DeleteFunc(decision.Matched, func(n recall.Note) bool { return n.Rule != "" })
	lessons := withLessons(nil, decision)
	replay.Lessons = make([]Tally, len(lessons))
	for i, l := range lessons {
		replay.Lessons[i].Name = l.ID
		for _, file := range l.Files {
			talliesOfFile[file] = append(talliesOfFile[file], &replay.Lessons[i])
		}
	}

	for _, commit := range commits {
		for _, change := range changes[commit.Hash] {
			for _, tally := range slices.Concat(talliesOfChange[change.Change], talliesOfFile[change.Path]) {
				tally.add(commit.Hash, change.Path)
			}
		}
	}
	for i, r := range all {
		ruleTallies[i].Name = r.Name
		if slices.ContainsFunc(r.Kinds, rules.Kind.IsChange) {
			replay.Rules = append(replay.Rules, ruleTallies[i])
		} else {
			replay.Skipped = append(replay.Skipped, r.Name)
		}
	}
	slices.SortStableFunc(replay.Lessons, func(a, b Tally) int { return cmp.Or(b.Commits-a.Commits, cmp.Compare(a.Name, b.Name)) })
	return replay, nil
}

// changesByCommit returns what commits changed, with the text that a rule looks at.
func (c *Checker) changesByCommit(ctx context.Context, commits []git.Commit) (map[string][]change, error) {
	withText := slices.ContainsFunc(c.set.Rules(), func(r rules.Rule) bool { return r.NeedsText })
	batchSize := max(len(commits), 1)
	if withText {
		batchSize = 100 // the diffs of a whole history may not fit in memory
	}
	changes := map[string][]change{}
	for batch := range slices.Chunk(commits, batchSize) {
		var hashes []string
		for _, commit := range batch {
			hashes = append(hashes, commit.Hash)
		}
		diffs, err := c.m.Project.Git().DiffCommits(ctx, hashes, git.DiffOptions{Patch: withText, Renames: withText})
		if err != nil {
			return nil, err
		}
		for _, hash := range hashes {
			for _, diff := range diffs[hash] {
				changes[hash] = append(changes[hash], c.withTextThatMatters(changesOf(diff))...)
			}
		}
	}
	return changes, nil
}

// withTextThatMatters drops the text of each change for which the same rules fire without it.
func (c *Checker) withTextThatMatters(changes []change) []change {
	for i, full := range changes {
		bare := rules.Change{Path: strings.Clone(full.Path), Kind: full.Kind}
		if full.Change == bare || len(c.set.Match(rules.AboutChange(full.Change))) == len(c.set.Match(rules.AboutChange(bare))) {
			changes[i] = change{Change: bare}
		}
	}
	return slices.Compact(changes)
}
