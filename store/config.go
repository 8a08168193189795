package store

import (
	"context"
	"path/filepath"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// Config returns a git config value as the project sees it, unless the store's
// own repository overrides it. An unset key gives "".
func (s *Store) Config(ctx context.Context, key string) (string, error) {
	settings, err := s.settings(ctx)
	return settings.Get(key), err
}

// SetConfig sets a key in the store's own repository; "" unsets it.
func (s *Store) SetConfig(ctx context.Context, key, value string) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s.configMu.Lock()
	defer s.configMu.Unlock()
	s.config = nil
	return s.shared.configure(ctx, git.Setting{Key: key, Value: value})
}

func (s *Store) settings(ctx context.Context) (git.Config, error) {
	s.configMu.Lock()
	defer s.configMu.Unlock()
	if s.config != nil {
		return s.config, nil
	}
	// Asking in the project is what makes includeIf and its local settings count.
	runner := s.shared.git
	if s.opts.Project != "" && fsutil.Exists(s.opts.Project) {
		runner = git.Runner{Dir: s.opts.Project}
	}
	settings, err := runner.Settings(ctx)
	if err != nil {
		return nil, err
	}
	own, err := s.shared.ownSettings()
	if err != nil {
		return nil, err
	}
	s.config = append(settings, own...)
	return s.config, nil
}

// ownSettings reads the repository's config file without starting a process.
func (h *history) ownSettings() (git.Config, error) {
	return git.ReadConfig(filepath.Join(h.gitDir, "config"))
}

// configure brings keys to the wanted values, where "" means unset.
func (h *history) configure(ctx context.Context, wanted ...git.Setting) error {
	current, err := h.ownSettings()
	for _, w := range wanted {
		switch {
		case err != nil || current.Get(w.Key) == w.Value:
		case w.Value == "":
			err = h.run(ctx, "config", "--local", "--unset-all", "--", w.Key)
		default:
			err = h.run(ctx, "config", "--local", "--replace-all", "--", w.Key, w.Value)
		}
	}
	return err
}
