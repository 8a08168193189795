package memory

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// noRemote is the value of the remote setting that keeps a memory on this machine.
const noRemote = "none"

// remoteKey is where the store's git config holds the remote setting.
const remoteKey = config.Section + "remote"

// RemoteSetting returns remote, branch, privateRemote or privateBranch: the
// settings that are parts of a history's git remote.
func (m *Memory) RemoteSetting(name string) (string, error) {
	r, err := m.Store.Remote(strings.HasPrefix(name, "private"))
	return *remoteField(&r, name), err
}

// SetRemoteSetting changes what [Memory.RemoteSetting] returns; "" unsets it.
func (m *Memory) SetRemoteSetting(ctx context.Context, name, value string) (err error) {
	if name == "remote" || name == "privateRemote" {
		value, err = absRemote(m.Project, value)
		if err != nil {
			return err
		}
	}
	if name == "remote" && m.Project != nil {
		return m.setSharedRemote(ctx, value)
	}
	private := strings.HasPrefix(name, "private")
	r, err := m.Store.Remote(private)
	if err != nil {
		return err
	}
	*remoteField(&r, name) = value
	if r.URL == noRemote {
		r.URL = ""
	}
	if private && m.Project != nil {
		if err := m.checkNotProjects(ctx, r); err != nil {
			return err
		}
	}
	if err := m.Store.SetRemote(ctx, private, r); err != nil {
		return err
	}
	return m.saveRemoteChoice(ctx)
}

// checkNotProjects refuses any of the project's remotes as the place for private lessons.
func (m *Memory) checkNotProjects(ctx context.Context, r store.Remote) error {
	for _, name := range m.Project.Remotes() {
		url, pushURL, err := m.Project.RemoteURL(ctx, name)
		if err != nil {
			return err
		}
		if r.URL == name || r.SameRepository(store.Remote{URL: url, PushURL: pushURL}) {
			return errors.New("private lessons need a remote of your own, not the project's")
		}
	}
	return nil
}

func (m *Memory) setSharedRemote(ctx context.Context, url string) error {
	old, err := m.Store.Config(ctx, remoteKey)
	if err != nil {
		return err
	}
	if err := m.Store.SetConfig(ctx, remoteKey, url); err != nil {
		return err
	}
	if err := m.followRemote(ctx, "", true); err != nil {
		return errors.Join(err, m.Store.SetConfig(ctx, remoteKey, old))
	}
	return m.saveRemoteChoice(ctx)
}

func remoteField(r *store.Remote, name string) *string {
	if name == "branch" || name == "privateBranch" {
		return &r.Branch
	}
	return &r.URL
}

// absRemote takes a relative path as the user typed it: from the working directory.
// As in git, the name of one of the project's remotes is no path. p may be nil.
func absRemote(p *project.Project, url string) (string, error) {
	if url == noRemote || p != nil && slices.Contains(p.Remotes(), url) {
		return url, nil
	}
	dir, err := os.Getwd()
	return project.AbsURL(dir, url), err
}

// followRemote points the store where the settings say: at a dedicated
// repository or a named remote, else at the project's remote. It acts when that answer changes,
// so a remote set by hand with plain git stays.
func (m *Memory) followRemote(ctx context.Context, branch string, force bool) error {
	if m.Project == nil {
		return nil
	}
	// A checkout whose rules lack store.url, or cannot be read, must not send
	// the memory to the code's remote. Only a choice made here ends that.
	if apart := m.Rules().Settings.Store.URL != ""; apart || force {
		if err := m.changeLink(func(l *Link) { l.Apart = apart }); err != nil {
			return err
		}
	}
	choice, err := m.Store.Config(ctx, remoteKey)
	if err != nil {
		return err
	}
	name := ""
	if slices.Contains(m.Project.Remotes(), choice) {
		name, choice = choice, ""
	}
	wanted, dedicated, err := m.wantedRemote(ctx, name, choice)
	if err != nil {
		return err
	}
	current, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	applied, answer := readLink(m.Store).Applied, wanted.URL+" "+wanted.PushURL
	if !force && (answer == applied || isSetByHand(current, applied) && !dedicated) {
		wanted = current
		if branch == "" {
			return nil
		}
	}
	wanted.Branch = branch
	if err := m.Store.SetRemote(ctx, false, wanted); err != nil {
		return err
	}
	m.pooled = nil
	return m.changeLink(func(l *Link) { l.Applied, l.Pool, l.Remote = answer, dedicated && wanted.URL != "", name })
}

// isSetByHand reports whether plain git has changed a store's remote since the settings were applied.
func isSetByHand(r store.Remote, applied string) bool {
	return r.URL != "" && r.URL+" "+r.PushURL != applied
}

// wantedRemote takes the remote setting either as the name of one of the project's remotes, or as a URL.
func (m *Memory) wantedRemote(ctx context.Context, name, url string) (r store.Remote, dedicated bool, err error) {
	switch {
	case url == noRemote:
		return r, true, nil
	case url != "":
		return store.Remote{URL: project.AbsURL(m.Project.MainRoot(), url)}, true, nil
	case name == "" && readLink(m.Store).Apart:
		// The team keeps its memory apart from the code, and a file in the
		// checkout may not choose a URL. Nothing is left to sync with.
		return r, true, nil
	}
	r.URL, r.PushURL, err = m.Project.RemoteURL(ctx, name)
	return r, false, err
}

// remoteName returns the name of the project's remote that holds the memory, if any does.
func (m *Memory) remoteName() string { return cmp.Or(m.Link().Remote, m.Project.RemoteName()) }

// hasChosenRemote reports whether the user has said what the store in dir syncs with.
func hasChosenRemote(ctx context.Context, p *project.Project, dir string) bool {
	s, err := store.Open(dir, store.Options{Project: p.Root})
	if err != nil {
		return false
	}
	defer s.Close()
	choice, _ := s.Config(ctx, remoteKey) // Create goes on to report a config that cannot be read
	remote, _ := s.Remote(false)
	return choice != "" || isSetByHand(remote, readLink(s).Applied)
}

// A remoteChoice is a copy, in the project's git directory, of the remote that was
// chosen for its store. A store that replaces a lost or abandoned one takes it
// over; otherwise lessons meant for a dedicated repository, or for this machine
// alone, would go to the code's remote.
type remoteChoice struct {
	Version int    `json:"version"`
	Repo    string `json:"repo"`
	Branch  string `json:"branch"`
}

// savedRemoteChoice is empty if the project's own remote was in use.
func savedRemoteChoice(p *project.Project) remoteChoice {
	return local.Load[remoteChoice](local.Dir(p.CommonDir), local.RemoteChoice)
}

func (m *Memory) saveRemoteChoice(ctx context.Context) error {
	if m.Project == nil {
		return nil
	}
	repo, err := m.Store.Config(ctx, remoteKey)
	if err != nil {
		return err
	}
	if repo == "" {
		return local.Dir(m.Project.CommonDir).Remove(local.RemoteChoice)
	}
	remote, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	return local.Dir(m.Project.CommonDir).Save(local.RemoteChoice, remoteChoice{1, repo, remote.Branch})
}
