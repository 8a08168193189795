package hooks

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/git"
	"gitmem/internal/project"
	"gitmem/internal/session"
)

// This file finds the commits that a command makes. The client reports none that
// was made with -q, so it compares where HEAD stood before and after.

const (
	// newCommit is how old a command's commit may be if its start went unseen.
	newCommit = 15 * time.Minute
	// maxCommits bounds what one command, or one session, is credited with.
	maxCommits = 30
)

// commitCheckouts returns those of this project that the command may commit in.
func (e *event) commitCheckouts() (checkouts []*project.Project) {
	dirs := e.call.Effects.CommitDirs
	for _, dir := range dirs[:min(len(dirs), maxCommits)] {
		if p, err := project.Find(filepath.FromSlash(dir)); err == nil && p.CommonDir == e.project.CommonDir {
			checkouts = append(checkouts, p)
		}
	}
	return checkouts
}

func (e *event) markHead(p *project.Project) string {
	head := p.Head()
	e.state.Heads[p.Root] = session.Head{Commit: head, At: time.Now()}
	return head
}

// markCall notes where the project and the memory stand, so that what a
// command does to them can be told from what others did before.
func markCall(e *event) error {
	if e.Tool != client.ShellTool && e.Tool != client.MemoryTool {
		return nil
	}
	for _, p := range e.commitCheckouts() {
		e.markHead(p)
	}
	e.state.StoreAtCall = e.storeAt
	if e.state.Turn.Started.IsZero() {
		e.state.Turn.Started = time.Now()
	}
	return nil
}

// noteCommits finds the commits and task closures of a shell command.
func noteCommits(e *event) (err error) {
	for _, command := range e.call.Effects.Commands {
		if !e.Failed && strings.HasPrefix(command, "gh ") {
			e.noteClosedTasks(command)
		}
	}
	for _, p := range e.commitCheckouts() {
		err = errors.Join(err, e.noteCommitsIn(p))
	}
	if reported := e.Commit; reported != "" && !e.isCredited(reported) {
		commits, _ := e.project.Commits(e.ctx, reported, 1) // it may be another repository's
		for _, c := range commits {
			e.creditCommit(c)
		}
	}
	return err
}

func (e *event) noteCommitsIn(p *project.Project) error {
	before, known := e.state.Heads[p.Root]
	head := e.markHead(p)
	if head == "" || head == before.Commit || !known && e.Failed {
		return nil
	}
	revisions, limit := head, maxCommits
	if !known {
		before.At, limit = time.Now().Add(-newCommit), 1
	} else if before.Commit != "" {
		revisions = before.Commit + ".." + head
	}
	commits, err := p.Commits(e.ctx, revisions, limit)
	for i, c := range slices.Backward(commits) {
		// What a merge, pull or checkout brought in is older than the command. The
		// commit that it ends on may be too, if it was given a date.
		endsOn := i == 0 && known && !e.Failed && e.runs("git commit")
		if endsOn || !c.CommitTime.Before(before.At.Truncate(time.Second)) {
			if e.amends() && e.isCredited(before.Commit) {
				e.replaceAmended(before.Commit, c)
			}
			e.creditCommit(c)
		}
	}
	return err
}

func (e *event) amends() bool {
	return slices.ContainsFunc(e.call.Effects.Commands, func(c string) bool {
		return strings.HasPrefix(c, "git commit ") && slices.Contains(strings.Fields(c), "--amend")
	})
}

// isCredited reports whether the journal has the commit with a hash, or the start of one.
func (e *event) isCredited(hash string) bool {
	return hash != "" && slices.ContainsFunc(e.state.Commits, func(c session.Commit) bool {
		return strings.HasPrefix(c.Hash, hash)
	})
}

// replaceAmended keeps an amended commit from asking for a second lesson.
func (e *event) replaceAmended(old string, c git.Commit) {
	at := slices.IndexFunc(e.state.Commits, func(known session.Commit) bool { return known.Hash == old })
	e.state.Commits[at] = journalCommit(c)
	if at := slices.Index(e.state.Owed, old[:7]); at >= 0 {
		e.state.Owed[at] = c.Hash[:7]
	}
}

// creditCommit makes a commit the session's, which then owes a lesson for it.
func (e *event) creditCommit(c git.Commit) {
	e.state.Turn.Committed = append(e.state.Turn.Committed, c.Paths()...)
	e.noteClosedTasks(c.Message)
	if e.isCredited(c.Hash) {
		return
	}
	latest := e.state.Commits[max(0, len(e.state.Commits)-maxCommits):]
	e.state.Commits = append(latest, journalCommit(c))
	e.state.Owed = append(e.state.Owed, c.Hash[:7])
	e.state.Learning.Task.Committed = true
}

func journalCommit(c git.Commit) session.Commit {
	return session.Commit{Hash: c.Hash, Subject: session.Excerpt(c.Subject(), commandExcerpt)}
}
