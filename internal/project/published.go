package project

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// Pushed is how much of a checkout's history the project's remote has.
type Pushed struct {
	project  *Project
	noRemote bool
	tips     []string        // the newest commits of HEAD that the remote has
	ahead    map[string]bool // the commits of HEAD that it lacks
}

// Pushed compares HEAD with what was last fetched from origin, or from any remote
// if none has that name.
func (p *Project) Pushed(ctx context.Context) (*Pushed, error) {
	return p.pushedOf(ctx, p.Head())
}

// IsPushed reports whether the remote has a commit of any branch, or there is no remote.
func (p *Project) IsPushed(ctx context.Context, commit string) bool {
	pushed, err := p.pushedOf(ctx, commit)
	return err == nil && len(pushed.ahead) == 0
}

func (p *Project) pushedOf(ctx context.Context, head string) (*Pushed, error) {
	pushed := &Pushed{project: p, ahead: map[string]bool{}}
	config, err := p.Git().Settings(ctx)
	remotes := remotesIn(config)
	pushed.noRemote = err == nil && len(remotes) == 0
	if err != nil || pushed.noRemote || head == "" {
		return pushed, err
	}
	theirs := "--remotes"
	if slices.Contains(remotes, "origin") {
		theirs += "=origin"
	}
	commits, err := p.Git().RevList(git.Offline(ctx), "--boundary", head, "--not", theirs)
	for _, commit := range commits {
		if tip, isBoundary := strings.CutPrefix(commit, "-"); isBoundary {
			pushed.tips = append(pushed.tips, tip)
		} else {
			pushed.ahead[commit] = true
		}
	}
	if len(commits) == 0 && err == nil {
		pushed.tips = []string{head}
	}
	return pushed, err
}

// Lacks reports whether a commit of HEAD has yet to be pushed.
func (p *Pushed) Lacks(commit string) bool { return p.ahead[commit] }

// maxNamed is how many paths surely fit on a command line in Windows.
const maxNamed = 100

// Files returns those of some files that the remote has, in their order. Without
// a remote it returns those that git does not ignore.
func (p *Pushed) Files(ctx context.Context, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	listed, paths := map[string]bool{}, files
	if len(files) > maxNamed {
		paths = Covering(files)
	}
	if p.noRemote {
		notIgnored, err := p.project.Files(ctx, paths...)
		if err != nil {
			return nil, err
		}
		for _, file := range notIgnored {
			listed[file] = true
		}
	}
	for _, tip := range p.tips {
		entries, err := p.project.Git().Tree(git.Offline(ctx), tip, paths...)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			listed[entry.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !listed[file] }), nil
}

// Published returns those of some files that gitmem may name in a lesson of its
// own accord; see [Pushed.Files]. If git cannot say, there are none.
func (p *Project) Published(ctx context.Context, files []string) []string {
	if len(files) == 0 {
		return nil
	}
	pushed, err := p.Pushed(ctx)
	if err != nil {
		return nil
	}
	files, _ = pushed.Files(ctx, files)
	return files
}
