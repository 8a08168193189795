package store

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// Config returns a git config value as the project sees it, unless the store's
// own repository overrides it. An unset key gives "".
func (s *Store) Config(ctx context.Context, key string) (string, error) {
	settings, err := s.settings(ctx)
	return lastValue(settings, key), err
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

func (s *Store) settings(ctx context.Context) ([]git.Setting, error) {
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

func lastValue(settings []git.Setting, key string) string {
	for _, setting := range slices.Backward(settings) {
		if strings.EqualFold(setting.Key, key) {
			return setting.Value
		}
	}
	return ""
}

// ownSettings reads the repository's config file without starting a process.
func (h *history) ownSettings() ([]git.Setting, error) {
	file := filepath.Join(h.gitDir, "config")
	data, err := fsutil.ReadTracked(file)
	if err != nil {
		return nil, err
	}
	config := gitconfig.New()
	if err := gitconfig.NewDecoder(bytes.NewReader(data)).Decode(config); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var settings []git.Setting
	add := func(prefix string, options gitconfig.Options) {
		for _, o := range options {
			settings = append(settings, git.Setting{Key: prefix + "." + strings.ToLower(o.Key), Value: o.Value})
		}
	}
	for _, section := range config.Sections {
		add(strings.ToLower(section.Name), section.Options)
		for _, sub := range section.Subsections {
			add(strings.ToLower(section.Name)+"."+sub.Name, sub.Options)
		}
	}
	return settings, nil
}

// configure brings keys to the wanted values, where "" means unset.
func (h *history) configure(ctx context.Context, wanted ...git.Setting) error {
	current, err := h.ownSettings()
	if err != nil {
		return err
	}
	for _, w := range wanted {
		if lastValue(current, w.Key) == w.Value {
			continue
		}
		args := []string{"config", "--local", "--replace-all", "--", w.Key, w.Value}
		if w.Value == "" {
			args = []string{"config", "--local", "--unset-all", "--", w.Key}
		}
		if _, err := h.git.Run(ctx, nil, args...); err != nil {
			return err
		}
	}
	return nil
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
