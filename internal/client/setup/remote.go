package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/secret"
	"gitmem/store"
)

// offerRemote asks about a place other than the project's remote that seems to have the team's memory,
// and returns it if the user agrees. Neither a file that arrives with a clone nor a guess may choose that.
func offerRemote(ctx context.Context, p *project.Project, opts Options, report *Report) string {
	if url := suggestedURL(p, opts.Memory); url != "" {
		suggestion := fmt.Sprintf("%s suggests keeping the team's lessons in %q", memory.RulesFile, secret.Mask(url))
		if opts.Confirm(suggestion + ". Sync with it?") {
			return project.AbsURL(p.MainRoot(), url)
		}
		report.note("%s. If you trust that address, pass it to `gitmem init --repo`; "+
			"until then nothing is synced", suggestion)
	} else if name := otherRemoteWithMemory(ctx, p, opts); name != "" {
		if opts.Confirm(fmt.Sprintf("The remote %s has a memory. Sync with it?", name)) {
			return name
		}
		report.note("the remote %s has a memory. `gitmem init --repo %[1]s` joins it", name)
	}
	return ""
}

func suggestedURL(p *project.Project, opts memory.Options) string {
	opts.Warn = nil // the memory reads the rules again, and warns then
	lib, err := memory.OpenBeforeInit(p.Root, opts)
	if err != nil {
		return ""
	}
	defer lib.Close()
	return lib.Rules().Settings.Store.URL
}

// upstream is the usual name for the repository that a fork was made from.
const upstream = "upstream"

// otherRemoteWithMemory prefers upstream, since a fork's copy of the branch is never brought up to
// date. Any other remote counts only if it has been fetched, and the project's own has no memory.
func otherRemoteWithMemory(ctx context.Context, p *project.Project, opts Options) (found string) {
	branch, own := cmp.Or(opts.Branch, memory.DefaultBranch), p.RemoteName()
	isFetched := func(remote string) bool { _, commit := p.Fetched(remote, branch); return commit != "" }
	answersYes := func(remote string) bool {
		defer opts.Memory.WaitFor(remote)()
		return p.RemoteHas(ctx, remote, branch)
	}
	for _, name := range p.Remotes() {
		switch {
		case name == own:
		case name == upstream && (isFetched(name) || answersYes(name)):
			return name
		case isFetched(name) && !isFetched(own):
			found = cmp.Or(found, name)
		}
	}
	return found
}

// join does not fail, since a memory works without its remote.
func join(ctx context.Context, m *memory.Memory, report *Report) {
	result, err := m.Sync(ctx, store.SyncOptions{PullOnly: true})
	if errors.Is(err, store.ErrNoRemote) {
		return
	}
	for _, change := range result.Pulled {
		if _, isLesson := store.LessonID(change.Path); isLesson && change.New != "" {
			report.Joined++
		}
	}
	if err != nil {
		m.Warn(fmt.Errorf("the remote's memory was not joined; `gitmem sync --pull` tries again: %w", err))
	}
}
