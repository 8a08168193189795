package project

import "context"

// UncommittedDiff returns how some tracked files differ from HEAD.
func (p *Project) UncommittedDiff(ctx context.Context, files []string) ([]FileDiff, error) {
	out, err := p.diff(ctx, nil, "diff-index", append([]string{"--patch", "HEAD", "--"}, files...)...)
	return parseDiff(out, true)[""], err
}
