package project

import (
	"context"
	"path/filepath"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

// Settings returns one section of git's configuration as a project sees it,
// then as a store's own repository sets it. p may be nil. With no store either,
// it is as the current folder sees it. The answer is cached in state, if given.
func Settings(ctx context.Context, section string, p *Project, storeDir string, state local.Dir) (git.Config, error) {
	runner := git.Runner{}
	q := git.ConfigQuery{Section: section, Local: state}
	if storeDir != "" {
		runner = git.Runner{Dir: storeDir, GitDir: filepath.Join(storeDir, ".git")}
		q.Override = filepath.Join(runner.GitDir, "config")
	}
	if p != nil && fsutil.Exists(p.Root) {
		// Asking in the project is what makes includeIf and its local settings count.
		runner = p.Git()
		q.GitDirs = []string{p.CommonDir, p.GitDir}
	}
	return runner.CachedSettings(ctx, q)
}

// SetUserSetting sets a key in the user's global git config; "" unsets it. With
// add, the key keeps the other values that it has.
func SetUserSetting(ctx context.Context, key, value string, add bool) error {
	runner := git.Runner{}
	args := []string{"--replace-all", "--", key, value}
	if value == "" {
		if old, _ := runner.Run(ctx, nil, "config", "--global", "--get-all", "--", key); len(old) == 0 {
			return nil
		}
		args = []string{"--unset-all", "--", key}
	} else if add {
		args = []string{"--fixed-value", "--replace-all", "--", key, value, value}
	}
	_, err := runner.Run(ctx, nil, append([]string{"config", "--global"}, args...)...)
	return err
}
