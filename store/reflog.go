package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
)

func (h *history) reflogFile() string { return filepath.Join(h.gitDir, "logs", branchRef) }

// recoverTip puts a lost or damaged branch back where its reflog last saw it,
// so that a lost ref does not become an empty memory. Each line of a reflog
// starts with the old and the new commit.
func (h *history) recoverTip(ctx context.Context) error {
	if h.tip() != "" {
		return nil
	}
	log, _ := fsutil.ReadUpTo(h.reflogFile(), fsutil.MaxState)
	for _, line := range slices.Backward(strings.Split(string(log), "\n")) {
		if fields := strings.Fields(line); len(fields) > 1 && h.has(fields[1]) {
			return h.setTip(ctx, fields[1])
		}
	}
	return nil
}

func (h *history) setTip(ctx context.Context, commit string) error {
	if !h.private {
		if _, err := h.git.Run(ctx, nil, "read-tree", commit); err != nil {
			return err
		}
	}
	// git refuses to update a ref that it cannot read.
	if err := fsutil.Remove(filepath.Join(h.gitDir, branchRef)); err != nil {
		return err
	}
	_, err := h.git.Run(ctx, nil, "update-ref", branchRef, commit)
	return err
}

// restartReflog leaves one entry, for the tip. git's own expiry would drop that
// entry after a rewrite, because it also names the commit before.
func (h *history) restartReflog() error {
	tip := h.tip()
	entry := fmt.Appendf(nil, "%s %s gitmem <gitmem@localhost> %d +0000\tgitmem\n", formatOf(tip).zero(), tip, time.Now().Unix())
	return fsutil.ReplaceDurably(h.reflogFile(), entry, 0o644)
}
