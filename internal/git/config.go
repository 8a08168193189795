package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"gitmem/internal/fsutil"
	"gitmem/internal/textutil"
)

// A Setting is one git config entry, with section and name in lower case.
type Setting struct{ Key, Value string }

// A Config lists settings in the order in which git reads them, so later ones win.
type Config []Setting

// Get returns the value of a key, or "" if it is not set.
func (c Config) Get(key string) string {
	for _, s := range slices.Backward(c) {
		if strings.EqualFold(s.Key, key) {
			return s.Value
		}
	}
	return ""
}

// All returns every value of a key that may have several.
func (c Config) All(key string) (values []string) {
	for _, s := range c {
		if s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// True reports whether git would read a config value as true.
func True(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

// Settings asks git for the configuration that it sees.
func (r Runner) Settings(ctx context.Context) (Config, error) {
	config, _, err := r.listConfig(ctx)
	return config, err
}

// listConfig also returns the file that each setting is in, or "".
func (r Runner) listConfig(ctx context.Context, options ...string) (config Config, files []string, err error) {
	fields, err := r.List(ctx, append([]string{"config", "--list", "-z", "--show-origin"}, options...)...)
	for ; len(fields) > 1; fields = fields[2:] {
		file, inFile := strings.CutPrefix(fields[0], "file:")
		if !inFile {
			file = ""
		}
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		config, files = append(config, Setting{key, value}), append(files, file)
	}
	return config, files, err
}

// ReadConfig reads one config file without a process, and without what it
// includes. With an error it still returns the settings before the fault.
func ReadConfig(file string) (Config, error) {
	data, err := fsutil.ReadTracked(file)
	if err != nil {
		return nil, err
	}
	parsed := gitconfig.New()
	if err = gitconfig.NewDecoder(strings.NewReader(textutil.FromBytes(data))).Decode(parsed); err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	var config Config
	add := func(prefix string, options gitconfig.Options) {
		for _, o := range options {
			config = append(config, Setting{prefix + "." + strings.ToLower(o.Key), o.Value})
		}
	}
	for _, section := range parsed.Sections {
		add(strings.ToLower(section.Name), section.Options)
		for _, sub := range section.Subsections {
			add(strings.ToLower(section.Name)+"."+sub.Name, sub.Options)
		}
	}
	return config, err
}
