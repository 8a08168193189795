package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Commit is one entry of a log.
type Commit struct {
	Hash       string
	Parents    []string
	Author     string
	Email      string
	AuthorTime time.Time // in the author's time zone
	CommitTime time.Time
	Message    string // as it was stored, with its last line end
	Changes    []Change
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	return subject
}

// Paths lists the files of the commit's Changes.
func (c Commit) Paths() []string { return Paths(c.Changes) }

// Trailer returns the value of the last line "key: value" below the subject, or "".
func (c Commit) Trailer(key string) string {
	at := strings.LastIndex(c.Message, "\n"+key+": ")
	if at < 0 {
		return ""
	}
	value, _, _ := strings.Cut(c.Message[at+len("\n: ")+len(key):], "\n")
	return strings.TrimSpace(value)
}

// A LogQuery chooses commits.
type LogQuery struct {
	// Revisions are commits, "^COMMIT" and ranges. There may be any number, and
	// none is read as an option.
	Revisions []string
	// Options are those of git log that choose and order commits, such as
	// "--topo-order", "--grep=TEXT" and "--no-walk=unsorted".
	Options []string
	Paths   []string
	Limit   int // zero for all
	// Changes asks for what each commit changed under Paths, without renames. A
	// merge has none unless Options has "-c" or "--diff-merges=first-parent".
	Changes bool
}

// logFormat is the one form in which commits are read. No field can hold a NUL.
const (
	logFormat = "--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%ct%x00%B"
	logFields = 7
)

// Log lists commits in a form that the user's settings do not change. With an
// error it still returns those that git had found.
func (r Runner) Log(ctx context.Context, q LogQuery) ([]Commit, error) {
	if len(q.Revisions) == 0 {
		return nil, nil
	}
	args := []string{
		"log", "-z", logFormat, "--encoding=UTF-8", "--no-color", "--no-notes", "--no-show-signature",
		"--no-follow", "--no-renames", "--no-relative",
	}
	if q.Changes {
		args = append(args, "--raw", "--root", "--no-abbrev")
	}
	if q.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(q.Limit))
	}
	out, err := r.Run(ctx, asLines(q.Revisions), slices.Concat(args, q.Options, []string{"--stdin", "--"}, q.Paths)...)
	return parseLog(string(out)), err
}

func asLines(items []string) []byte { return []byte(strings.Join(items, "\n") + "\n") }

func parseLog(out string) (commits []Commit) {
	for fields := strings.Split(out, "\x00"); len(fields) > logFields; {
		hash := strings.TrimLeft(fields[0], "\n")
		if !IsHash(hash) {
			fields = fields[1:]
			continue
		}
		c := Commit{Hash: hash, Parents: strings.Fields(fields[1])}
		c.Author, c.Email, c.Message = fields[2], fields[3], fields[6]
		c.AuthorTime, _ = time.Parse(time.RFC3339, fields[4]) // a damaged date is the zero time
		seconds, _ := strconv.ParseInt(fields[5], 10, 64)
		c.CommitTime = time.Unix(seconds, 0)
		fields = fields[logFields:]
		if fields[0] == "" {
			fields = fields[1:]
		}
		c.Changes, fields = parseRaw(fields)
		commits = append(commits, c)
	}
	return commits
}

// RevList returns the hashes that git rev-list prints for its arguments.
func (r Runner) RevList(ctx context.Context, args ...string) ([]string, error) {
	if !slices.Contains(args, "--") { // so that no revision is taken for a file
		args = append(slices.Clip(args), "--")
	}
	out, err := r.Text(ctx, append([]string{"rev-list"}, args...)...)
	return strings.Fields(out), err
}

// Resolve returns the full hash of the object that a revision names, or "" if
// it names none of this type: "commit", "tree" or "blob".
func (r Runner) Resolve(ctx context.Context, revision, objectType string) string {
	hash, err := r.Text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{"+objectType+"}")
	if err != nil {
		return ""
	}
	return hash
}

// MergeBase returns the newest commit that a commit shares with any of the
// others, or "" if they share no history.
func (r Runner) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	base, err := r.Text(ctx, append([]string{"merge-base", "--end-of-options", commit}, others...)...)
	if Exited(err, 1) {
		return "", nil
	}
	return base, err
}

// IsAncestor reports whether a commit is known to be in the history of a revision.
func (r Runner) IsAncestor(ctx context.Context, commit, revision string) bool {
	_, err := r.Run(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", commit, revision)
	return err == nil
}
