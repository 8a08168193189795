package memory

import (
	"context"
	"errors"
	"strings"

	"gitmem/internal/config"
	"gitmem/store"
)

const remoteKey = config.Section + "remote"

// Machine returns this machine's settings, which are read once. It starts no
// process unless a git config file has changed.
func (lib *Library) Machine(ctx context.Context) *config.Machine {
	if !lib.Initialized() {
		return config.Defaults()
	}
	if lib.machine == nil {
		lib.machine = config.Read(ctx, lib.Project, lib.own.store.Dir(), lib.local)
	}
	return lib.machine
}

// RemoteSetting returns remote, branch, privateRemote or privateBranch: the
// settings that are parts of a history's git remote.
func (m *Memory) RemoteSetting(name string) (string, error) {
	r, err := m.Store.Remote(strings.HasPrefix(name, "private"))
	return *remoteField(&r, name), err
}

// SetRemoteSetting changes what [Memory.RemoteSetting] returns; "" unsets it.
func (w *Memory) SetRemoteSetting(ctx context.Context, name, value string) (err error) {
	if name == "remote" || name == "privateRemote" {
		value, err = absRemote(value)
		if err != nil {
			return err
		}
	}
	if name == "remote" && w.Project != nil {
		return w.setSharedRemote(ctx, value)
	}
	private := strings.HasPrefix(name, "private")
	r, err := w.Store.Remote(private)
	if err != nil {
		return err
	}
	*remoteField(&r, name) = value
	if r.URL == NoRemote {
		r.URL = ""
	}
	if private && w.Project != nil {
		url, pushURL, err := w.Project.RemoteURL(ctx)
		if err != nil {
			return err
		}
		if r.SameRepository(store.Remote{URL: url, PushURL: pushURL}) {
			return errors.New("private lessons need a remote of your own, not the project's")
		}
	}
	if err := w.Store.SetRemote(ctx, private, r); err != nil {
		return err
	}
	return w.noteChoice(ctx)
}

func (w *Memory) setSharedRemote(ctx context.Context, url string) error {
	old, err := w.Store.Config(ctx, remoteKey)
	if err != nil {
		return err
	}
	if err := w.Store.SetConfig(ctx, remoteKey, url); err != nil {
		return err
	}
	if err := w.followRemote(ctx, "", true); err != nil {
		return errors.Join(err, w.Store.SetConfig(ctx, remoteKey, old))
	}
	return w.noteChoice(ctx)
}

func remoteField(r *store.Remote, name string) *string {
	if name == "branch" || name == "privateBranch" {
		return &r.Branch
	}
	return &r.URL
}
