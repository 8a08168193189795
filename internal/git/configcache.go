package git

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

// A ConfigQuery asks for one section of git's configuration.
type ConfigQuery struct {
	Section  string    // such as "gitmem."
	GitDirs  []string  // the repository's common and own git directories
	Override string    // a config file whose values win, or ""
	Local    local.Dir // where the answer is cached, or ""
}

// A configAnswer is what git said, and the files that the answer depends on. A digest
// of their content is its key in [local.GitConfig].
type configAnswer struct {
	Settings []Setting `json:"settings"`
	Files    []string  `json:"files"`
}

// CachedSettings answers a query, later entries winning. It starts git only if
// a config file has changed since it last did.
func (r Runner) CachedSettings(ctx context.Context, q ConfigQuery) ([]Setting, error) {
	if q.Local == "" {
		answer, err := r.askConfig(ctx, q)
		return answer.Settings, err
	}
	cache := local.GitConfig.For(r.configContext())
	cached, key := local.Last[configAnswer](q.Local, cache)
	files := cached.Files
	if files == nil {
		files = q.usualFiles()
	}
	// The digest is taken before git reads, so that an edit made meanwhile
	// shows as a change next time.
	digest := digestFiles(files)
	if digest == key {
		return cached.Settings, nil
	}
	answer, err := r.askConfig(ctx, q)
	if err == nil && !slices.Equal(answer.Files, files) {
		digest = digestFiles(answer.Files)
		answer, err = r.askConfig(ctx, q)
	}
	if err != nil {
		return nil, err
	}
	q.Local.Keep(cache, digest, answer)
	return answer.Settings, nil
}

func (r Runner) askConfig(ctx context.Context, q ConfigQuery) (configAnswer, error) {
	config, origins, err := r.listConfig(ctx)
	if err == nil && q.Override != "" {
		more, moreOrigins, moreErr := r.listConfig(ctx, "--file", q.Override)
		config, origins, err = append(config, more...), append(origins, moreOrigins...), moreErr
	}
	answer := configAnswer{Files: q.usualFiles()}
	dependOn := func(dir, file string) {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			file = filepath.Join(homeDir(), rest)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		if !slices.Contains(answer.Files, file) {
			answer.Files = append(answer.Files, file)
		}
	}
	for i, s := range config {
		file := origins[i]
		if file != "" {
			if !filepath.IsAbs(file) {
				file = filepath.Join(r.Dir, file)
			}
			dependOn("", file)
		}
		switch {
		case strings.HasPrefix(s.Key, q.Section):
			answer.Settings = append(answer.Settings, s)
		case strings.HasPrefix(s.Key, "include") && strings.HasSuffix(s.Key, ".path"):
			dependOn(filepath.Dir(file), s.Value) // it may be empty or missing today
		}
		if strings.HasPrefix(s.Key, "includeif.onbranch:") {
			for _, dir := range q.GitDirs {
				dependOn(dir, "HEAD")
				dependOn(dir, filepath.Join("reftable", "tables.list")) // there the file HEAD never changes
			}
		}
	}
	return answer, err
}

// usualFiles lists where git looks, since git itself names only the files that set something.
func (q ConfigQuery) usualFiles() []string {
	files := []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(homeDir(), ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(homeDir(), ".config")), "git", "config"),
	}
	for _, dir := range slices.Compact(slices.Clone(q.GitDirs)) {
		files = append(files, filepath.Join(dir, "config"), filepath.Join(dir, "config.worktree"))
	}
	if q.Override != "" {
		files = append(files, q.Override)
	}
	return files
}

// homeDir prefers $HOME on every system, as git does.
func homeDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("HOME"), home)
}

// configContext names everything but files that git's answer depends on.
func (r Runner) configContext() string {
	isOther := func(entry string) bool { return !strings.HasPrefix(entry, "GIT_CONFIG_") }
	variables := slices.DeleteFunc(os.Environ(), isOther)
	slices.Sort(variables)
	return fmt.Sprintf("%q", append(variables, r.Dir, r.GitDir, homeDir(), os.Getenv("XDG_CONFIG_HOME")))
}

func digestFiles(files []string) string {
	sum := fnv.New64a()
	for _, file := range files {
		data, _ := fsutil.ReadTracked(file) // an unreadable file sets nothing
		fmt.Fprintf(sum, "%s\x00%s\x00", file, data)
	}
	return fmt.Sprintf("%x", sum.Sum64())
}
