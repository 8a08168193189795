package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

const linkName = project.StoreLink

// A checkout is one working tree of the project. The folder of a client's own
// settings is edited like one, and is named after the client.
type checkout struct {
	name    string // the worktree's name; "" for the main one
	root    string
	tracked []string // which of the files that gitmem touches are in git
}

func (c checkout) path(name string) string { return filepath.Join(c.root, filepath.FromSlash(name)) }

func (c checkout) tracks(name string) bool { return slices.Contains(c.tracked, name) }

// checkoutAt starts no process, and so does not know what is tracked.
func checkoutAt(p *project.Project) checkout {
	if p.GitDir == p.CommonDir {
		return checkout{root: p.Root}
	}
	return checkout{name: filepath.Base(p.GitDir), root: p.Root}
}

func readCheckout(ctx context.Context, p *project.Project) (c checkout, err error) {
	c = checkoutAt(p)
	touched := append(settingsFiles(), linkName, memory.RulesFile, "*/skills/gitmem-*/SKILL.md")
	c.tracked, err = p.Tracked(ctx, touched...)
	return c, err
}

// readCheckouts lists the working trees of p's clone, p's own first. Those that
// git still lists but that were deleted, or that belong to the clone from which
// this one was copied, are left out.
func readCheckouts(ctx context.Context, p *project.Project) ([]checkout, error) {
	var all []checkout
	for _, root := range p.Roots() {
		at, err := project.Find(root)
		if err != nil || at.Bare || at.Root != root || at.CommonDir != p.CommonDir {
			continue
		}
		c, err := readCheckout(ctx, at)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// link points the checkout's link at the store.
func (c checkout) link(storeDir string) error {
	path := c.path(linkName)
	target, err := os.Readlink(path)
	if target == storeDir {
		return nil
	}
	if err != nil && fsutil.Exists(path) || c.tracks(linkName) {
		return fmt.Errorf("%s is yours, so it was not made a link to the store", path)
	}
	if err := fsutil.Remove(path); err != nil {
		return err
	}
	return os.Symlink(storeDir, path)
}

func (c checkout) unlink(storeDir string) error {
	if target, err := os.Readlink(c.path(linkName)); err != nil || target != storeDir || c.tracks(linkName) {
		return nil
	}
	return os.Remove(c.path(linkName))
}
