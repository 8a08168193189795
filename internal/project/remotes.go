package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
)

// Remotes names the remotes in the clone's own config file.
func (p *Project) Remotes() []string { return remotesIn(p.ownConfig()) }

// RemoteName returns the name of the project's remote: its only one, or else origin.
func (p *Project) RemoteName() string { return defaultRemote(p.ownConfig()) }

func defaultRemote(config git.Config) string {
	if remotes := remotesIn(config); len(remotes) == 1 {
		return remotes[0]
	}
	return "origin"
}

// RemoteURL returns where the remote with a name fetches from and, if that differs, pushes to.
// "" stands for the project's remote. Both are empty if there is no such remote.
func (p *Project) RemoteURL(ctx context.Context, name string) (url, pushURL string, err error) {
	config, err := p.Git().Settings(ctx)
	url, pushURL = p.remoteURLIn(config, name)
	return url, pushURL, err
}

// Origin is [Project.RemoteURL] of the project's remote without a process, and so sees only the clone's own config.
func (p *Project) Origin() (url, pushURL string) { return p.remoteURLIn(p.ownConfig(), "") }

func (p *Project) ownConfig() git.Config {
	config, _ := git.ReadConfig(filepath.Join(p.CommonDir, "config")) // one that cannot be read sets nothing
	return config
}

func (p *Project) remoteURLIn(config git.Config, name string) (url, pushURL string) {
	name = cmp.Or(name, defaultRemote(config))
	if !slices.Contains(remotesIn(config), name) {
		return "", ""
	}
	first := func(key string) string { return AbsURL(p.MainRoot(), cmp.Or(config.All("remote."+name+key)...)) }
	return first(".url"), first(".pushurl")
}

// remotesIn names the remotes that have a URL.
func remotesIn(config git.Config) (names []string) {
	for _, s := range config {
		key, isRemote := strings.CutPrefix(s.Key, "remote.")
		if name, isURL := strings.CutSuffix(key, ".url"); isRemote && isURL && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// AbsURL makes a remote that is a relative path usable from any folder.
func AbsURL(base, url string) string {
	beforeSlash, _, _ := strings.Cut(url, "/")
	if url == "" || filepath.IsAbs(url) || strings.Contains(beforeSlash, ":") || strings.HasPrefix(url, "~") {
		return url
	}
	return filepath.Join(base, url)
}

// Names lists what the project may be called: the last part of its remote's
// URL, which is the same on every clone, and its folder's name.
func (p *Project) Names() []string {
	var names []string
	for _, url := range p.ownConfig().All("remote.origin.url") {
		names = append(names, repositoryName(url))
	}
	folder := p.MainRoot()
	if base := filepath.Base(p.CommonDir); base != ".git" && !strings.HasPrefix(base, ".") {
		folder = p.CommonDir // a bare clone's worktrees have names of their own
	}
	return append(names, repositoryName(folder))
}

func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(url), "/"), "/.git")
	return strings.TrimSuffix(url[strings.LastIndexAny(url, "/:")+1:], ".git")
}

// ConfigStamp returns a text that changes whenever the clone's own git config does.
func (p *Project) ConfigStamp() string {
	info, err := os.Stat(filepath.Join(p.CommonDir, "config"))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// FetchRemedy returns "" if a plain fetch brings a branch of a remote, and otherwise
// a command that makes it do so.
func (p *Project) FetchRemedy(ctx context.Context, remote, branch string) (string, error) {
	config, err := p.Git().Settings(ctx)
	ref := "refs/heads/" + branch
	if err != nil || p.Bare || !slices.Contains(remotesIn(config), remote) {
		return "", err
	}
	key, fetched := "remote."+remote+".fetch", false
	for _, refspec := range config.All(key) {
		source, target, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if excluded, negative := strings.CutPrefix(source, "^"); negative && matchesRefspec(excluded, ref) {
			return fmt.Sprintf("git config --fixed-value --unset %s '%s'", key, refspec), nil
		}
		fetched = fetched || matchesRefspec(source, ref) && strings.HasPrefix(target, "refs/remotes/"+remote+"/")
	}
	if fetched {
		return "", nil
	}
	// Without the star every fetch would fail while the remote lacks the branch.
	return fmt.Sprintf("git remote set-branches --add %s '%s*'", remote, branch), nil
}

func matchesRefspec(pattern, ref string) bool {
	before, after, isPattern := strings.Cut(pattern, "*")
	if !isPattern {
		return ref == pattern || ref == "refs/heads/"+pattern
	}
	rest, ok := strings.CutPrefix(ref, before)
	return ok && strings.HasSuffix(rest, after)
}

// askingTimeout bounds a question to a remote whose answer can be done without.
const askingTimeout = 10 * time.Second

// RemoteHas asks a remote whether it has a branch. One that does not answer has none.
func (p *Project) RemoteHas(ctx context.Context, remote, branch string) bool {
	ctx, cancel := context.WithTimeout(ctx, askingTimeout)
	defer cancel()
	runner := git.Runner{Dir: p.Root, Unattended: true}
	_, err := runner.Run(ctx, nil, "ls-remote", "--exit-code", "--heads", "--", remote, "refs/heads/"+branch)
	return err == nil
}

// RemoteObjectFormat returns the hash function of another repository, or
// fallback if it will not tell: a store can only sync with its own kind.
func (p *Project) RemoteObjectFormat(ctx context.Context, url, fallback string) string {
	ctx, cancel := context.WithTimeout(ctx, askingTimeout)
	defer cancel()
	if format, err := (git.Runner{Dir: p.Root, Unattended: true}).RemoteObjectFormat(ctx, url); err == nil {
		return format
	}
	return fallback
}
