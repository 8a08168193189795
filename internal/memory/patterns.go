package memory

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gitmem/internal/glob"
	"gitmem/internal/index/cue"
)

func checkPaths(patterns []string) error {
	for _, pattern := range patterns {
		if err := glob.CheckListed(pattern); err != nil {
			return fmt.Errorf("path %q: %w", pattern, err)
		}
	}
	return nil
}

func checkCommands(phrases []string) error {
	for _, phrase := range phrases {
		if cue.CommandKey(phrase) == "" {
			return fmt.Errorf(`command %q can match nothing: give one command, such as "npm install", or one pipeline`,
				phrase)
		}
	}
	return nil
}

// patternsFrom rewrites path patterns that were given in dir, so that they hold
// from the project's top. As in git, a relative one means dir's own files, unless
// it only matches from the top.
func (lib *Library) patternsFrom(ctx context.Context, dir string, patterns []string) []string {
	if lib.Project == nil || len(patterns) == 0 {
		return patterns
	}
	here, inside := lib.Project.Rel(dir)
	if _, inStore := lib.StorePath(dir); dir == "" || !inside || inStore {
		here = "."
	}
	files := sync.OnceValue(func() []string {
		files, _ := lib.Project.Files(ctx) // without them, git's reading holds
		return files
	})
	matchesAny := func(pattern string) bool {
		return slices.ContainsFunc(files(), func(file string) bool { return glob.Match(pattern, file) })
	}
	rewritten := make([]string, len(patterns))
	for i, given := range patterns {
		pattern := strings.TrimPrefix(given, "!")
		negation := given[:len(given)-len(pattern)]
		if filepath.IsAbs(pattern) {
			// This is how an agent's tools name files. As a pattern it would never match.
			if rel, inside := lib.Project.Rel(pattern); inside {
				pattern = anchored(rel)
			}
		} else if here != "." && pattern != "" && pattern[0] != '/' {
			if local := within(here, pattern); matchesAny(local) || !matchesAny(pattern) {
				pattern = local
			}
		}
		rewritten[i] = negation + pattern
	}
	return rewritten
}

// anchored keeps a path without a slash from matching at any depth.
func anchored(rel string) string {
	if strings.Contains(rel, "/") {
		return rel
	}
	return "./" + rel
}

// within returns the pattern that means, from the top, what pattern means in folder.
func within(folder, pattern string) string {
	if !strings.Contains(pattern, "/") && strings.Trim(pattern, ".") != "" && pattern != "**" {
		return folder + "/**/" + pattern
	}
	joined := anchored(path.Join(folder, pattern))
	if strings.HasSuffix(pattern, "/") {
		joined += "/"
	}
	return joined
}
