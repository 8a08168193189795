package hooks

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/git"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
)

// A commitWatch finds the commits that a command makes. The client reports none
// that was made with -q, so it compares where HEAD stood before and after.
type commitWatch struct {
	call    *call
	project *project.Project
	memory  *memory.Memory // may be nil
	tasks   taskGuard

	commits *[]session.Commit // the journal's
	turn    *session.Turn
	marks   *session.Marks
	owing   *session.Owing
}

const (
	// newCommit is how old a command's commit may be if its start went unseen.
	newCommit = 15 * time.Minute
	// maxCommits bounds what one command, or one session, is credited with.
	maxCommits = 30
)

// checkouts returns those of this project that the command may commit in.
func (w commitWatch) checkouts() (checkouts []*project.Project) {
	dirs := w.call.located.Effects.CommitDirs
	for _, dir := range dirs[:min(len(dirs), maxCommits)] {
		if p, err := project.Find(filepath.FromSlash(dir)); err == nil && p.CommonDir == w.project.CommonDir {
			checkouts = append(checkouts, p)
		}
	}
	return checkouts
}

func markHead(ctx context.Context, marks *session.Marks, p *project.Project) string {
	head := p.Head(ctx)
	marks.Heads[p.Root] = session.Head{Commit: head, At: time.Now()}
	return head
}

// markCall notes where the project and the memory stand, so that what a
// command does to them can be told from what others did before.
func (w commitWatch) markCall(ctx context.Context) (answer, error) {
	if w.call.Tool != client.ShellTool && w.call.Tool != client.MemoryTool {
		return answer{}, nil
	}
	for _, p := range w.checkouts() {
		markHead(ctx, w.marks, p)
	}
	w.marks.StoreAtCall = w.call.storeAt
	if w.turn.Started.IsZero() {
		w.turn.Started = time.Now()
	}
	return answer{}, nil
}

// noteCommits finds the commits and task closures of a shell command.
func (w commitWatch) noteCommits(ctx context.Context) (a answer, err error) {
	for _, command := range w.call.located.Effects.Commands {
		if !w.call.Failed && strings.HasPrefix(command, "gh ") {
			w.tasks.note(command)
		}
	}
	for _, p := range w.checkouts() {
		err = errors.Join(err, w.noteCommitsIn(ctx, p))
	}
	if reported := w.call.Commit; reported != "" && !w.credited(reported) {
		commits, _ := w.project.Commits(ctx, reported, 1) // it may be another repository's
		for _, c := range commits {
			w.credit(c)
		}
	}
	return a, err
}

func (w commitWatch) noteCommitsIn(ctx context.Context, p *project.Project) error {
	before, known := w.marks.Heads[p.Root]
	head := markHead(ctx, w.marks, p)
	if head == "" || head == before.Commit || !known && w.call.Failed {
		return nil
	}
	revisions, limit := head, maxCommits
	if !known {
		before.At, limit = time.Now().Add(-newCommit), 1
	} else if before.Commit != "" {
		revisions = before.Commit + ".." + head
	}
	commits, err := p.Commits(ctx, revisions, limit)
	for i, c := range slices.Backward(commits) {
		// What a merge, pull or checkout brought in is older than the command. The
		// commit that it ends on may be too, if it was given a date.
		if !c.CommitTime.Before(before.At.Truncate(time.Second)) || i == 0 && known && !w.call.Failed && w.call.runs("git commit") {
			if w.amends() && w.credited(before.Commit) {
				w.replace(before.Commit, c)
			}
			w.credit(c)
		}
	}
	return err
}

func (w commitWatch) amends() bool {
	return slices.ContainsFunc(w.call.located.Effects.Commands, func(c string) bool {
		return strings.HasPrefix(c, "git commit ") && slices.Contains(strings.Fields(c), "--amend")
	})
}

// credited takes a hash or the start of one.
func (w commitWatch) credited(hash string) bool {
	return hash != "" && slices.ContainsFunc(*w.commits, func(c session.Commit) bool { return strings.HasPrefix(c.Hash, hash) })
}

// replace keeps an amended commit from asking for a second lesson.
func (w commitWatch) replace(old string, c git.Commit) {
	commits := *w.commits
	commits[slices.IndexFunc(commits, func(known session.Commit) bool { return known.Hash == old })] = journalCommit(c)
	if at := slices.Index(w.owing.Owed, old[:7]); at >= 0 {
		w.owing.Owed[at] = c.Hash[:7]
	}
}

func (w commitWatch) credit(c git.Commit) {
	w.turn.Committed = append(w.turn.Committed, c.Paths()...)
	w.tasks.note(c.Message)
	if w.credited(c.Hash) {
		return
	}
	latest := (*w.commits)[max(0, len(*w.commits)-maxCommits):]
	*w.commits = append(latest, journalCommit(c))
	w.owing.Owed = append(w.owing.Owed, c.Hash[:7])
	w.owing.StoreAtCommit = storeHead(w.memory)
	if w.call.writesStore() { // git commit && gitmem add
		w.owing.StoreAtCommit = cmp.Or(w.marks.StoreAtCall, w.owing.StoreAtCommit)
	}
}

func journalCommit(c git.Commit) session.Commit {
	return session.Commit{Hash: c.Hash, Subject: session.Excerpt(c.Subject(), commandExcerpt)}
}
