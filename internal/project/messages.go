package project

import (
	"context"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/gitcmd"
)

// Messages is [Project.Commits] without merges and without files, which makes
// it fast on a long history.
func (p *Project) Messages(ctx context.Context, revisions string) ([]Commit, error) {
	out, err := p.git().Run(ctx, nil, "log", "-z", "--no-show-signature", "--no-merges", "--encoding=UTF-8", "--format=%H %ct%n%B", "--end-of-options", revisions, "--")
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, record := range gitcmd.Fields(out) {
		header, message, _ := strings.Cut(record, "\n")
		hash, seconds, _ := strings.Cut(header, " ")
		unix, _ := strconv.ParseInt(seconds, 10, 64)
		commits = append(commits, Commit{Hash: hash, Time: time.Unix(unix, 0), Message: strings.TrimSpace(message)})
	}
	return commits, nil
}

// FilesOf returns, by full hash, the files that each of these commits changed.
func (p *Project) FilesOf(ctx context.Context, hashes []string) (map[string][]string, error) {
	out, err := p.git().Run(ctx, []byte(strings.Join(hashes, "\n")+"\n"), "diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--name-only")
	if err != nil {
		return nil, err
	}
	files, next := map[string][]string{}, 0
	for _, field := range gitcmd.Fields(out) {
		if next < len(hashes) && field == hashes[next] {
			next++
		} else if next > 0 {
			files[hashes[next-1]] = append(files[hashes[next-1]], field)
		}
	}
	return files, nil
}
