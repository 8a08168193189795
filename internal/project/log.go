package project

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/git"
)

// A Commit is one commit of the project's code.
type Commit struct {
	Hash    string
	Time    time.Time // when it was committed
	Message string
	Files   []string
	First   bool // it has no parent, so its files are no change

	parents []string
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commits returns up to limit commits of a revision or range, newest first.
// A limit of zero means all.
func (p *Project) Commits(ctx context.Context, revisions string, limit int) ([]Commit, error) {
	return readLog(ctx, p.git(), "--name-only", "--max-count="+strconv.Itoa(cmp.Or(limit, -1)), "--end-of-options", revisions)
}

// Messages is [Project.Commits] without merges and without files, which makes
// it fast on a long history.
func (p *Project) Messages(ctx context.Context, revisions string) ([]Commit, error) {
	return readLog(ctx, p.git(), "--no-merges", "--end-of-options", revisions)
}

// readLog runs git log in a form that the user's settings do not change. A
// commit's Files are the fields that the options have git print after its message.
func readLog(ctx context.Context, runner git.Runner, args ...string) ([]Commit, error) {
	fixed := []string{"log", "-z", "--no-show-signature", "--no-renames", "--no-color", "--no-notes", "--encoding=UTF-8", "--format=%x00%x1e%H %ct %P%n%B"}
	out, err := runner.Run(ctx, nil, slices.Concat(fixed, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, record := range strings.Split(string(out), "\x00\x1e")[1:] {
		text, files, _ := strings.Cut(record, "\x00")
		header, message, _ := strings.Cut(text, "\n")
		if fields := strings.Fields(header); len(fields) >= 2 {
			unix, _ := strconv.ParseInt(fields[1], 10, 64)
			commits = append(commits, Commit{
				Hash: fields[0], Time: time.Unix(unix, 0), Message: strings.TrimSpace(message),
				Files: git.Fields([]byte(strings.TrimPrefix(files, "\n"))), First: len(fields) == 2, parents: fields[2:],
			})
		}
	}
	return commits, nil
}

// CommitTime returns when a commit was made.
func (p *Project) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	text, err := p.git().Text(ctx, "log", "-1", "--no-show-signature", "--format=%ct", "--end-of-options", commit, "--")
	unix, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(unix, 0), err
}

// Beyond lists the commits that commit has and other lacks.
func (p *Project) Beyond(ctx context.Context, commit, other string) ([]string, error) {
	out, err := p.git().Text(ctx, "rev-list", "--end-of-options", commit, "^"+other, "--")
	return strings.Fields(out), err
}
