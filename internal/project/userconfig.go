package project

import (
	"context"
	"path/filepath"

	"gitmem/internal/fsutil"
	"gitmem/internal/gitcmd"
)

// A Setting is one entry of git's configuration.
type Setting = gitcmd.Setting

// Settings returns one section of git's configuration as a project sees it,
// then as a store's own repository sets it. p may be nil. With no store either,
// it is as the current folder sees it. The answer is kept in cacheDir, if given.
func Settings(ctx context.Context, section string, p *Project, storeDir, cacheDir string) ([]Setting, error) {
	git := gitcmd.Runner{}
	q := gitcmd.ConfigQuery{Section: section, CacheDir: cacheDir}
	if storeDir != "" {
		git = gitcmd.Runner{Dir: storeDir, GitDir: filepath.Join(storeDir, ".git")}
		q.Override = filepath.Join(git.GitDir, "config")
	}
	if p != nil && fsutil.Exists(p.Root) {
		// Asking in the project is what makes includeIf and its local settings count.
		git = p.git()
		q.GitDirs = []string{p.CommonDir, p.GitDir}
	}
	return git.CachedSettings(ctx, q)
}

// SetUserSetting sets a key in the user's global git config; "" unsets it. With
// add, the key keeps the other values that it has.
func SetUserSetting(ctx context.Context, key, value string, add bool) error {
	git := gitcmd.Runner{}
	args := []string{"--replace-all", "--", key, value}
	if value == "" {
		if old, _ := git.Run(ctx, nil, "config", "--global", "--get-all", "--", key); len(old) == 0 {
			return nil
		}
		args = []string{"--unset-all", "--", key}
	} else if add {
		args = []string{"--fixed-value", "--replace-all", "--", key, value, value}
	}
	_, err := git.Run(ctx, nil, append([]string{"config", "--global"}, args...)...)
	return err
}
