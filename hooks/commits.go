package hooks

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/project"
	"gitmem/internal/session"
)

// The client reports no commit that was made with -q, so a command's commits
// are found by where HEAD stood before it and after.

const (
	// newCommit is how old a command's commit may be if its start went unseen.
	newCommit = 15 * time.Minute
	// maxCommits bounds what one command, or one session, is credited with.
	maxCommits     = 30
	maxCommitFiles = 300
)

// committingCheckouts returns the checkouts that a command may commit in.
// Another repository is none of this memory's business.
func (h *handler) committingCheckouts() (checkouts []*project.Project) {
	for _, dir := range h.effects.CommitDirs[:min(len(h.effects.CommitDirs), maxCommits)] {
		if p, err := project.Find(filepath.FromSlash(dir)); err == nil && p.CommonDir == h.memory.Project.CommonDir {
			checkouts = append(checkouts, p)
		}
	}
	return checkouts
}

func (h *handler) markHead(p *project.Project) string {
	head := p.Head(h.ctx)
	h.state.Heads[p.Root] = session.Head{Commit: head, At: time.Now()}
	return head
}

// markCall notes where the project and the memory stand, so that what a
// command does to them can be told from what others did before.
func (h *handler) markCall() error {
	if h.Tool != client.ShellTool && h.Tool != client.MemoryTool {
		return nil
	}
	for _, p := range h.committingCheckouts() {
		h.markHead(p)
	}
	h.state.StoreAtCall = h.storeHead()
	if h.state.Turn.Started.IsZero() {
		h.state.Turn.Started = time.Now()
	}
	return nil
}

// noteCommits finds the commits and task closures of a shell command.
func (h *handler) noteCommits() (err error) {
	for _, command := range h.effects.Commands {
		if !h.Failed && strings.HasPrefix(command, "gh ") {
			h.noteTasks(command)
		}
	}
	for _, p := range h.committingCheckouts() {
		err = errors.Join(err, h.noteCommitsIn(p))
	}
	if h.Commit != "" && !h.credited(h.Commit) {
		commits, _ := h.memory.Project.Commits(h.ctx, h.Commit, 1) // it may be another repository's
		for _, c := range commits {
			h.credit(c)
		}
	}
	return err
}

func (h *handler) noteCommitsIn(p *project.Project) error {
	before, known := h.state.Heads[p.Root]
	head := h.markHead(p)
	if head == "" || head == before.Commit || !known && h.Failed {
		return nil
	}
	revisions, limit := head, maxCommits
	if !known {
		before.At, limit = time.Now().Add(-newCommit), 1
	} else if before.Commit != "" {
		revisions = before.Commit + ".." + head
	}
	commits, err := p.Commits(h.ctx, revisions, limit)
	for i, c := range slices.Backward(commits) {
		// What a merge, pull or checkout brought in is older than the command. The
		// commit that it ends on may be too, if it was given a date.
		if !c.Time.Before(before.At.Truncate(time.Second)) || i == 0 && known && !h.Failed && h.runs("git commit") {
			if h.amends() && h.credited(before.Commit) {
				h.replaceCommit(before.Commit, c)
			}
			h.credit(c)
		}
	}
	return err
}

// runs reports whether one of the call's commands starts with these words.
func (h *handler) runs(words string) bool {
	return slices.ContainsFunc(h.effects.Commands, func(c string) bool { return strings.HasPrefix(c+" ", words+" ") })
}

func (h *handler) amends() bool {
	return slices.ContainsFunc(h.effects.Commands, func(c string) bool {
		return strings.HasPrefix(c, "git commit ") && slices.Contains(strings.Fields(c), "--amend")
	})
}

// credited takes a hash or the start of one.
func (h *handler) credited(hash string) bool {
	return hash != "" && slices.ContainsFunc(h.state.Commits, func(c session.Commit) bool { return strings.HasPrefix(c.Hash, hash) })
}

// replaceCommit keeps an amended commit from asking for a second lesson.
func (h *handler) replaceCommit(old string, c project.Commit) {
	s := h.state
	s.Commits[slices.IndexFunc(s.Commits, func(known session.Commit) bool { return known.Hash == old })] = journalCommit(c)
	if at := slices.Index(s.Owed, old[:7]); at >= 0 {
		s.Owed[at] = c.Hash[:7]
	}
}

func (h *handler) credit(c project.Commit) {
	s := h.state
	s.Turn.Committed = append(s.Turn.Committed, c.Files[:min(len(c.Files), maxCommitFiles)]...)
	h.noteTasks(c.Message)
	if h.credited(c.Hash) {
		return
	}
	s.Commits = append(s.Commits[max(0, len(s.Commits)-maxCommits):], journalCommit(c))
	s.Owed, s.StoreAtCommit = append(s.Owed, c.Hash[:7]), h.storeHead()
	if h.commandWritesStore() { // git commit && gitmem add
		s.StoreAtCommit = cmp.Or(s.StoreAtCall, s.StoreAtCommit)
	}
}

func journalCommit(c project.Commit) session.Commit {
	return session.Commit{Hash: c.Hash, Subject: session.Excerpt(c.Subject(), commandExcerpt)}
}
