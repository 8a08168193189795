package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/gitcmd"
)

func (p *Project) git() gitcmd.Runner { return gitcmd.Runner{Dir: p.Root} }

// Head returns the checked-out commit, or "" before the first one. Only a
// reftable repository needs a process for it.
func (p *Project) Head(ctx context.Context) string {
	if fsutil.Exists(filepath.Join(p.CommonDir, "reftable")) {
		hash, _ := p.git().Text(ctx, "rev-parse", "-q", "--verify", "HEAD")
		return hash
	}
	return p.HeadInFiles()
}

// Shallow reports whether the clone lacks the start of its history.
func (p *Project) Shallow() bool { return fsutil.Exists(filepath.Join(p.CommonDir, "shallow")) }

// ObjectFormat returns "sha1" or "sha256".
func (p *Project) ObjectFormat(ctx context.Context) (string, error) {
	return p.git().Text(ctx, "rev-parse", "--show-object-format")
}

// RemoteURL returns where the project fetches from and, if that differs,
// pushes to: origin, else its only remote. Both are empty if it has neither.
func (p *Project) RemoteURL(ctx context.Context) (url, pushURL string, err error) {
	settings, err := p.git().Settings(ctx)
	if err != nil {
		return "", "", err
	}
	urls, pushURLs := map[string]string{}, map[string]string{}
	for _, s := range settings {
		key, ok := strings.CutPrefix(s.Key, "remote.")
		if name, isURL := strings.CutSuffix(key, ".url"); ok && isURL {
			urls[name] = cmp.Or(urls[name], s.Value)
		} else if name, isPushURL := strings.CutSuffix(key, ".pushurl"); ok && isPushURL {
			pushURLs[name] = cmp.Or(pushURLs[name], s.Value)
		}
	}
	for name, url := range urls {
		if name == "origin" || len(urls) == 1 {
			return AbsURL(p.MainRoot(), url), AbsURL(p.MainRoot(), pushURLs[name]), nil
		}
	}
	return "", "", nil
}

// AbsURL makes a remote that is a relative path usable from any folder.
func AbsURL(base, url string) string {
	beforeSlash, _, _ := strings.Cut(url, "/")
	if url == "" || filepath.IsAbs(url) || strings.Contains(beforeSlash, ":") || strings.HasPrefix(url, "~") {
		return url
	}
	return filepath.Join(base, url)
}

// Files lists the tracked files and the untracked ones that are not ignored.
func (p *Project) Files(ctx context.Context) ([]string, error) {
	out, err := p.git().Run(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	files := gitcmd.Fields(out)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Dirty lists the files that differ from HEAD, untracked ones included.
func (p *Project) Dirty(ctx context.Context) ([]string, error) {
	out, err := p.git().Run(ctx, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	var files []string
	for _, entry := range gitcmd.Fields(out) {
		if len(entry) > len("XY ") {
			files = append(files, entry[len("XY "):])
		}
	}
	return files, err
}

// A Commit is one commit of the project's code.
type Commit struct {
	Hash    string
	Time    time.Time // when it was committed
	Message string
	Files   []string
	First   bool // it has no parent, so its files are no change
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commits returns up to limit commits of a revision or range, newest first.
// A limit of zero means all.
func (p *Project) Commits(ctx context.Context, revisions string, limit int) ([]Commit, error) {
	out, err := p.git().Run(ctx, nil, "log", "-z", "--no-show-signature", "--no-renames", "--name-only",
		"--format=%x1e%H %ct %P%n%B", "--max-count="+strconv.Itoa(cmp.Or(limit, -1)), "--end-of-options", revisions, "--")
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, record := range strings.Split(string(out), "\x1e")[1:] {
		text, names, _ := strings.Cut(record, "\x00")
		header, message, _ := strings.Cut(text, "\n")
		hash, rest, _ := strings.Cut(header, " ")
		seconds, parents, _ := strings.Cut(rest, " ")
		unix, _ := strconv.ParseInt(seconds, 10, 64)
		commits = append(commits, Commit{hash, time.Unix(unix, 0), strings.TrimSpace(message), gitcmd.Fields([]byte(strings.TrimPrefix(names, "\n"))), parents == ""})
	}
	return commits, nil
}

// DiffSummary says in one line how the checkout differs from a commit.
func (p *Project) DiffSummary(ctx context.Context, since string) (string, error) {
	// "git diff" would write to the project's index.
	summary, err := p.git().Text(ctx, "diff-index", "--shortstat", "--find-renames", "--no-ext-diff", "--end-of-options", since, "--")
	return strings.TrimSpace(summary), err
}

// RemoteObjectFormat returns the hash function of another repository, or
// fallback if it will not tell: a store can only sync with its own kind.
func RemoteObjectFormat(ctx context.Context, url, fallback string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if filepath.IsAbs(url) {
		if format, err := (gitcmd.Runner{Dir: url}).Text(ctx, "rev-parse", "--show-object-format"); err == nil {
			return format
		}
	}
	refs, _ := gitcmd.Runner{Unattended: true}.Text(ctx, "ls-remote", "--", url)
	switch hash, _, _ := strings.Cut(refs, "\t"); len(hash) {
	case 40:
		return "sha1"
	case 64:
		return "sha256"
	}
	return fallback
}
