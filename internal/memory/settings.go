package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/project"
	"gitmem/store"
)

// Machine-local settings are git config keys under this prefix. They choose
// URLs, so no file that arrives by clone or sync can set them.
const (
	configPrefix = "gitmem."
	remoteKey    = configPrefix + "remote"
)

// A LocalSetting is one machine-local setting.
type LocalSetting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Help  string `json:"help"`

	check func(string) error
}

func localSettings() []LocalSetting {
	return append([]LocalSetting{
		{Name: "remote", Help: "a dedicated repository for shared lessons, or none; by default the project's remote"},
		{Name: "branch", Help: "the remote branch of shared lessons"},
		{Name: "privateRemote", Help: "a repository of your own for `sync --private`"},
		{Name: "privateBranch", Help: "the remote branch of private lessons"},
		{Name: "autoSync", Help: "sync in the background when a session starts and ends (false)", check: checkBool},
		{Name: "syncTimeout", Help: "the deadline of a sync (2m; 30s for an automatic one)", check: checkDuration},
	}, layerSettings()...)
}

// ErrUnknownSetting means that a name is not that of a machine-local setting.
var ErrUnknownSetting = errors.New("no such setting")

func findSetting(name string) (LocalSetting, error) {
	plain := strings.NewReplacer(".", "", "-", "", "_", "")
	all := localSettings()
	at := slices.IndexFunc(all, func(s LocalSetting) bool {
		return strings.EqualFold(plain.Replace(s.Name), plain.Replace(strings.TrimPrefix(name, configPrefix)))
	})
	if at < 0 {
		return LocalSetting{}, fmt.Errorf("%w: %s", ErrUnknownSetting, name)
	}
	return all[at], nil
}

// Settings lists the machine-local settings with their values.
func (m *Memory) Settings(ctx context.Context) (all []LocalSetting, err error) {
	all = localSettings()
	for i := range all {
		all[i].Value, err = m.Setting(ctx, all[i].Name)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Setting returns a machine-local setting, or "" if it is unset. It runs git,
// so it is not for a hook's hot path.
func (m *Memory) Setting(ctx context.Context, name string) (string, error) {
	setting, err := findSetting(name)
	if err != nil {
		return "", err
	}
	if userWide(setting.Name) {
		return userSetting(ctx, setting.Name)
	}
	private, field := remoteField(setting.Name)
	if field == nil {
		return m.Store.Config(ctx, configPrefix+setting.Name)
	}
	r, err := m.Store.Remote(private)
	return *field(&r), err
}

// Enabled reads a machine-local setting that is true or false. It runs git
// only if some config file may turn the setting on, so hooks can afford it.
func (m *Memory) Enabled(ctx context.Context, name string) (bool, error) {
	if !project.MayEnable(configPrefix+name, m.Project, m.Store.Dir()) {
		return false, nil
	}
	value, err := m.Setting(ctx, name)
	if err != nil || value == "" {
		return false, err
	}
	on, err := parseBool(value)
	if err != nil {
		return false, fmt.Errorf("%s%s: %w", configPrefix, name, err)
	}
	return on, nil
}

// SetSetting sets a machine-local setting for this store; "" unsets it.
func (m *Memory) SetSetting(ctx context.Context, name, value string) error {
	setting, err := findSetting(name)
	if err != nil {
		return err
	}
	if setting.check != nil && value != "" {
		if err := setting.check(value); err != nil {
			return fmt.Errorf("%s: %w", setting.Name, err)
		}
	}
	if userWide(setting.Name) {
		return setUserSetting(ctx, setting.Name, value)
	}
	if setting.Name == "remote" || setting.Name == "privateRemote" {
		value, err = absRemote(value)
		if err != nil {
			return err
		}
	}
	if setting.Name == "remote" && m.Project != nil {
		return m.setSharedRemote(ctx, value)
	}
	private, field := remoteField(setting.Name)
	if field == nil {
		return m.Store.SetConfig(ctx, configPrefix+setting.Name, value)
	}
	r, err := m.Store.Remote(private)
	if err != nil {
		return err
	}
	*field(&r) = value
	if r.URL == NoRemote {
		r.URL = ""
	}
	if private && m.Project != nil {
		url, pushURL, err := m.Project.RemoteURL(ctx)
		if err != nil {
			return err
		}
		if r.SameRepository(store.Remote{URL: url, PushURL: pushURL}) {
			return errors.New("private lessons need a remote of your own, not the project's")
		}
	}
	if err := m.Store.SetRemote(ctx, private, r); err != nil {
		return err
	}
	return m.noteChoice(ctx)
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
	return m.noteChoice(ctx)
}

// remoteField finds the settings that are parts of a history's git remote.
func remoteField(name string) (private bool, field func(*store.Remote) *string) {
	switch name {
	case "remote", "privateRemote":
		field = func(r *store.Remote) *string { return &r.URL }
	case "branch", "privateBranch":
		field = func(r *store.Remote) *string { return &r.Branch }
	}
	return strings.HasPrefix(name, "private"), field
}

func parseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", value)
}

func parseDuration(value string) (time.Duration, error) {
	if seconds, err := strconv.Atoi(value); err == nil {
		value = strconv.Itoa(seconds) + "s"
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time such as 30s or 2m", value)
	}
	return d, nil
}

func checkBool(value string) error {
	_, err := parseBool(value)
	return err
}

func checkDuration(value string) error {
	_, err := parseDuration(value)
	return err
}
