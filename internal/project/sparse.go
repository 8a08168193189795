package project

import (
	"context"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
)

// LeftOut returns a file at the project's top that a sparse checkout keeps off
// the disk. It starts no process in a full checkout, nor in one made of cones,
// which always has the top files.
func (p *Project) LeftOut(ctx context.Context, name string) (data []byte, found bool) {
	patterns, err := fsutil.ReadTracked(filepath.Join(p.GitDir, "info", "sparse-checkout"))
	if err != nil || strings.HasPrefix(string(patterns), "/*\n!/*/\n") {
		return nil, false
	}
	// Any other tag means that the user has deleted the file.
	if tagged, _ := p.git().Text(ctx, "ls-files", "-t", "--", name); tagged != "S "+name {
		return nil, false
	}
	data, err = p.git().Run(ctx, nil, "cat-file", "blob", ":"+name)
	return data, err == nil
}
